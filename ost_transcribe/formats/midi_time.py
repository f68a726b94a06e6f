"""What a MIDI file's conductor events say: its clock, its bars and its keys."""

import math
import struct
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from ost_transcribe.formats.smf import DEFAULT_TEMPO_US, Event, Meta, MidiFile, meta_events
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.key import Key

_MOST_BEATS = 600_000  # a day at 400 BPM
_SHORTEST_BEAT = 0.1


class Clock:
    """From ticks to seconds. A tempo counts in whichever track it stands."""

    def __init__(self, midi: MidiFile, conductor: list[Event]) -> None:
        tempos = meta_events(conductor, Meta.TEMPO)
        stated_us = ((tick, int.from_bytes(data[:3])) for tick, data in tempos)
        tempos_us = {0: DEFAULT_TEMPO_US} | {tick: us for tick, us in stated_us if us}
        if midi.ticks_per_s:
            self._ticks, self._tick_lengths_s = [0], [1 / midi.ticks_per_s]
        else:
            self._ticks = sorted(tempos_us)
            self._tick_lengths_s = [tempos_us[tick] / 1e6 / midi.division for tick in self._ticks]
        spans = zip(pairwise(self._ticks), self._tick_lengths_s, strict=False)
        self._starts_s = list(accumulate(((b - a) * s for (a, b), s in spans), initial=0.0))

    def __call__(self, tick: float) -> float:
        index = bisect_right(self._ticks, tick) - 1
        return self._starts_s[index] + (tick - self._ticks[index]) * self._tick_lengths_s[index]


def read_grid(midi: MidiFile, conductor: list[Event], clock: Clock, end: int) -> Grid | None:
    """Return the bars up to the tick `end`, in the beats of the commonest metre."""
    metres = {0: Metre(4, 4)}
    for tick, data in meta_events(conductor, Meta.TIME_SIGNATURE):
        if len(data) >= 2 and data[0] and data[1] <= 5 and tick < end:
            metres[tick] = Metre(data[0], 2 ** data[1])
    shortest_beat = min(metre.quarters_per_beat for metre in metres.values()) * midi.division
    if midi.ticks_per_s or not 0 < end < _MOST_BEATS * shortest_beat:
        return None
    bars = _bars(metres, midi.division, end)
    lengths: Counter[Metre] = Counter()
    for start, stop, metre in bars:
        lengths[metre] += round(stop - start)
    metre = lengths.most_common(1)[0][0]
    beat_ticks = metre.quarters_per_beat * midi.division
    beats: list[float] = []
    downbeats = []
    for start, stop, _ in bars:
        # What is left over becomes a short beat: the first of a pickup, and else the last.
        count = max(math.ceil((stop - start) / beat_ticks - _SHORTEST_BEAT), 1)
        origin = stop - count * beat_ticks if start == 0 else start
        downbeats.append(len(beats))
        beats += [start, *(origin + beat * beat_ticks for beat in range(1, count))]
    beats_s = tuple(map(clock, [*beats, bars[-1][1]]))
    return Grid(beats_s, (*downbeats, len(beats)), metre, usual_bpm(beats_s))


def usual_bpm(beats_s: Sequence[float]) -> float:
    return round(60 / float(np.median(np.diff(beats_s))), 3)


def _bars(metres: dict[int, Metre], division: int, end: int) -> list[tuple[float, float, Metre]]:
    """Return the ticks at which bars start and stop. A new signature cuts its bar short."""
    bars = []
    for start, change in pairwise([*sorted(metres), math.inf]):
        metre = metres[int(start)]
        length = metre.beats * metre.quarters_per_beat * division
        for bar in range(math.ceil((min(change, end) - start) / length)):
            bars.append((start + bar * length, min(start + (bar + 1) * length, change), metre))
    return bars


def read_keys(conductor: list[Event], clock: Clock) -> tuple[tuple[float, Key], ...]:
    """Return the key signatures that are possible ones. The first holds from the start."""
    stated = {}
    for tick, data in meta_events(conductor, Meta.KEY_SIGNATURE):
        sharps, mode = struct.unpack("bB", data) if len(data) == 2 else (0, -1)
        if abs(sharps) <= 7 and mode in (0, 1):
            stated[tick] = Key(sharps, bool(mode))
    keys: list[tuple[float, Key]] = []
    for tick, key in sorted(stated.items()):
        if not keys or key != keys[-1][1]:
            keys.append((clock(tick) if keys else 0.0, key))
    return tuple(keys)
