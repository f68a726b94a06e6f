"""A grid that covers the whole piece, from the beats of its music or from one given tempo."""

import math

import numpy as np

from ost_transcribe.analysis.beat_tracking.evidence import Beats
from ost_transcribe.music.grid import Grid, Hints, Metre

_ON_BEAT_S = 0.07
_SHORTEST_LEAD_IN_BEAT_S = 60 / 960  # DAWs refuse faster tempos


def even_beats(bpm: float, metre: Metre, downbeat_s: float, first_s: float, last_s: float) -> Beats:
    """Return the beats of one tempo, from the one that holds `first_s` to past `last_s`."""
    period_s = 60 / bpm
    first = math.floor((first_s + _ON_BEAT_S - downbeat_s) / period_s)
    first = max(min(first, 0), math.ceil((-_ON_BEAT_S - downbeat_s) / period_s))
    indices = np.arange(first, max(math.ceil((last_s - downbeat_s) / period_s), first) + 2)
    return Beats(downbeat_s + period_s * indices, indices % metre.beats)


def completed_grid(beats: Beats, metre: Metre, end_s: float, hints: Hints) -> Grid:
    """Return the grid carried back to time zero, and on to the bar line after `end_s`."""
    beats_s, counts = beats
    bpm = 60 / float(np.median(np.diff(beats_s)))
    if beats_s[0] < -_ON_BEAT_S and len(beats_s) > 2:  # the recording starts within this beat
        beats_s, counts = beats_s[1:], counts[1:]
    periods_s = np.diff(beats_s)
    bar_starts: list[int] = np.flatnonzero(counts == 0).tolist() or [int(metre.beats - counts[0])]
    last_period_s = float(periods_s[-4:].mean())
    needed = len(beats_s) + max(math.ceil((end_s - beats_s[-1]) / last_period_s), 0)
    bar_starts += range(
        bar_starts[-1] + metre.beats, max(needed, bar_starts[-1] + 1) + metre.beats, metre.beats
    )
    later_s = beats_s[-1] + last_period_s * np.arange(1, bar_starts[-1] - len(beats_s) + 2)

    # The silence before the music takes whole bars, at whatever tempo makes them fit. Only where
    # that would be too fast is the first bar short.
    lead_s, missing = float(beats_s[0]), -bar_starts[0] % metre.beats
    bars = max(round((lead_s / periods_s[0] - missing) / metre.beats), 0 if missing else 1)
    room = int(max(lead_s, 0) / (_SHORTEST_LEAD_IN_BEAT_S * metre.quarters_per_beat))
    count = min(missing + bars * metre.beats, room)
    lead_in_s = np.linspace(0, lead_s, count, endpoint=False)
    times_s = [0.0, *np.concatenate([lead_in_s, beats_s, later_s])[1:].tolist()]
    bar_starts = [start + count for start in bar_starts]
    earlier = range(bar_starts[0] % metre.beats, bar_starts[0], metre.beats)
    return Grid(tuple(times_s), tuple(sorted({0, *earlier, *bar_starts})), metre, bpm, hints)
