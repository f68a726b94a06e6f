"""Every option's default and its validation, once, for the command line and Python alike."""

from __future__ import annotations

import math
import os
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ost_transcribe.errors import InputError
from ost_transcribe.music.fretboard import parse_open_strings
from ost_transcribe.music.grid import Metre, parse_quantize
from ost_transcribe.music.instruments import instruments_named
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import LONGEST_RECORDING_S
from ost_transcribe.music.pitch import parse_pitch

if TYPE_CHECKING:
    from ost_transcribe.methods.dictionary import Dictionary

OST_METHODS = ("ost", "ost-e", "ost-g", "ost-eg")
METHODS = ("learned", *OST_METHODS)
DEFAULT_SENSITIVITY = 0.5
TEMPO_FACTORS = {"half": 0.5, "double": 2.0}
SCORE_SUFFIXES = (".musicxml", ".mxl", ".pdf")
_WHOLE_NUMBERS = ("program", "transpose", "capo", "audio_track", "iterations")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to transcribe. The names are the command line's; docs/commands.md explains them.

    Times are in seconds, `tuning` is in Hz and the OST weights are in Hz². None leaves the
    choice to the dictionary or the method.
    """

    method: str = "learned"
    dictionary: str | Path | Dictionary = "general"
    model: str | Path | None = None
    start: float = 0.0
    end: float | None = None
    min_pitch: int | str | None = None
    max_pitch: int | str | None = None
    sensitivity: float | None = None
    min_duration: float = 0.04
    program: int | None = None
    tuning: str | float = "auto"
    mono: bool = False
    bends: bool = False
    audio_track: int | None = None
    columns: str | None = None

    instrument: str | Sequence[str] = ()
    only: str | Sequence[str] = ()
    one_track: bool = False
    ringing: bool = False
    transpose: int = 0
    snap: bool = False

    chords: bool = False
    tab: bool = False
    open_strings: str | None = None
    capo: int = 0
    lead_sheet: bool = False

    tempo: str | float | None = None
    tempo_near: float | None = None
    metre: str | None = None
    key: str | None = None
    first_beat: float | None = None
    quantize: int | str | None = None
    needs_bars: bool = False
    """Whether to guess bars even where there is no steady pulse, as a score has to."""

    harmonic_penalty: float | None = None
    smoothing: float | None = None
    group_penalty: float | None = None
    noise_cost: float | None = None
    iterations: int | None = None

    def __new__(cls, **options: Any) -> Settings:
        refuse_unknown_options(options.keys() - {field.name for field in fields(cls)})
        return super().__new__(cls)

    def __post_init__(self) -> None:
        self._check_kinds()
        if self.method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {self.method!r}")
        check_range("start", self.start, 0, LONGEST_RECORDING_S)
        check_range("end", self.end, 0, math.inf)
        if self.end is not None and self.end <= self.start:
            raise InputError(f"end ({self.end:g} s) must come after start ({self.start:g} s)")
        check_range("sensitivity", self.sensitivity, 0, 1)
        check_range("min-duration", self.min_duration, 0, 60)
        check_range("program", self.program, 0, 127, whole=True)
        check_range("tuning", self.fixed_a4_hz, 220, 880)
        lowest, highest = self.pitch_limits
        if lowest and highest and lowest > highest:
            raise InputError(f"min-pitch {self.min_pitch} lies above max-pitch {self.max_pitch}")
        check_range("transpose", self.transpose, -48, 48, whole=True)
        check_range("capo", self.capo, 0, 12, whole=True)
        check_range("audio-track", self.audio_track, 1, 1000, whole=True)
        if self.open_strings is not None:
            parse_open_strings(self.open_strings)
        self._check_parts()
        self._check_method_options()
        self._check_timing_options()
        for name in _WHOLE_NUMBERS:
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, int(value))

    @property
    def fixed_a4_hz(self) -> float | None:
        """The tuning that the user gave, or None to estimate it."""
        return _number_unless_auto("tuning", self.tuning, "A4 in Hz")

    @property
    def fixed_bpm(self) -> float | None:
        if str(self.tempo).lower() in TEMPO_FACTORS:
            return None
        return _number_unless_auto("tempo", self.tempo, "half, double or beats a minute")

    @property
    def tempo_factor(self) -> float:
        """What `tempo="half"` or `"double"` does to the beat that is found."""
        return TEMPO_FACTORS.get(str(self.tempo).lower(), 1.0)

    @property
    def given_metre(self) -> Metre | None:
        return Metre.parse(self.metre) if self.metre else None

    @property
    def wants_grid(self) -> bool:
        """Whether an option needs beats. All but `tempo` itself then imply `tempo="auto"`."""
        hints = (self.tempo, self.tempo_near, self.metre, self.first_beat, self.quantize)
        return self.needs_bars or self.wants_chords or any(hint is not None for hint in hints)

    @property
    def wants_chords(self) -> bool:
        return self.chords or self.lead_sheet

    @property
    def wants_tablature(self) -> bool:
        return self.tab or bool(self.open_strings or self.capo)

    @property
    def pitch_limits(self) -> tuple[int | None, int | None]:
        return (
            None if self.min_pitch is None else parse_pitch(self.min_pitch),
            None if self.max_pitch is None else parse_pitch(self.max_pitch),
        )

    @property
    def ost_weights(self) -> dict[str, float]:
        """The weights that the user gave, by name."""
        names = ("harmonic_penalty", "smoothing", "group_penalty", "noise_cost", "iterations")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def _check_kinds(self) -> None:
        """Refuse values of the wrong type, and take None for the default."""
        for field in fields(self):
            name, value = field.name.replace("_", "-"), getattr(self, field.name)
            if value is None:
                object.__setattr__(self, field.name, field.default)
            elif field.type == "bool":
                if not isinstance(value, Hashable) or value not in (False, True):
                    raise InputError(f"{name} must be True or False, not {value!r}")
                object.__setattr__(self, field.name, bool(value))
            elif field.type in ("str", "str | None") and not isinstance(value, str):
                raise InputError(f"{name} must be text, not {value!r}")
        if not isinstance(self.model, str | os.PathLike | None):
            raise InputError(f"model must be a file's name, not {self.model!r}")
        is_loaded = hasattr(self.dictionary, "partial_weights")
        if not is_loaded and not isinstance(self.dictionary, str | os.PathLike):
            raise InputError(f"dictionary must be a name or a file, not {self.dictionary!r}")

    def _check_parts(self) -> None:
        for option in ("instrument", "only"):
            given = getattr(self, option)
            listed = (
                given if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
            )
            object.__setattr__(self, option, tuple(each.name for each in instruments_named(listed)))
        if self.instrument and (absent := set(self.only) - set(self.instrument)):
            raise InputError(f"only asks for {min(absent)}, but instrument says that none plays")

    def _check_timing_options(self) -> None:
        check_range("tempo", self.fixed_bpm, 20, 400)
        check_range("tempo-near", self.tempo_near, 20, 400)
        if self.tempo_near is not None and (self.fixed_bpm or self.tempo_factor != 1):
            raise InputError(f"give either tempo-near or tempo {self.tempo}, not both")
        check_range("first-beat", self.first_beat, 0, LONGEST_RECORDING_S)
        for value, parse in (
            (self.metre, Metre.parse),
            (self.key, Key.parse),
            (self.quantize, parse_quantize),
        ):
            if value is not None:
                parse(str(value))

    def _check_method_options(self) -> None:
        check_range("harmonic-penalty", self.harmonic_penalty, 0, 1e6)
        check_range("smoothing", self.smoothing, 1e-3, 1e6)
        check_range("group-penalty", self.group_penalty, 0, 1e6)
        check_range("noise-cost", self.noise_cost, 1e-3, 1e9)
        check_range("iterations", self.iterations, 0, 100, whole=True)
        if self.method == "learned" and self.ost_weights:
            name = next(iter(self.ost_weights)).replace("_", "-")
            raise InputError(f"{name} is a weight of {', '.join(OST_METHODS)}: choose that method")
        if self.method != "learned" and self.model is not None:
            raise InputError(f"a model is for the learned method, not for {self.method}")


def refuse_unknown_options(names: Iterable[str]) -> None:
    for name in names:
        raise InputError(f"there is no option {name!r}")


def with_implied_options(options: dict[str, Any], suffixes: Iterable[str]) -> dict[str, Any]:
    """Return the options with those that these outputs need, so that all of them agree."""
    wanted = {suffix.lower() for suffix in suffixes}
    implied = {
        "needs_bars": not wanted.isdisjoint((*SCORE_SUFFIXES, ".tab")),
        "chords": ".lab" in wanted,
        "tab": ".tab" in wanted,
    }
    return options | {name: True for name, needed in implied.items() if needed}


def _number_unless_auto(name: str, value: str | float | None, meaning: str) -> float | None:
    if value is None or str(value).lower() == "auto":
        return None
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be auto or {meaning}, not {value!r}") from None


def check_range(name: str, value: object, low: float, high: float, *, whole: bool = False) -> None:
    """Refuse a value outside `low` to `high`. None, which means "not given", passes."""
    if value is None:
        return
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not low <= cast(float, value) <= high
        or (whole and value % 1)
    ):
        kind = "a whole number" if whole else "a number"
        shown = value if isinstance(value, Real) else repr(value)
        raise InputError(f"{name} must be {kind} from {low:g} to {high:g}, not {shown}")
