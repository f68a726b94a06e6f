"""Beams, which join short notes into their beats."""

from itertools import groupby

from ost_transcribe.engraving.notation import Bar, Symbol
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT

_JOINS = {(False, True): "begin", (True, True): "continue", (True, False): "end"}


def add_beams(symbols: list[Symbol], bar: Bar, ticks_per_quarter: int) -> None:
    """Beam one voice of a bar."""
    line = bar.end - bar.metre.beats * TICKS_PER_BEAT
    widest, narrower = _group_ticks(bar, ticks_per_quarter)
    for _, inside in groupby(symbols, lambda symbol: (symbol.start - line) // widest):
        group = list(inside)
        even = all(s.event and 2 * (s.end - s.start) == ticks_per_quarter for s in group)
        size = widest if even and group[-1].end - group[0].start == widest else narrower
        if group[0].tuplet and not any(symbol.closes_tuplet for symbol in group[:-1]):
            size = widest
        for _, part in groupby(group, lambda s, size=size: (s.start - line) // size):  # type: ignore[misc]
            _beam(list(part), ticks_per_quarter)


def _group_ticks(bar: Bar, ticks_per_quarter: int) -> tuple[int, int]:
    """Return how much one beam spans for even eighths, and how much for anything else."""
    beat, beats = TICKS_PER_BEAT, bar.metre.beats
    if bar.metre.units_per_beat == 3:
        return beat, beat if bar.metre.denominator > 4 else beat // 3
    if bar.metre.denominator > 4:
        return (3 * beat, 3 * beat) if beats == 3 else (2 * beat, 2 * beat)
    if bar.metre.denominator == 4:
        return beat * {2: 2, 3: 3, 4: 2}.get(beats, 1), beat
    return beat, ticks_per_quarter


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
