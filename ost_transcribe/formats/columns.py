"""What the columns of a note table mean, from the names that people and data sets give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ost_transcribe.errors import InputError

TIME_ROLES = ("onset", "offset", "duration", "release")
# Names with everything but letters taken out. Where a table has two for one role, the earlier wins.
_NAMES = {
    "onset": "onset onsettime noteonset start starttime notestart noteon begin begintime time",
    "offset": "offset offsettime noteoffset end endtime noteend noteoff stop stoptime",
    "duration": "duration dur noteduration length",
    "release": "release",
    "pitch": "midipitch pitchmidi midinote notemidi midinotenumber midinumber midi pitch "
    "pitchnumber notename pitchname",
    "hz": "hz pitchhz notehz frequency frequencyhz freq freqhz fzero fzerohz fhz",
    "velocity": "velocity vel",
    "instrument": "instrument instrumentname",
    "program": "program",
    "is_drum": "isdrum",
    "confidence": "confidence",
    "string": "string",
    "fret": "fret",
}
# These also name row numbers, remarks, tonalities and fingers.
_DOUBTFUL_NAMES = {"pitch": "note notenumber noteno notenum key keynumber", "hz": "f"}
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("", "s", "sec", "secs", "seconds", "inseconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds", "inms", "inmilliseconds"), 1e-3),
}
_MEANINGS = {
    name + unit: (role, scale, doubtful)
    for doubtful, table in ((False, _NAMES), (True, _DOUBTFUL_NAMES))
    for role, names in table.items()
    for name in names.split()
    for unit, scale in (_SECONDS_PER_UNIT.items() if role in TIME_ROLES else [("", 1.0)])
}
_RANKS = {name: rank for rank, name in enumerate(_MEANINGS)}
_NEEDED = ({"onset"}, {"offset", "duration"}, {"pitch", "hz"})


@dataclass(frozen=True)
class Column:
    index: int
    name: str
    role: str
    scale: float = 1.0
    """From its unit to seconds."""
    is_doubtful: bool = False


def letters(name: str) -> str:
    """Return a name as it is looked up: `Note #` is `notenumber`."""
    spelt = re.sub(r"(?<=[a-z])[ _]?#", "number", name.lower()).replace("f0", "fzero")
    return re.sub("[^a-z]", "", spelt)


def is_known(name: str) -> bool:
    return letters(name) in _MEANINGS


def seconds_per_unit(name: str, stem: str) -> float | None:
    """Return the scale of a name that is `stem` and any unit of time, or None for another name."""
    key = letters(name)
    return _SECONDS_PER_UNIT.get(key.removeprefix(stem)) if key.startswith(stem) else None


def columns_named(names: Sequence[str]) -> list[Column] | None:
    """Return the columns that mean something, the best first, or None if they are not of notes."""
    known = [(letters(name), index) for index, name in enumerate(names) if is_known(name)]
    known.sort(key=lambda entry: _RANKS[entry[0]])
    columns = [Column(index, names[index].strip(), *_MEANINGS[key]) for key, index in known]
    roles = {column.role for column in columns}
    return columns if all(roles & needed for needed in _NEEDED) else None


def parse_columns(text: str) -> list[Column]:
    """Return the columns that the user listed. `_` or any unknown name skips one."""
    columns = columns_named(str(text).split(","))
    if columns is None:
        raise InputError(
            f"columns must name onset, offset or duration, and pitch or hz, not {text!r}"
        )
    return columns
