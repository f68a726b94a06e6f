"""Notes as a table of text, in the dialects of data sets and spreadsheets."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from ost_transcribe.errors import InputError
from ost_transcribe.formats import musicnet
from ost_transcribe.formats.columns import Columns
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.text import read_start, read_text
from ost_transcribe.music.notes import MOST_NOTES, Note
from ost_transcribe.music.piece import Piece

_HEADER = "onset,offset,pitch,velocity"
# A comment would break other programs' readers, so the mark of this tool's own tables is in how
# they spell times: four decimals in the onset, and five, the last a zero, in the offset.
_OWN_ROW = re.compile(rb"\d+\.\d{4},\d+\.\d{4}0,\d+,\d+")
_COMMENT = re.compile(r'[" ]*#(?!N/A|[A-Z/0]+[!?]|#{3,}[,;\t])')  # and not a spreadsheet's #VALUE!
_MOST_TITLE_LINES = 200
_LONGEST_HEADER = 10_000
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,:]*(e[-+]?\d+)?", re.IGNORECASE)

_Line = tuple[int, str]


def encode(piece: Piece) -> bytes:
    rows = (
        f"{n.onset_s:.4f},{n.offset_s:.4f}0,{round(n.pitch)},{n.velocity}\n" for n in piece.notes
    )
    return f"{_HEADER}\n{''.join(rows)}".encode()


def is_own_output(path: Path) -> bool:
    header, *rows = read_start(path).splitlines()[:20] or [b""]
    return header == _HEADER.encode() and all(_OWN_ROW.fullmatch(row) for row in rows)


def read(path: Path, scoring: Scoring) -> list[Note]:
    text = read_text(path)
    if text.count("\n") > 2 * MOST_NOTES:
        raise InputError(f"more than the limit of {MOST_NOTES:,} notes")
    numbered = enumerate(re.split("\r\n|\r|\n", text), 1)
    lines = [(number, line) for number, line in numbered if line.strip('\t ,;|"\xa0\x1a')]
    header, columns, body = _find_header(lines)
    body = [(number, line) for number, line in body if not _COMMENT.match(line)]
    if columns is None:
        columns, body = _headerless(body, scoring.columns)
    rows = [(number, cells) for number, cells in _split_rows(body) if _names(cells) != header]
    _check_widths(rows, header)
    columns = musicnet.in_seconds(header, columns, [cells for _, cells in rows])
    _check_decimal_marks(rows, columns)
    notes = []
    for number, cells in rows:
        try:
            notes.append(columns.note(cells))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return notes


def _find_header(lines: list[_Line]) -> tuple[list[str], Columns | None, list[_Line]]:
    """Return the header's names, their meaning and the lines below it."""
    for index, (_, line) in enumerate(lines[:_MOST_TITLE_LINES]):
        # The header has its own separator: Onsets and Frames has commas there and tabs below.
        names = _names(_split(line[:_LONGEST_HEADER], _separator(line[:_LONGEST_HEADER])))
        if columns := Columns.from_names(tuple(names)):
            return names, columns, lines[index + 1 :]
    return [], None, lines


def _headerless(lines: list[_Line], given: str | None) -> tuple[Columns, list[_Line]]:
    """Return the columns that the user gave, and the lines below any title."""
    first = next(
        (i for i, (_, line) in enumerate(lines[:_MOST_TITLE_LINES]) if _is_data(line)), None
    )
    if first is None:
        raise InputError("not a table of notes: no line names an onset, an offset and a pitch")
    if given is None:
        problem = "no header that names onset, offset and pitch" if first else "no header"
        raise InputError(
            f"the table has {problem}, so its columns are ambiguous; "
            "name them, as in --columns onset,hz,duration or --columns onset,offset,pitch"
        )
    return Columns.parse(given), lines[first:]


def _is_data(line: str) -> bool:
    return (
        sum(bool(_NUMBER.fullmatch(cell.strip())) for cell in _split(line, _separator(line))) >= 2
    )


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _separator(line: str) -> str:
    unquoted = re.sub('"[^"]*"', "", line).strip(" ")
    # The commonest wins, and a comma only if it is more common than decimal commas could be.
    other = max("\t;|", key=unquoted.count)
    if unquoted.count(other) >= 2:
        return other
    return "," if "," in unquoted and not re.match(r"[\d.,]*\d +\d", unquoted) else " "


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return line.split(separator)
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _split_rows(lines: list[_Line]) -> Iterator[tuple[int, list[str]]]:
    separator = _separator(lines[0][1]) if lines else ","
    return ((number, _split(line, separator)) for number, line in lines)


def _check_widths(rows: list[tuple[int, list[str]]], header: list[str]) -> None:
    """Refuse rows that are wider than the header, as unquoted decimal commas make them."""
    if not header or "pitch_bend" in header:  # Basic Pitch appends any number of bends
        return
    for number, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"line {number}: {len(cells)} values under {len(header)} column names")


def _check_decimal_marks(rows: list[tuple[int, list[str]]], columns: Columns) -> None:
    """Refuse a mix of points and commas, where one of them must be grouping thousands."""
    places = [index for role, (index, _) in columns.places.items() if role != "velocity"]
    first_seen: dict[str, int] = {}
    for number, cells in rows:
        numbers = "".join(cells[index] for index in places if index < len(cells))
        for mark in ".,":
            if mark in numbers:
                first_seen.setdefault(mark, number)
        if len(first_seen) == 2:
            raise InputError(f"line {number}: numbers have both decimal points and commas; use one")
