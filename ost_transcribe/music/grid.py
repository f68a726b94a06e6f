"""Metres, and the grid of beats and bars that lies over a piece."""

import re
from dataclasses import dataclass, field

from ost_transcribe.errors import InputError


@dataclass(frozen=True)
class Metre:
    numerator: int
    denominator: int

    @classmethod
    def parse(cls, text: str) -> "Metre":
        match = re.fullmatch(r"(\d{1,2})\s*/\s*(2|4|8|16)", str(text).strip())
        if match is None or not 2 <= int(match[1]) <= 24:
            raise InputError(f"metre must look like 3/4, 2/2 or 6/8, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.numerator}/{self.denominator}"

    @property
    def units_per_beat(self) -> int:
        """3 in a compound metre such as 6/8, whose beat is dotted, and otherwise 1."""
        return 3 if self.numerator > 3 and self.numerator % 3 == 0 else 1

    @property
    def beats(self) -> int:
        return self.numerator // self.units_per_beat

    @property
    def quarters_per_beat(self) -> float:
        return self.units_per_beat * 4 / self.denominator

    def with_beats(self, beats: int) -> "Metre":
        """Return the signature of a bar that has this many of the same beats."""
        return Metre(beats * self.units_per_beat, self.denominator)


@dataclass(frozen=True)
class Hints:
    """What the user knows about the bars."""

    fixed_bpm: float | None = None
    near_bpm: float | None = None
    tempo_factor: float = 1.0
    metre: Metre | None = None
    downbeat_s: float | None = None


@dataclass(frozen=True)
class Grid:
    """Beats from time zero to past the last note. Those before the music fill the lead-in."""

    beats_s: tuple[float, ...]
    downbeats: tuple[int, ...]
    """The beats that start a bar. The first is 0, and the last closes the final bar."""
    metre: Metre
    bpm: float
    """The music's usual tempo."""
    hints: Hints | None = field(default=None, repr=False, compare=False)
    """What it was found with. None for a file's own bars."""


def parse_quantize(text: int | str) -> float:
    """Return the step in quarter notes: `16` is sixteenths and `8t` eighth-note triplets."""
    match = re.fullmatch(r"(?:1/)?(1|2|4|8|16|32|64)(t?)", str(text).strip().lower())
    if match is None:
        raise InputError(f"quantize must be a note value such as 8, 16 or 8t, not {text!r}")
    return 4 / int(match[1]) * (2 / 3 if match[2] else 1)
