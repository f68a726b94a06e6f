"""A text file as rows of cells, in the dialects of data sets and spreadsheets."""

import csv
import re
from collections.abc import Callable
from dataclasses import dataclass

from ost_transcribe.errors import InputError
from ost_transcribe.formats.cells import Cell, Row
from ost_transcribe.music.notes import MOST_NOTES

_COMMENT = re.compile(
    r'[" ]*(%|//|#(?!N/A|[A-Z/0]+[!?]|#{3,}[,;\t]))'  # and not a spreadsheet's #VALUE!
)
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:]*(e[-+]?\d+)?", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'(?<![^,;|\t\r\n])"(?:[^"]++|"")*+"(?![^,;|\t\r\n])')
_UNIT = re.compile(r"\s+(?=[(\[])")
_MOST_TITLE_LINES = 200
_LONGEST_HEADER = 10_000

_Line = tuple[int, str]


@dataclass(frozen=True)
class Table:
    names: list[str]
    """The header, or nothing where none is understood."""
    rows: list[Row]


def parse_table(
    text: str,
    is_header: Callable[[list[str]], bool],
    *,
    width: int = 0,
    numbers_in_a_row: int = 2,
) -> Table:
    """Return the table below any title. `width` counts the columns, where the user listed them."""
    if text.count("\n") + text.count("\r") > 4 * MOST_NOTES:
        raise InputError(f"more than the limit of {MOST_NOTES:,} rows")
    if '"' in text:
        text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].splitlines()), text)
    numbered = enumerate(re.split("\r\n|\r|\n", text), 1)
    lines = [(number, line) for number, line in numbered if line.strip('\t ,;|"\xa0\x1a')]
    header, body = _split_header(lines, is_header, numbers_in_a_row)
    body = [(number, line) for number, line in body if not _COMMENT.match(line)]
    separator = _separator(body[0][1]) if body else ","
    names = _names(header) if header else []
    repeated = [name.lower() for name in names]
    split = ((number, _split(line, separator)) for number, line in body)
    rows: list[Row] = [
        (number, list[Cell](cells))
        for number, cells in split
        if [cell.strip().lower() for cell in cells] != repeated
    ]
    if separator == "\t":
        names, rows = _without_alignment(names, rows, width)
    if header and rows and not width:
        names = _lined_up(header, names, rows, is_header)
    return Table(names, rows)


def check_widths(table: Table) -> None:
    """Refuse rows that are wider than the header, as unquoted decimal commas make them."""
    width = len(table.names)
    for number, cells in table.rows if width else ():
        if any(str(cell).strip() for cell in cells[width:]):
            raise InputError(f"line {number}: {len(cells)} values under {width} column names")


def _split_header(
    lines: list[_Line], is_header: Callable[[list[str]], bool], numbers_in_a_row: int
) -> tuple[str, list[_Line]]:
    """Return the header's line, if there is one, and the lines of data."""
    found = first_data = None
    for index, (_, line) in enumerate(lines[:_MOST_TITLE_LINES]):
        names = _names(line[:_LONGEST_HEADER])
        if is_header(names):
            found = index  # unless it proves to be a title, above the real one
        elif not _COMMENT.match(line) and _count_numbers(names) >= numbers_in_a_row:
            if found is not None:
                break
            first_data = index if first_data is None else first_data
    if found is None:
        return "", [] if first_data is None else lines[first_data:]
    return lines[found][1], lines[found + 1 :]


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _names(line: str) -> list[str]:
    # The header has its own separator: Onsets and Frames has commas there and tabs below.
    separator = _separator(line)
    line = _UNIT.sub("", " ".join(line.split())) if separator == " " else line
    return [name.strip() for name in _split(line, separator)]


def _separator(line: str) -> str:
    unquoted = re.sub('"[^"]*"', "", line).strip(" ")
    # The commonest wins, and a comma only if it is more common than decimal commas could be.
    other = max("\t;|", key=unquoted.count)
    if unquoted.count(other) >= 2:
        return other
    if ";" in unquoted and all(re.fullmatch(r"[^,]*|\d+,\d+", c) for c in unquoted.split(";")):
        return ";"
    return "," if "," in unquoted and not re.match(r"[\d.,]*\d\s+\d", unquoted) else " "


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _without_alignment(
    names: list[str], rows: list[Row], width: int
) -> tuple[list[str], list[Row]]:
    """Return runs of tabs as single ones, if every row is then whole: they only aligned it."""
    packed_names = [name for index, name in enumerate(names) if name or not index]
    packed = [(number, [cell for cell in cells if str(cell).strip()]) for number, cells in rows]
    widths = {len(cells) for _, cells in packed}
    if width:
        is_whole = len(widths) == 1 and min(widths) >= width
    else:
        is_whole = widths == {len(packed_names)} if names else len(widths) == 1
    return (packed_names, packed) if is_whole else (names, rows)


def _lined_up(
    header: str, names: list[str], rows: list[Row], is_header: Callable[[list[str]], bool]
) -> list[str]:
    """Return the names that stand over the cells, without a comment's mark and opening words."""
    width = max(len(cells) for _, cells in rows)
    if _COMMENT.match(header):
        if len(names) > width and is_header(names[-width:]):
            names = names[-width:]
        elif not names[0].strip("#%/") and not all(str(r[0]).strip().isdecimal() for _, r in rows):
            names = names[1:]  # the mark does not head a column of row numbers
    if _separator(header) == " " and len(names) > width and not is_header(names[:3]):
        raise InputError(
            f"the header has {len(names)} words over {width} columns; name them with --columns"
        )
    return names
