"""Whether a MIDI file's bars and keys belong to its notes.

A sequencer writes 120 BPM, 4/4 and C major under whatever is played into it.
"""

import math
from dataclasses import replace

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

_SUBDIVISIONS = np.array([1, 2, 3, 4, 6, 8, 12, 24])
_LEAST_LOCKING = 0.3
_CHANCE_DEVIATIONS = 3.5
_EXACT_LOCKING = 0.98
_CHORD_SPREAD_S = 0.03
_NEAR_BAR_LINE_S = 0.06
_MAJOR_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_KEY_SLACK = 0.05


def with_what_fits(piece: Piece) -> Piece:
    """Return the piece without the bars that its notes ignore, or the keys that they contradict."""
    onsets_s = np.sort([note.onset_s for part in piece.parts for note in part.notes])
    onsets_s = onsets_s[np.diff(onsets_s, prepend=-math.inf) > _CHORD_SPREAD_S]
    has_bars = piece.grid and len(onsets_s) and _sit_on(piece.grid, onsets_s)
    return replace(
        piece,
        grid=piece.grid if has_bars else None,
        keys=piece.keys if piece.keys and _are_in(piece.keys, piece.notes) else (),
    )


def is_default(grid: Grid) -> bool:
    return grid.metre == Metre(4, 4) and np.allclose(np.diff(grid.beats_s), 0.5)


def _sit_on(grid: Grid, onsets_s: Floats) -> bool:
    """Return whether the onsets lock to some subdivision of the beat, far more than by chance."""
    beats = np.interp(onsets_s, grid.beats_s, np.arange(len(grid.beats_s)))
    locking = max(np.cos(2 * np.pi * steps * beats).mean() for steps in _SUBDIVISIONS)
    by_chance = _CHANCE_DEVIATIONS / math.sqrt(2 * len(onsets_s))
    if locking < min(max(_LEAST_LOCKING, by_chance), _EXACT_LOCKING):
        return False
    if not is_default(grid):
        return True
    # Steady music at 80 or 90 BPM locks to the default tempo too, but misses most of its bar lines.
    lines_s = np.array(grid.beats_s)[list(grid.downbeats)] - _NEAR_BAR_LINE_S
    bars, firsts = np.unique(np.searchsorted(lines_s, onsets_s) - 1, return_index=True)
    return bool(np.mean(onsets_s[firsts] - lines_s[bars] < 2 * _NEAR_BAR_LINE_S) > 0.55)


def _are_in(keys: tuple[tuple[float, Key], ...], notes: list[Note]) -> bool:
    """Return whether the signatures cover about as many notes as any one signature could."""
    classes = np.array([round(note.pitch) % 12 for note in notes], int)
    starts_s = [time_s for time_s, _ in keys]
    sections = np.searchsorted(starts_s, [note.onset_s for note in notes], side="right") - 1
    stated = np.array([key.sharps for _, key in keys])[sections]

    def covered(sharps: int | Floats) -> int:
        return int(np.isin((classes - 7 * sharps) % 12, _MAJOR_SCALE).sum())

    return covered(stated) >= max(map(covered, range(12))) - _KEY_SLACK * len(notes)
