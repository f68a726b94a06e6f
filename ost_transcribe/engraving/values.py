"""A voice's events as symbols that show where the beats are: values, ties, rests and tuplets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import groupby

from ost_transcribe.engraving.notation import Bar, Event, Symbol
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline

_BEAT = TICKS_PER_BEAT
_THIRD = _BEAT // 3
_Span = tuple[int, int]


def symbols_of_bar(events: list[Event], bar: Bar, timeline: Timeline) -> list[Symbol]:
    """Return what fills the bar, given all of a voice's events in order."""
    first = bisect_right(events, bar.start, key=lambda event: event.end)
    inside = events[first : bisect_left(events, bar.end, key=lambda event: event.start)]
    if not inside and not bar.pickup:
        return [Symbol(bar.start, bar.end)]
    stretches: list[tuple[int, int, Event | None]] = []
    tick = bar.start
    for event in inside:
        start, end = max(event.start, bar.start), min(event.end, bar.end)
        stretches += [(tick, start, None), (start, end, event)]
        tick = end
    stretches.append((tick, bar.end, None))
    tuplets = _tuplet_spans(sorted({start for start, _, _ in stretches}), timeline)
    symbols = [
        Symbol(start, end, event)
        for begin, finish, event in stretches
        for start, end in _split(begin, finish, tuplets, bar, timeline, rest=event is None)
    ]
    for start, end in tuplets:
        _bracket([symbol for symbol in symbols if start <= symbol.start < end])
    return symbols


def _tuplet_spans(edges: list[int], timeline: Timeline) -> list[_Span]:
    unit = _THIRD if timeline.compound else _BEAT
    return [
        span
        for index, inside in groupby(edges, lambda edge: edge // unit)
        for span in _tuplets_within(index * unit, unit, list(inside), timeline.plain_step)
    ]


def _tuplets_within(start: int, size: int, edges: list[int], plain_step: int) -> list[_Span]:
    """Return the span as one triplet, or else what its halves need."""
    offsets = {edge - start for edge in edges if start < edge < start + size}
    irregular = {offset for offset in offsets if offset % plain_step}
    if not irregular:
        return []
    half = size // 2
    if half in offsets:
        whole = min(irregular) < half < max(irregular) and all(6 * o % size == 0 for o in offsets)
    else:
        whole = any(3 * offset % size == 0 for offset in offsets)
    if whole or half < 4 * plain_step:
        return [(start, start + size)]
    halves = (start, start + half)
    return [span for begin in halves for span in _tuplets_within(begin, half, edges, plain_step)]


def _bracket(symbols: list[Symbol]) -> None:
    size = symbols[-1].end - symbols[0].start
    in_sixths = any(6 * (symbol.end - symbol.start) == size for symbol in symbols)
    for symbol in symbols:
        symbol.tuplet = (6, 4) if in_sixths and len(symbols) > 4 else (3, 2)
    symbols[0].opens_tuplet = symbols[-1].closes_tuplet = True


def _split(
    tick: int, end: int, tuplets: list[_Span], bar: Bar, timeline: Timeline, *, rest: bool
) -> Iterator[_Span]:
    while tick < end:
        start, stop = next((span for span in tuplets if span[1] > tick), (end, end))
        if start == tick and stop <= end:
            ticks = stop - start
        elif start <= tick:
            shown = _longest_value(
                (tick - start) * 3 // 2, (min(end, stop) - tick) * 3 // 2, timeline, rest=rest
            )
            ticks = shown * 2 // 3
        else:
            room = min(end, start) - tick
            ticks = _across_beats(tick, room, bar, timeline, rest=rest) or _within_beat(
                tick % _BEAT, room, timeline, rest=rest
            )
        yield tick, tick + ticks
        tick += ticks


def _across_beats(tick: int, room: int, bar: Bar, timeline: Timeline, *, rest: bool) -> int:
    """Return the longest value that may run to the next beat or past it, or 0."""
    beats, place = (bar.end - bar.line) // _BEAT, (tick - bar.line) / _BEAT
    counts: tuple[float, ...]
    if place % 1 == 0 and rest:
        counts = (2, 1) if beats > 3 and place % 2 == 0 else (1,)
    elif place % 1 == 0 and timeline.compound:
        counts = (4, 2, 1) if beats == 3 or place % 2 == 0 else (1,)
    elif place % 1 == 0:
        hides_middle = beats == 4 and place == 1
        counts = (3, 2, 1) if hides_middle else (6, 4, 3, 2, 1.5, 1)
    elif place % 1 == 0.5 and not (rest or timeline.compound or (beats == 4 and place == 1.5)):
        counts = (1.5, 1) if beats != 4 or place < 3 else ()
    else:
        counts = ()
    lengths = (round(count * _BEAT) for count in counts)
    # Only a value that ends the note may end off the beat.
    return next((n for n in lengths if n == room or (n < room and (tick + n) % _BEAT == 0)), 0)


def _within_beat(offset: int, room: int, timeline: Timeline, *, rest: bool) -> int:
    room = min(room, _BEAT - offset)
    if timeline.compound:
        if offset % _THIRD == 0 and room >= 2 * _THIRD and not (rest and offset):
            return 2 * _THIRD
        if not rest and room == _BEAT // 2 and offset in (0, _THIRD, _BEAT // 2):
            return room
        offset %= _THIRD
        room = min(room, _THIRD - offset)
    return _longest_value(offset, room, timeline, rest=rest)


def _longest_value(offset: int, room: int, timeline: Timeline, *, rest: bool) -> int:
    """Return the longest plain or dotted value that fits, and may start so far into its group."""
    value = timeline.plain_step << (room // timeline.plain_step).bit_length() - 1
    if not rest and 2 * room == 3 * value and 2 * offset % value == 0:
        return room
    while (offset if rest or value < room else 2 * offset) % value:
        value //= 2
    return value
