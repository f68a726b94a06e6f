"""MusicNet's tables, whose times are counted in samples and whose programs count from 1."""

import re
from dataclasses import replace

from ost_transcribe.formats.cells import Row, cell_at
from ost_transcribe.formats.columns import Column, letters

_NAMES = {"starttime", "endtime", "instrument", "note"}
_RATE_HZ = 44_100
_WHOLE_OR_GROUPED = re.compile(r"\d+([.,]0)?|[1-9]\d{0,2}([.,\s]\d{3})+")
_THOUSANDTHS = re.compile(r"\d+[.,]\d{3}")


def adapted(columns: list[Column], rows: list[Row]) -> list[Column]:
    """Return the columns as MusicNet means them, if this is its table. Programs lose their 1.

    The same header over fractions is a table that someone has converted to seconds.
    """
    named = {letters(column.name): column for column in columns}
    if not named.keys() >= _NAMES or "program" in named:
        return columns
    changed = {}
    instrument, spans = named["instrument"], (named["starttime"], named["endtime"])
    if all(re.fullmatch(r"\d{1,3}", str(cell_at(cells, instrument.index))) for _, cells in rows):
        changed[instrument] = replace(instrument, role="program")
        for _, cells in rows:
            cells[instrument.index] = int(cells[instrument.index]) - 1
    times = [str(cell_at(cells, span.index)) for _, cells in rows for span in spans]
    if all(map(_WHOLE_OR_GROUPED.fullmatch, times)) and not all(map(_THOUSANDTHS.fullmatch, times)):
        changed |= {span: replace(span, scale=1 / _RATE_HZ) for span in spans}
    return [changed.get(column, column) for column in columns]
