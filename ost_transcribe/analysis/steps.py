"""The analysis of a piece, in its order. Sound and files of notes share it."""

from typing import TypeVar

from ost_transcribe.analysis.chord_estimation import with_chords
from ost_transcribe.analysis.key_estimation import with_keys
from ost_transcribe.analysis.quantising import quantised
from ost_transcribe.analysis.tablature import with_tablature
from ost_transcribe.analysis.timing import with_grid
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings

AnyPiece = TypeVar("AnyPiece", bound=Piece)


def analyse(piece: AnyPiece, settings: Settings) -> AnyPiece:
    """Return the piece with all that the settings ask for."""
    result: Piece = piece
    for step in (with_grid, quantised, with_keys, with_chords, with_tablature):
        result = step(result, settings)
    assert isinstance(result, type(piece))
    return result
