"""What the columns of a note table mean, from the names that people and data sets give them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import DEFAULT_VELOCITY, Note, checked_note
from ost_transcribe.music.pitch import A4_PITCH, STANDARD_A4_HZ, pitch_from_name

# Names with everything but letters taken out. Where a table has two for one role, the earlier wins.
_NAMES = {
    "onset": "onset onsettime noteonset start starttime notestart noteon begin begintime time",
    "offset": "offset offsettime noteoffset end endtime noteend noteoff stop stoptime",
    "duration": "duration dur noteduration length",
    "pitch": "midipitch pitchmidi midinote midinumber notenumber midi pitch note notename key",
    "hz": "hz pitchhz frequency frequencyhz freq freqhz f fhz",
    "velocity": "velocity vel",
}
_SECONDS_PER_UNIT = {
    **dict.fromkeys(("", "s", "sec", "secs", "seconds", "inseconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3),
}
_TIME_ROLES = ("onset", "offset", "duration")
_MEANINGS = {
    name + unit: (role, rank, scale)
    for role, names in _NAMES.items()
    for rank, name in enumerate(names.split())
    for unit, scale in (_SECONDS_PER_UNIT.items() if role in _TIME_ROLES else [("", 1.0)])
}
_CLOCK_TIME = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d(?:\.\d*)?)")


def letters(name: str) -> str:
    return re.sub("[^a-z]", "", name.lower())


@dataclass(frozen=True)
class Columns:
    places: dict[str, tuple[int, float]]
    """For each role, its column and the factor to seconds."""

    @staticmethod
    @lru_cache(maxsize=64)
    def from_names(names: tuple[str, ...]) -> "Columns | None":
        """Return the meaning of a header, or None if it does not describe notes."""
        meanings = (_MEANINGS.get(letters(name)) for name in names)
        known = sorted((*meaning, index) for index, meaning in enumerate(meanings) if meaning)
        places: dict[str, tuple[int, float]] = {}
        for role, _, scale, index in known:
            places.setdefault(role, (index, scale))
        if not all(
            places.keys() & roles for roles in ({"onset"}, {"offset", "duration"}, {"pitch", "hz"})
        ):
            return None
        if len(set(known)) > len({entry[:3] for entry in known}):
            raise InputError("two columns have the same name")
        return Columns(places)

    @staticmethod
    def parse(text: str) -> "Columns":
        """Return the columns that the user listed. `_` or any unknown name skips one."""
        columns = Columns.from_names(tuple(text.split(",")))
        if columns is None:
            raise InputError(
                f"columns must name onset, offset or duration, and pitch or hz, not {text!r}"
            )
        return columns

    def in_samples(self, rate_hz: int) -> "Columns":
        times = {
            role: (self.places[role][0], 1 / rate_hz) for role in _TIME_ROLES if role in self.places
        }
        return Columns(self.places | times)

    def note(self, cells: Sequence[str]) -> Note:
        onset_s = self._number(cells, "onset")
        if "offset" in self.places:
            offset_s = self._number(cells, "offset")
        else:
            offset_s = onset_s + self._number(cells, "duration")
        return checked_note(onset_s, offset_s, self._pitch(cells), self._velocity(cells))

    def _pitch(self, cells: Sequence[str]) -> float:
        if "pitch" in self.places:
            return self._number(cells, "pitch")
        hz = self._number(cells, "hz")
        if not 8.2 <= hz <= 12_500:
            raise InputError(f"{hz:g} Hz is not the frequency of a note")
        return A4_PITCH + 12 * math.log2(hz / STANDARD_A4_HZ)

    def _velocity(self, cells: Sequence[str]) -> float:
        """Return the velocity, which is not scored, and so may be missing or odd."""
        try:
            velocity = self._number(cells, "velocity") if "velocity" in self.places else -1
        except InputError:
            return DEFAULT_VELOCITY
        if 0 < velocity < 1:
            return 127 * velocity
        return velocity if 1 <= velocity <= 127 else DEFAULT_VELOCITY

    def _number(self, cells: Sequence[str], role: str) -> float:
        index, scale = self.places[role]
        cell = cells[index].strip() if index < len(cells) else ""
        try:
            return float(cell.replace(",", ".")) * scale
        except ValueError:
            if role == "pitch" and (pitch := pitch_from_name(cell)) is not None:
                return pitch
            if role in _TIME_ROLES and (clock := _CLOCK_TIME.fullmatch(cell.replace(",", "."))):
                hours, minutes, seconds = (float(part or 0) for part in clock.groups())
                return 3600 * hours + 60 * minutes + seconds
            problem = f"{cell[:30]!r} is not a number" if cell else "is missing"
            raise InputError(f"the {role} {problem}") from None
