"""Arranged songs as the chord network's inputs and labels."""

from dataclasses import dataclass, replace

import numpy as np

from ost_transcribe.analysis.chord_estimation import VOCABULARY
from ost_transcribe.analysis.chroma import Segments, chroma_features, note_rows
from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.chord import Chord, Harmony
from ost_transcribe.music.piece import Piece
from training.chance import Chance
from training.chords.exercises import chord_exercise
from training.chords.idioms import IdiomaticHarmony
from training.chords.liberties import with_a_break, with_liberties
from training.chords.mistakes import as_transcribed
from training.music.arranger import arrange

UNLABELLED = -100  # what PyTorch's losses ignore
_SONG_S = 30


@dataclass(frozen=True)
class Example:
    chroma: Floats
    """(channels, segments, 12)"""
    labels: Integers
    """(segments, 2): the place in the vocabulary, and the bass's pitch class."""


def labelled_piece(chance: Chance) -> Piece:
    """Return a song as it might be transcribed, with its true chords."""
    while True:
        if chance.happens(0.1):
            song, difficulty = chord_exercise(chance, _SONG_S), chance.one_of((0, 0, 0.15))
        else:
            song = with_liberties(arrange(chance, _SONG_S, IdiomaticHarmony), chance)
            hardest = 0.7 + 0.1 * len(song.parts)
            difficulty = 0 if chance.happens(0.08) else chance.uniform(0.1, hardest)
        song = with_a_break(song, chance) if chance.happens(0.25) else song
        piece = as_transcribed(song, difficulty, chance)
        if piece.notes:
            return replace(piece, chords=tuple(song.chords))


def example_of(piece: Piece) -> Example:
    segments = Segments.of(piece)
    middles_s = 0.55 * segments.edges_s[:-1] + 0.45 * segments.edges_s[1:]
    places = np.searchsorted([chord.onset_s for chord in piece.chords[1:]], middles_s)
    labels = np.array([_labels(chord) for chord in piece.chords])[places]
    return Example(chroma_features(note_rows(piece), segments).astype(np.float16), labels)


def _labels(chord: Chord) -> tuple[int, int]:
    if (harmony := chord.harmony) is None:
        return VOCABULARY.index(None), UNLABELLED
    return VOCABULARY.index(Harmony(harmony.root_fifths % 12, harmony.quality)), harmony.bass_class
