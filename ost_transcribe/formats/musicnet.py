"""MusicNet's tables, whose times are counted in samples."""

import re

from ost_transcribe.formats.columns import Columns, letters

_NAMES = {"starttime", "endtime", "instrument", "note"}
_RATE_HZ = 44_100
_WHOLE = re.compile(r"\d+([.,]0)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s]\d{3})+")
_THOUSANDTHS = re.compile(r"\d+[.,]\d{3}")


def in_seconds(header: list[str], columns: Columns, rows: list[list[str]]) -> Columns:
    """Return the columns, scaled if this is MusicNet's table. Its rows lose any grouping marks.

    The same header over fractions is a table that someone has converted to seconds.
    """
    if not {letters(name) for name in header} >= _NAMES:
        return columns
    places = [columns.places[role][0] for role in ("onset", "offset")]
    cells = [(row, index) for row in rows for index in places if index < len(row)]
    times = [row[index].strip() for row, index in cells]
    if all(map(_THOUSANDTHS.fullmatch, times)):
        return columns
    if not all(_WHOLE.fullmatch(time) or _GROUPED.fullmatch(time) for time in times):
        return columns
    for (row, index), time in zip(cells, times, strict=True):
        row[index] = re.sub(r"\D", "", time) if _GROUPED.fullmatch(time) else time.split(",")[0]
    return columns.in_samples(_RATE_HZ)
