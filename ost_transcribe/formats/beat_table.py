"""Annotated beats: a time on each row and, where bars are known, the beat's place in its bar."""

from dataclasses import dataclass
from pathlib import Path

from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.cells import cell_at, number, time_of
from ost_transcribe.formats.columns import letters, seconds_per_unit
from ost_transcribe.formats.dialect import check_widths, parse_table
from ost_transcribe.formats.text import read_text

_TIME_NAMES = ("time", "onset", "start", "beattime", "timestamp", "seconds")
_PLACE_NAMES = ("beat", "position", "beatposition", "beatinbar", "beatnumber", "downbeat", "label")


@dataclass(frozen=True)
class Beats:
    beats_s: tuple[float, ...] = ()
    downbeats_s: tuple[float, ...] = ()


def read_beats(path: Path) -> Beats:
    with blame(path):
        table = parse_table(read_text(path), _is_header, numbers_in_a_row=1)
        check_widths(table)
        time, scale = _time_column(table.names) or (0, 1.0)
        names = [letters(name) for name in table.names]
        place = next((names.index(n) for n in _PLACE_NAMES if n in names), None) if names else 1
        beats = {}
        for line, cells in table.rows:
            time_s = time_of(cells, time, line, scale)
            if time_s in beats:
                raise InputError(f"line {line}: a second beat at {time_s:g} s")
            beats[time_s] = place is not None and _is_first(str(cell_at(cells, place)))
        if not beats:
            raise InputError("holds no beats")
    times_s = sorted(beats)
    return Beats(tuple(times_s), tuple(time_s for time_s in times_s if beats[time_s]))


def _is_header(names: list[str]) -> bool:
    return _time_column(names) is not None


def _time_column(names: list[str]) -> tuple[int, float] | None:
    scales = ((i, seconds_per_unit(name, t)) for t in _TIME_NAMES for i, name in enumerate(names))
    return next(((index, scale) for index, scale in scales if scale), None)


def _is_first(place: str) -> bool:
    try:
        return number(place, "beat") == 1
    except InputError:
        return place.lower().split(",")[0] in ("db", "downbeat", "true")
