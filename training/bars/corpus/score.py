"""A written score as two tables. Times are in quarter notes, and repeats are not played."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

NOTE = np.dtype(
    [
        ("start", "f8"),
        ("length", "f4"),  # with ties joined; 0 for a grace note
        ("pitch", "i2"),
        ("fifths", "i1"),  # its spelling: F is -1, C is 0 and F sharp is 6
        ("staff", "i1"),  # from 0 at the top of the system
        ("voice", "i1"),  # within the staff, from 0
        ("staccato", "?"),
        ("trill", "?"),
    ]
)
BAR = np.dtype(
    [
        ("start", "f8"),
        ("length", "f4"),  # as filled, so a pickup is shorter than its signature
        ("numerator", "i2"),
        ("denominator", "i2"),
        ("sharps", "i1"),
        ("quarters_per_minute", "f4"),  # NaN where the score gives none
    ]
)
_STEPS = {
    "C": (0, 0),
    "D": (2, 2),
    "E": (4, 4),
    "F": (5, -1),
    "G": (7, 1),
    "A": (9, 3),
    "B": (11, 5),
}
_TOUCHING_QUARTERS = 1e-3


@dataclass(frozen=True)
class Score:
    name: str
    words: str
    """Its title and opening tempo words."""
    staves: tuple[str, ...]
    """What plays each staff: keyboard, voice, guitar or other."""
    notes: NDArray[Any] = field(repr=False)
    """Rows of `NOTE`, in order of start and pitch."""
    bars: NDArray[Any] = field(repr=False)
    """Rows of `BAR`."""


def spelt_pitch(step: str, alter: int, octave: int) -> tuple[int, int]:
    """Return the MIDI number and the place on the line of fifths."""
    semitones, fifths = _STEPS[step]
    return 12 * (octave + 1) + semitones + alter, fifths + 7 * alter


class NoteTable:
    """Collects rows of `NOTE`, and joins the tied ones."""

    def __init__(self) -> None:
        self._rows: list[list[Any]] = []
        self._tied: dict[int, list[list[Any]]] = {}

    def add(self, start: float, length: float, pitch: int, *rest: int, tied_on: bool) -> None:
        waiting = self._tied.setdefault(pitch, [])
        for row in waiting:
            if abs(row[0] + row[1] - start) < _TOUCHING_QUARTERS:
                waiting.remove(row)
                row[1] += length
                break
        else:
            row = [start, length, pitch, *rest]
            self._rows.append(row)
        if tied_on and length:
            waiting.append(row)

    def finish(self) -> NDArray[Any]:
        notes = np.array([tuple(row) for row in self._rows], NOTE)
        notes["start"] = notes["start"].round(6)
        # Grace notes keep their written order.
        return notes[np.lexsort((notes["pitch"] * (notes["length"] > 0), notes["start"]))]
