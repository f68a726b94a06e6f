"""Tablature as plain text, in bars, with the chords above it."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ost_transcribe.errors import InputError, printable
from ost_transcribe.formats.bar_numbers import EARLY_BEATS, bar_numbers
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import pitch_name

LINE_WIDTH = 80
_STRUM_GAP_S = 0.04
_DASHES_PER_BEAT = 4

_Block = list[str]
"""Equally long pieces of the chord line, each string from the highest, and the line beneath."""


@dataclass
class _Column:
    frets: dict[int, str] = field(default_factory=dict)
    chord: str = ""
    unplayable: list[str] = field(default_factory=list)


def encode(piece: Piece) -> bytes:
    parts = [part for part in piece.parts if part.open_strings]
    if piece.notes and not parts:
        raise InputError("tablature needs a guitar or a bass; --one-track puts all notes on one")
    sections = [_heading(piece)]
    for part in parts:
        assert piece.grid is not None
        bars = dict(zip(bar_numbers(piece), _bars(part, piece, piece.grid), strict=True))
        sections += [_part_heading(part), *_systems(part, bars)]
    return ("\n\n".join(sections) + "\n").encode()


def _heading(piece: Piece) -> str:
    title = printable(piece.source.stem) if piece.source else "Tablature"
    facts = [f"{piece.grid.metre}, {piece.grid.bpm:.0f} BPM"] if piece.grid else []
    facts += [str(piece.key)] if piece.key else []
    return f"{title}\n{', '.join(facts)}".rstrip()


def _part_heading(part: Part) -> str:
    name = "Strings" if part.instrument is UNNAMED else part.name.capitalize()
    lines = [f"{name}: {' '.join(map(pitch_name, part.open_strings))}"]
    if part.capo:
        lines.append(f"Capo {part.capo}. Frets count from the capo.")
    if any(note.string is None for note in part.notes):
        lines.append("Notes that have no place on the strings stand beneath them, in brackets.")
    return "\n".join(lines)


def _bars(part: Part, piece: Piece, grid: Grid) -> list[list[_Block]]:
    """Return each bar as a block for every column in it."""
    columns = _note_columns(part)
    bars: list[dict[float, _Column]] = [defaultdict(_Column) for _ in grid.downbeats[1:]]

    def in_beats(times_s: list[float]) -> list[float]:
        return np.interp(times_s, grid.beats_s, range(len(grid.beats_s))).tolist()

    def bar_at(place: float) -> dict[float, _Column]:
        return bars[bisect(grid.downbeats, place + EARLY_BEATS, 1, len(bars)) - 1]

    for place, column in zip(in_beats(list(columns)), columns.values(), strict=True):
        while place in bar_at(place):
            place += 1e-6
        bar_at(place)[place] = column
    for place, chord in zip(in_beats([c.onset_s for c in piece.chords]), piece.chords, strict=True):
        near = (other for other in bar_at(place) if abs(other - place) <= EARLY_BEATS)
        bar_at(place)[min(near, default=place)].chord = chord.symbol if chord.harmony else ""
    return [
        list(_blocks(bar, *edges, len(part.open_strings)))
        for bar, edges in zip(bars, pairwise(grid.downbeats), strict=True)
    ]


def _note_columns(part: Part) -> dict[float, _Column]:
    """Return the notes that are struck together, by their time."""
    columns: dict[float, _Column] = {}
    column, last_s = _Column(), -np.inf
    for note in part.notes:
        apart = note.onset_s - last_s > _STRUM_GAP_S or note.string in column.frets
        if apart:
            column = columns.setdefault(note.onset_s, _Column())
        last_s = note.onset_s
        if note.string is None:
            column.unplayable.append(pitch_name(round(note.pitch)))
        else:
            column.frets[note.string] = str(note.fret)
    return columns


def _blocks(bar: dict[float, _Column], start: int, end: int, strings: int) -> Iterator[_Block]:
    """Yield the bar's columns, each about as wide as it is long, and then its bar line."""
    places = sorted(bar)
    lead_in = round(_DASHES_PER_BEAT * (min(places, default=end) - start))
    yield _block(_Column(), 1 + max(lead_in, 0), strings)
    for place, following in pairwise([*places, end]):
        yield _block(bar[place], round(_DASHES_PER_BEAT * (following - place)), strings)
    yield [" ", *"|" * strings, " "]


def _block(column: _Column, width: int, strings: int) -> _Block:
    beneath = f"({' '.join(column.unplayable)})" if column.unplayable else ""
    texts = (column.chord, beneath, *column.frets.values())
    width = max(width, *(len(text) + 1 for text in texts))
    frets = (column.frets.get(string, "").ljust(width, "-") for string in range(1, strings + 1))
    return [column.chord.ljust(width), *frets, beneath.ljust(width)]


def _systems(part: Part, bars: dict[int, list[_Block]]) -> Iterator[str]:
    """Yield the bars in rows that fit the line, each under its first bar's number."""
    names = [pitch_name(pitch)[:-1] for pitch in reversed(part.open_strings)]
    margin = [f"{name:{max(map(len, names))}}|" for name in names]
    margin = [" " * len(margin[0]), *margin, " " * len(margin[0])]
    for number, blocks in _rows(bars, LINE_WIDTH - len(margin[0])):
        chords, *strings, beneath = ("".join(line) for line in zip(margin, *blocks, strict=True))
        if _has_notes(blocks):
            lines = (f"Bar {number}", chords.rstrip(), *strings, beneath.rstrip())
            yield "\n".join(filter(None, lines))


def _rows(bars: dict[int, list[_Block]], width: int) -> Iterator[tuple[int, list[_Block]]]:
    """Break rows between bars, and within only a bar that is too long for one."""
    first, row = 0, list[_Block]()
    for number, bar in bars.items():
        if not row and not _has_notes(bar):
            continue
        for unbroken in [bar] if _width(bar) <= width else [*([b] for b in bar[:-2]), bar[-2:]]:
            if row and _width(row) + _width(unbroken) > width:
                yield first, row
                row = []
            first = first if row else number
            row += unbroken
    if row:
        yield first, row


def _has_notes(blocks: Iterable[_Block]) -> bool:
    return any(line.strip(" -|") for block in blocks for line in block[1:])


def _width(blocks: Iterable[_Block]) -> int:
    return sum(len(block[0]) for block in blocks)
