"""Written time: ticks from the grid's first beat, and the bars that they fall in."""

from bisect import bisect_right

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Grid, Metre

TICKS_PER_BEAT = 144
"""Divides into 16 and 24 for a simple beat, and into 24 and 18 for a dotted one."""

_SPARE_BARS = 16


class Timeline:
    def __init__(self, grid: Grid, swing: float | None = None) -> None:
        """`swing` is the point of the beat at which its second half is played, if that is late."""
        self.grid, self.metre, self.swing = grid, grid.metre, swing
        self.compound = grid.metre.units_per_beat == 3
        self.plain_step, self.triplet_step = (6, 8) if self.compound else (9, 6)
        self.ticks_per_quarter = round(TICKS_PER_BEAT / grid.metre.quarters_per_beat)
        # A last note may be written past the grid's end.
        spare = grid.downbeats[-1] + grid.metre.beats * np.arange(1, _SPARE_BARS)
        self._downbeats = np.concatenate([grid.downbeats, spare])
        self._beats_s = np.array(grid.beats_s)
        self.bar_lines: list[int] = (TICKS_PER_BEAT * self._downbeats).tolist()

    def beats(self, times_s: Floats) -> Floats:
        """Return times as counts of beats, with any swing evened out."""
        counts = np.interp(times_s, self._beats_s, np.arange(len(self._beats_s)))
        if self.swing is None:
            return counts
        return counts // 1 + np.interp(counts % 1, (0, self.swing, 1), (0, 0.5, 1))

    def seconds(self, beats: Floats) -> Floats:
        return np.interp(beats, np.arange(len(self._beats_s)), self._beats_s)

    def beat_lengths_s(self, beats: Floats) -> Floats:
        index = beats.astype(int).clip(max=len(self._beats_s) - 2)
        return np.maximum(self._beats_s[index + 1] - self._beats_s[index], 1e-3)

    def within_bars(self, beats: Floats) -> tuple[Floats, Floats]:
        """Return the beats since the bar line, and those until the next."""
        bars = np.searchsorted(self._downbeats, beats + 1 / 16, side="right")
        return beats - self._downbeats[bars - 1], self._downbeats[bars] - beats

    def bar_at(self, tick: int) -> int:
        return bisect_right(self.bar_lines, tick) - 1

    def metre_of(self, bar: int) -> Metre:
        return self.metre.with_beats(int(self._downbeats[bar + 1] - self._downbeats[bar]))
