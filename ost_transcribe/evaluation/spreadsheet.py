"""A table of files as CSV, in which a spreadsheet takes every name for text."""

import csv
import io
import re
from collections.abc import Mapping
from pathlib import Path

from ost_transcribe.errors import printable
from ost_transcribe.system.output import check_suffix, check_writable, write_atomically

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NOT_TEXT = re.compile(
    rf"\s*([-=+@'#].*|true|false|(?=.*\d)([\d\W]|(?<=\d)[et](?=[-+\d])|[ap]m\b|{_MONTH})+)",
    re.IGNORECASE,
)


def save_csv(path: Path, rows: Mapping[str, Mapping[str, float]], *, force: bool) -> None:
    """Write a row for each file. A figure that a file lacks is left empty."""
    check_suffix(path, (".csv",))
    check_writable(path, force=force)
    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    text = io.StringIO()
    text.write(",".join(["file", *columns]) + "\n")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for name, row in rows.items():
        writer.writerow([_as_text(name), *(row.get(column) for column in columns)])
    encoding = "ascii" if text.getvalue().isascii() else "utf-8-sig"  # Excel needs the mark
    write_atomically(path, text.getvalue().encode(encoding), force=force)


def _as_text(name: str) -> str:
    """Return a name that would be a formula, a number or a date with an apostrophe before it."""
    name = printable(name)
    return f"'{name}" if _NOT_TEXT.fullmatch(name) else name
