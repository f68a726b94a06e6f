"""Played times to written ones, counted in ticks."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.analysis.accents import group_chords
from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.grid import Grid

TICKS_PER_BEAT = 24
# What each division of a beat costs, in squared timing errors of _TIMING_SPREAD_S.
_SIMPLE_DIVISIONS = {1: 0.0, 2: 0.7, 4: 2.5, 3: 4.5, 6: 9.0, 8: 10.0}
_COMPOUND_DIVISIONS = {1: 0.0, 3: 1.0, 6: 3.5, 12: 11.0}
_TIMING_SPREAD_S = 0.028
_MERGE_COST = 5.0
_HABIT_BONUS = 1.5


@dataclass(frozen=True)
class Rhythm:
    onsets: Integers
    offsets: Integers
    triplet_beats: set[int]


def write_rhythm(onsets_s: Floats, offsets_s: Floats, grid: Grid) -> Rhythm:
    """Give each beat the simplest division that fits the onsets in it, and snap the notes to it."""
    if not len(onsets_s):
        return Rhythm(np.zeros(0, int), np.zeros(0, int), set())
    simple = grid.metre.units_per_beat == 1
    divisions = _SIMPLE_DIVISIONS if simple else _COMPOUND_DIVISIONS
    firsts = group_chords(onsets_s)
    sizes = np.diff(firsts, append=len(onsets_s))
    counts = np.arange(len(grid.beats_s))
    places = np.interp(np.add.reduceat(onsets_s, firsts) / sizes, grid.beats_s, counts)
    beats = np.minimum(places + 1 / 16, counts[-2]).astype(int)
    parts = np.full(len(counts), 2 if simple else 3)
    chord_ticks, habit = [], 1
    for beat, inside in zip(
        np.unique(beats), np.split(places, np.flatnonzero(np.diff(beats)) + 1), strict=True
    ):
        spread = _TIMING_SPREAD_S / (grid.beats_s[beat + 1] - grid.beats_s[beat])
        costs = {n: cost + _misfit(inside - beat, n, spread) for n, cost in divisions.items()}
        costs[habit] -= _HABIT_BONUS * (habit > 2)
        habit = min(costs, key=costs.__getitem__)
        parts[beat] = habit if habit > 1 else parts[beat]
        chord_ticks.append(np.round(inside * habit) * (TICKS_PER_BEAT // habit))
    steps = TICKS_PER_BEAT // parts

    def snap_up(ticks: Floats) -> Integers:
        step = steps[(ticks // TICKS_PER_BEAT).astype(int).clip(max=counts[-1])]
        return (np.ceil(ticks / step) * step).astype(int)

    onsets = np.repeat(np.concatenate(chord_ticks), sizes).astype(int)
    released = np.interp(offsets_s, grid.beats_s, counts) * TICKS_PER_BEAT
    offsets = snap_up(np.maximum(released - 0.2 * TICKS_PER_BEAT, onsets + 1))
    return Rhythm(onsets, offsets, set(np.flatnonzero((parts % 3 == 0) & simple).tolist()))


def _misfit(phases: Floats, parts: int, spread: float) -> float:
    slots = np.round(phases * parts)
    errors = (phases - slots / parts) / spread
    return float(errors @ errors / 2 + _MERGE_COST * np.count_nonzero(np.diff(slots) == 0))
