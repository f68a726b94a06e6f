"""A piece as bars of written notes and rests, ready for a notation library."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.engraving.hands import lower_staff, needs_two_staves
from ost_transcribe.engraving.rhythm import TICKS_PER_BEAT, Rhythm, write_rhythm
from ost_transcribe.engraving.voices import Chord, separate_voices
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.notes import Note

# The lengths that one symbol can show, in ticks, below a beat and in whole beats.
_SIMPLE_LENGTHS = (18, 12, 9, 6, 3)
_TRIPLET_LENGTHS = (16, 12, 8, 4)
_COMPOUND_LENGTHS = (16, 12, 8, 6, 4, 2)
_MOST_TIED = 2


@dataclass(frozen=True)
class Symbol:
    """A note, a chord or, with no pitches, a rest."""

    start: int
    ticks: int
    pitches: tuple[int, ...] = ()
    triplet: bool = False
    tied_back: bool = False
    tied_on: bool = False


@dataclass(frozen=True)
class Bar:
    start: int
    end: int
    metre: Metre
    """The signature. A pickup is shorter than its signature."""
    staves: list[list[list[Symbol]]]
    """For each staff from the top, one or two voices, the upper one first."""


def lay_out(notes: list[Note], grid: Grid, *, one_staff: bool) -> list[Bar]:
    onsets_s, offsets_s, pitches = (
        np.array([(n.onset_s, n.offset_s, round(n.pitch)) for n in notes]).reshape(-1, 3).T
    )
    staves = [np.ones(len(notes), bool)]
    if not one_staff and needs_two_staves(pitches):
        lower = lower_staff(onsets_s, pitches)
        staves = [~lower, lower]
    rhythms = [write_rhythm(onsets_s[staff], offsets_s[staff], grid) for staff in staves]
    lines = [beat * TICKS_PER_BEAT for beat in grid.downbeats]
    lines.append(lines[-1] + grid.metre.beats * TICKS_PER_BEAT)
    written = [
        _Staff(rhythm, pitches[staff], lines, grid.metre)
        for rhythm, staff in zip(rhythms, staves, strict=True)
    ]
    symbols = [symbol for staff in written for voice in staff.voices for symbol in voice]
    first = min((symbol.start for symbol in symbols), default=0)
    last = max((symbol.start for symbol in symbols), default=0)
    bars: list[Bar] = []
    for start, end in pairwise(
        lines[bisect_right(lines, first) - 1 : bisect_right(lines, last) + 1]
    ):
        metre = grid.metre.with_beats((end - start) // TICKS_PER_BEAT)
        if not bars:
            start = first - first % TICKS_PER_BEAT
            metre = grid.metre if metre.numerator < grid.metre.numerator else metre
        bars.append(Bar(start, end, metre, [staff.bar(start, end) for staff in written]))
    return bars


class _Staff:
    def __init__(self, rhythm: Rhythm, pitches: Floats, lines: list[int], metre: Metre) -> None:
        self._lines, self._triplet_beats = lines, rhythm.triplet_beats
        self._compound = metre.units_per_beat == 3
        bar_ends = {
            tick // TICKS_PER_BEAT: end
            for start, end in pairwise(lines)
            for tick in range(start, end, TICKS_PER_BEAT)
        }
        rows = np.column_stack([rhythm.onsets, rhythm.offsets, pitches]).astype(int).tolist()
        self.voices = [
            [symbol for chord in voice for symbol in self._tied(chord)]
            for voice in separate_voices(rows, bar_ends)
        ]

    def bar(self, start: int, end: int) -> list[list[Symbol]]:
        moving, held = (
            voice[
                bisect_right(voice, start - 1, key=_start) : bisect_right(
                    voice, end - 1, key=_start
                )
            ]
            for voice in self.voices
        )
        voices = sorted(
            filter(None, (moving, held)), key=lambda v: -np.mean([max(s.pitches) for s in v])
        )
        return [list(self._with_rests(voice, start, end)) for voice in voices or [[]]]

    def _tied(self, chord: Chord) -> list[Symbol]:
        """Return the chord as at most two tied symbols. What is left of it becomes a rest."""
        parts = list(self._split(chord.start, chord.end, rest=False))[:_MOST_TIED]
        return [
            Symbol(start, ticks, tuple(chord.pitches), triplet, index > 0, index + 1 < len(parts))
            for index, (start, ticks, triplet) in enumerate(parts)
        ]

    def _with_rests(self, symbols: list[Symbol], tick: int, end: int) -> Iterator[Symbol]:
        for symbol in [*symbols, None]:
            for start, ticks, triplet in self._split(
                tick, symbol.start if symbol else end, rest=True
            ):
                yield Symbol(start, ticks, triplet=triplet)
            if symbol:
                yield symbol
                tick = symbol.start + symbol.ticks

    def _split(self, tick: int, end: int, *, rest: bool) -> Iterator[tuple[int, int, bool]]:
        """Yield (start, ticks, triplet) pieces that show where the beats and bar lines are."""
        while tick < end:
            bar = bisect_right(self._lines, tick)
            room = min(end, self._lines[bar]) - tick
            beat, within = divmod(tick, TICKS_PER_BEAT)
            triplet = False
            if within == 0 and room >= TICKS_PER_BEAT:
                on_strong_beat = (tick - self._lines[bar - 1]) % (2 * TICKS_PER_BEAT) == 0
                beats = (
                    (1,)
                    if rest and not on_strong_beat
                    else (4, 2, 1)
                    if self._compound or rest
                    else (4, 3, 2, 1.5, 1)
                )
                lengths = [int(count * TICKS_PER_BEAT) for count in beats]
                lengths = [
                    n
                    for n in lengths
                    if n % TICKS_PER_BEAT == 0
                    or (n == room and beat + 1 not in self._triplet_beats)
                ]
            else:
                room = min(room, TICKS_PER_BEAT - within)
                triplet = beat in self._triplet_beats
                lengths = list(
                    _COMPOUND_LENGTHS
                    if self._compound
                    else _TRIPLET_LENGTHS
                    if triplet
                    else _SIMPLE_LENGTHS
                )
            ticks = next(length for length in lengths if length <= room)
            yield tick, ticks, triplet
            tick += ticks


def _start(symbol: Symbol) -> int:
    return symbol.start
