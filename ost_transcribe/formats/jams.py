"""JAMS annotations. GuitarSet has one for each string, and all of them count."""

from pathlib import Path
from typing import Any

from ost_transcribe.errors import InputError
from ost_transcribe.formats.cells import Row
from ost_transcribe.formats.columns import parse_columns
from ost_transcribe.formats.note_rows import piece_of, read_rows
from ost_transcribe.formats.text import read_json
from ost_transcribe.music.piece import Piece

_PITCH_COLUMNS = {"note_midi": "pitch", "note_hz": "hz", "pitch_midi": "pitch"}
_FIELDS = ("time", "duration", "value")
_LONGEST_FRAME_S = 0.03


def read(path: Path, columns: str | None = None) -> Piece:
    document = read_json(path)
    try:
        empty = None
        for namespace, pitch_column in _PITCH_COLUMNS.items():
            found = [a["data"] for a in document["annotations"] if a["namespace"] == namespace]
            observations = (each for data in found for each in _observations(data))
            rows: list[Row] = [
                (number, [_cell(value) for value in each])
                for number, each in enumerate(observations, 1)
                if each[-1] is not None
            ]
            piece = piece_of(
                read_rows(rows, parse_columns(f"onset,duration,{pitch_column}"), "note")
            )
            if namespace == "pitch_midi" and _is_contour(piece):
                break
            if piece.notes:
                return piece
            empty = piece if found else empty
    except (KeyError, TypeError, OverflowError):
        raise InputError("not a JAMS file, or a damaged one") from None
    if empty is None:
        raise InputError("has no note_midi or note_hz annotation")
    return empty


def is_own_output(path: Path) -> bool:
    return False


def _observations(data: Any) -> list[tuple[Any, ...]]:
    """Return the observations, which JAMS stores either by row or by column."""
    if isinstance(data, dict):
        return list(zip(*(data[field] for field in _FIELDS), strict=False))
    return [tuple(observation[field] for field in _FIELDS) for observation in data]


def _cell(value: Any) -> str | float:
    return value if isinstance(value, str) else float(value)


def _is_contour(piece: Piece) -> bool:
    """Return whether these are the frames of a pitch curve, and not notes under that name."""
    return sum(note.duration_s < _LONGEST_FRAME_S for note in piece.notes) > len(piece.notes) / 2
