"""Annotated chords: rows of an onset, an offset and a label in Harte's syntax."""

import re
from pathlib import Path

from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.cells import cell_at, time_of
from ost_transcribe.formats.columns import Column, columns_named, letters, parse_columns
from ost_transcribe.formats.dialect import Table, check_widths, parse_table
from ost_transcribe.formats.text import decode, read_start, read_text
from ost_transcribe.music.chord import Chord, Harmony

_LABEL_NAMES = ("label", "chord", "chordlabel", "chordname")
_LABEL = re.compile(r"[NX]|[A-G][#b]*([:/]\S+)?")
_WITHOUT_HEADER = "onset,offset,pitch"


def read_chords(path: Path) -> tuple[Chord, ...]:
    with blame(path):
        table = parse_table(read_text(path), _is_header)
        check_widths(table)
        columns = _columns(table)
        chords = [_chord(line, cells, columns) for line, cells in table.rows]
        if not chords:
            raise InputError("holds no chords")
    return tuple(sorted(chords, key=lambda chord: chord.onset_s))


def holds_chords(path: Path) -> bool:
    """Return whether a table that may be of notes is of chords. No note's name is a chord's."""
    with blame(path):
        table = parse_table(decode(read_start(path)), _is_header)
    if not table.rows or columns_named(table.names):
        return False
    return bool(_LABEL.fullmatch(str(cell_at(table.rows[0][1], _columns(table)["pitch"].index))))


def _named(names: list[str]) -> list[Column] | None:
    """A chord's label stands where a note's pitch would."""
    labels = [letters(name) in _LABEL_NAMES for name in names]
    renamed = ["pitch" if is_label else name for name, is_label in zip(names, labels, strict=True)]
    return columns_named(renamed) if any(labels) else None


def _is_header(names: list[str]) -> bool:
    return _named(names) is not None


def _columns(table: Table) -> dict[str, Column]:
    columns = _named(table.names) or parse_columns(_WITHOUT_HEADER)
    return {column.role: column for column in reversed(columns)}


def _chord(line: int, cells: list[str | float], columns: dict[str, Column]) -> Chord:
    def seconds(role: str) -> float:
        return time_of(cells, columns[role].index, line, columns[role].scale)

    onset_s, label = seconds("onset"), str(cell_at(cells, columns["pitch"].index))
    offset_s = seconds("offset") if "offset" in columns else onset_s + seconds("duration")
    try:
        Harmony.parse(label)
        if offset_s < onset_s:
            raise InputError(f"a chord ends at {offset_s:g} s, before it starts at {onset_s:g} s")
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
    return Chord(onset_s, offset_s, label)
