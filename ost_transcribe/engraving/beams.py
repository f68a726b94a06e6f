"""Beams, which join short notes into their beats."""

from itertools import groupby

from ost_transcribe.engraving.notation import Bar, Symbol
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline

_JOINS = {(False, True): "begin", (True, True): "continue", (True, False): "end"}


def add_beams(symbols: list[Symbol], bar: Bar, timeline: Timeline) -> None:
    """Beam one voice of a bar."""
    quarter = timeline.ticks_per_quarter
    widest, narrower = _group_ticks(bar, timeline)
    for group in _groups(symbols, bar.line, widest):
        eighths = all(s.event and 2 * (s.end - s.start) == quarter for s in group)
        even = eighths and group[-1].end - group[0].start == widest
        one_tuplet = group[0].tuplet and not any(symbol.closes_tuplet for symbol in group[:-1])
        for part in [group] if even or one_tuplet else _groups(group, bar.line, narrower):
            _beam(part, quarter)


def _groups(symbols: list[Symbol], line: int, ticks: int) -> list[list[Symbol]]:
    return [list(group) for _, group in groupby(symbols, lambda s: (s.start - line) // ticks)]


def _group_ticks(bar: Bar, timeline: Timeline) -> tuple[int, int]:
    """Return how much one beam spans for even eighths, and how much for anything else."""
    beat, beats = TICKS_PER_BEAT, (bar.end - bar.line) // TICKS_PER_BEAT
    if timeline.compound:
        return beat, beat if bar.metre.denominator > 4 else beat // 3
    if bar.metre.denominator > 4:
        return (3 * beat, 3 * beat) if beats == 3 else (2 * beat, 2 * beat)
    if bar.metre.denominator == 4:
        return beat * {2: 2, 3: 3, 4: 2}.get(beats, 1), beat
    return beat, timeline.ticks_per_quarter


def _beam(symbols: list[Symbol], ticks_per_quarter: int) -> None:
    flags = [
        ((ticks_per_quarter - 1) // symbol.shown_ticks).bit_length() if symbol.event else 0
        for symbol in symbols
    ]
    for symbol, before, own, after in zip(
        symbols, [0, *flags], flags, [*flags[1:], 0], strict=False
    ):
        if before or after:
            hook = "backward hook" if before else "forward hook"
            symbol.beams = tuple(
                _JOINS.get((before > level, after > level), hook) for level in range(own)
            )
