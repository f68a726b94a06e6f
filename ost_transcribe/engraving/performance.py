"""A part's notes as arrays, in the order in which a musician would read them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.music.notes import Note

TOGETHER_S = 0.035
"""Notes that start this close to the one before are heard as a chord."""


@dataclass(frozen=True)
class Performance:
    """Chord by chord, and each chord from its lowest note."""

    indices: Integers
    """Where each note stood before sorting."""
    chords: Integers
    """Which chord each note is in, counted in time."""
    onsets_s: Floats
    releases_s: Floats
    offsets_s: Floats
    pitches: Integers
    velocities: Floats

    @classmethod
    def of_notes(cls, notes: Sequence[Note]) -> Self:
        rows = [(n.onset_s, n.key_up_s, n.offset_s, round(n.pitch), n.velocity) for n in notes]
        return cls.of_rows(np.array(rows, float).reshape(-1, 5))

    @classmethod
    def of_rows(cls, rows: Floats) -> Self:
        """Take a row for each note: its onset, release, offset, pitch and velocity."""
        in_time = np.argsort(rows[:, 0], kind="stable")
        chords = np.cumsum(np.diff(rows[in_time, 0], prepend=rows[in_time[:1], 0]) > TOGETHER_S)
        order = in_time[np.lexsort((rows[in_time, 3], chords))]
        onsets_s, releases_s, offsets_s, pitches, velocities = rows[order].T
        return cls(order, chords, onsets_s, releases_s, offsets_s, pitches.astype(int), velocities)

    def __len__(self) -> int:
        return len(self.pitches)

    def __getitem__(self, chosen: slice | Booleans | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def opens_chord(self) -> Booleans:
        return np.diff(self.chords, prepend=-1) != 0
