"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Sequence

from ost_transcribe.errors import InputError
from ost_transcribe.formats.columns import TIME_ROLES, Column
from ost_transcribe.music.notes import checked_note
from ost_transcribe.music.pitch import pitch_from_name

Cell = str | float
Row = tuple[int, list[Cell]]
"""The number that a message calls it by, and its cells."""

_CLOCK_TIME = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:\.\d*)?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s'\u2019])\d{3}((?:\1\d{3})*)(?:(?!\1)([.,])\d+)?")
_LOWEST_HZ = 9


def cell_at(cells: Sequence[Cell], index: int) -> Cell:
    cell = cells[index] if index < len(cells) else ""
    return cell.strip() if isinstance(cell, str) else cell


def number(cell: Cell, role: str, scale: float = 1.0) -> float:
    """Return a cell's value, once any marks that group thousands are gone."""
    if not isinstance(cell, str):
        return cell * scale
    text = cell.replace(",", ".")
    try:
        return float(text) * scale
    except ValueError:
        if role == "pitch" and (pitch := pitch_from_name(cell)) is not None:
            return pitch
        if role in TIME_ROLES and (clock := _CLOCK_TIME.fullmatch(text)):
            hours, minutes, seconds = (float(part or 0) for part in clock.groups())
            return 3600 * hours + 60 * minutes + seconds
        problem = f"{cell[:30]!r} is not a number" if cell else "is missing"
        raise InputError(f"the {role} {problem}") from None


def time_of(cells: Sequence[Cell], index: int, line: int, scale: float) -> float:
    """Return the seconds in one cell of a table of beats or chords."""
    cell = str(cell_at(cells, index))
    if scale < 1 and (grouped := _GROUPED.fullmatch(cell)):
        cell = cell.replace(grouped[1], "")
    try:
        time_s = number(cell, "onset", scale)
        return checked_note(time_s, time_s, 0).onset_s
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None


def remove_grouping(rows: list[Row], columns: list[Column], row_name: str) -> None:
    """Take the marks that group thousands out of these columns, and refuse what stays ambiguous.

    `1,317` is a decimal where another cell shows a decimal comma, as `0,5` does. Otherwise its
    unit decides: nobody counts thousandths of a millisecond, and no note has 1.317 Hz.
    """
    decimal_marks: dict[str, int] = {}
    grouping_marks = set()
    doubtful = []
    has_large_whole_time = False
    for line, cells in rows:
        for column in columns:
            cell = cell_at(cells, column.index)
            if not isinstance(cell, str):
                continue
            grouped = _GROUPED.fullmatch(cell)
            if grouped and grouped[1] in ".," and not (grouped[2] or grouped[3]):
                doubtful.append((line, cells, column, cell))
                continue
            if grouped:
                grouping_marks.add(grouped[1])
                cell = cells[column.index] = cell.replace(grouped[1], "")
            has_large_whole_time |= column.role in TIME_ROLES and len(cell) > 2 and cell.isdecimal()
            for mark in ".,":
                if mark in cell:
                    decimal_marks.setdefault(mark, line)

    shown = set(decimal_marks)
    for line, cells, column, cell in doubtful:
        whole, mark = cell[:-4], cell[-4]
        is_too_small = column.scale < 1 or (column.role == "hz" and int(whole) < _LOWEST_HZ)
        if mark not in shown and (is_too_small or mark in grouping_marks):
            cells[column.index] = cell.replace(mark, "")
        elif not shown and has_large_whole_time and mark == "," and column.role in TIME_ROLES:
            raise InputError(
                f"{row_name} {line}: the comma in {cell!r} may group thousands or start the "
                "decimals; save the table without grouping, or end the column's name in `ms`"
            )
        else:
            decimal_marks[mark] = min(line, decimal_marks.get(mark, line))
    if len(decimal_marks) == 2:
        line = max(decimal_marks.values())
        raise InputError(f"{row_name} {line}: numbers have both decimal points and commas; use one")
