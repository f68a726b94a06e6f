"""How strongly each moment sounds like a beat or a downbeat, judged from the notes alone."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.notes import Note

ON_BEAT_S = 0.07
"""How early or late a note may be, and still fall on a beat."""
_CHORD_GAP_S, _CHORD_SPAN_S = 0.035, 0.09
_HARMONY_STEP_S = 0.02
_NEIGHBOURS = 4


@dataclass(frozen=True)
class Attacks:
    """Notes that start together, as one event each."""

    times_s: Floats
    weight: Floats
    """The log of the number of notes, counted by their velocity."""
    length: Floats
    """The log of the longest note's length, less that of the neighbours."""
    gap: Floats
    """The same for the time until the next attack."""
    bass: Floats
    """In octaves, how far the lowest note lies below the neighbours' lowest."""


def group_chords(onsets_s: Floats) -> Integers:
    """Return the index of the first note of each chord or strum, for sorted onsets."""
    firsts = [0]
    for index in range(1, len(onsets_s)):
        apart = onsets_s[index] - onsets_s[index - 1] > _CHORD_GAP_S
        if apart or onsets_s[index] - onsets_s[firsts[-1]] > _CHORD_SPAN_S:
            firsts.append(index)
    return np.array(firsts)


def find_attacks(notes: list[Note]) -> Attacks:
    onsets_s, durations_s, pitches, velocities = np.array(
        [(n.onset_s, n.duration_s, n.pitch, n.velocity) for n in notes]
    ).T
    firsts = group_chords(onsets_s)
    times_s = np.add.reduceat(onsets_s, firsts) / np.diff(firsts, append=len(notes))
    return Attacks(
        times_s=times_s,
        weight=_standing_out(np.log(np.add.reduceat(velocities, firsts))),
        length=_standing_out(np.log(np.clip(np.maximum.reduceat(durations_s, firsts), 0.08, 2))),
        gap=_standing_out(np.log(np.clip(np.diff(times_s, append=np.inf), 0.08, 1.5))),
        bass=np.clip(-_standing_out(np.minimum.reduceat(pitches, firsts)) / 12, -1, 1),
    )


class Harmony:
    """The pitch classes that are struck and held in any stretch of time."""

    def __init__(self, notes: list[Note]) -> None:
        self._origin_s = notes[0].onset_s
        onsets_s, durations_s, pitches = np.array(
            [(n.onset_s, n.duration_s, n.pitch) for n in notes]
        ).T
        starts = self._steps(onsets_s)
        ends = self._steps(onsets_s + np.clip(durations_s, 0.15, 0.8))
        changes = np.zeros((ends.max() + 1, 12))
        classes, weights = np.round(pitches).astype(int) % 12, 2 ** ((60 - pitches) / 24)
        np.add.at(changes, (starts, classes), weights)
        np.add.at(changes, (ends, classes), -weights)
        self._totals = changes.cumsum(axis=0).cumsum(axis=0)

    def change(self, times_s: Floats, reach_s: float) -> Floats:
        """Return from 0 to 1 how much the stretch after each time differs from the one before."""
        earlier, now, later = (
            self._totals[np.clip(self._steps(times_s + shift_s - 0.03), 0, len(self._totals) - 1)]
            for shift_s in (-reach_s, 0, reach_s)
        )
        before, after = now - earlier, later - now
        lengths = np.linalg.norm(before, axis=1), np.linalg.norm(after, axis=1)
        likeness = (before * after).sum(axis=1) / (lengths[0] * lengths[1] + 1e-6)
        return (1 - likeness) * (lengths[1] > 1e-3)

    def _steps(self, times_s: Floats) -> Integers:
        return np.floor((times_s - self._origin_s) / _HARMONY_STEP_S).astype(int) + 1


def _standing_out(values: Floats) -> Floats:
    width = 2 * _NEIGHBOURS + 1
    return values - np.convolve(
        np.pad(values, _NEIGHBOURS, "edge"), np.ones(width) / width, "valid"
    )
