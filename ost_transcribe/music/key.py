"""Keys, as places on the line of fifths, where C is 0, G is 1 and F is -1."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from ost_transcribe.errors import InputError

_LETTERS_BY_FIFTHS = "FCGDAEB"
_KEY = re.compile(r"([a-g])[ -]?(#|♯|sharp|b|♭|flat)?[ :-]*(m|min|minor|maj|major)?", re.IGNORECASE)


@dataclass(frozen=True)
class Key:
    sharps: int
    """In the key signature. Flats count as negative."""
    minor: bool

    @classmethod
    def parse(cls, text: str) -> "Key":
        """Return the key that `F#`, `Bb major` or `Dm` names."""
        match = _KEY.fullmatch(str(text).strip())
        if match:
            letter, accidental, mode = match[1].upper(), (match[2] or "").lower(), match[3] or ""
            shift = 0 if not accidental else -7 if accidental in ("b", "♭", "flat") else 7
            minor = mode == "m" or mode.lower().startswith("min")
            sharps = _LETTERS_BY_FIFTHS.index(letter) - 1 + shift - 3 * minor
            # D sharp major has no signature of its own, and is written as E flat.
            return cls(sharps if abs(sharps) <= 7 else (sharps + 5) % 12 - 5, minor)
        raise InputError(f"key must look like C, F#m, Bb or 'D minor', not {text!r}")

    def __str__(self) -> str:
        return f"{self.tonic} {'minor' if self.minor else 'major'}"

    @property
    def tonic(self) -> str:
        letter, alteration = spell_fifths(self.sharps + 3 * self.minor)
        return letter + {-1: "b", 0: "", 1: "#"}[alteration]

    @property
    def pitch_classes(self) -> frozenset[int]:
        """Those of the signature and, in a minor key, the leading note."""
        degrees = (*range(-1, 6), *(8,) * self.minor)
        return frozenset(7 * (self.sharps + degree) % 12 for degree in degrees)

    @property
    def simplest(self) -> "Key":
        """The same key with its shorter signature: F sharp major, but E flat minor."""
        flattest = -5 - self.minor
        return Key(flattest + (self.sharps - flattest) % 12, self.minor)

    def transposed(self, semitones: int) -> "Key":
        return Key(self.sharps + 7 * semitones, self.minor).simplest if semitones % 12 else self

    def spell(self, pitch: int) -> tuple[str, int, int]:
        """Return the letter, the sharps (or negative flats) and the octave of a MIDI pitch."""
        flattest = self.sharps - 3 + self.minor  # C major takes E flat to G sharp
        letter, alteration = spell_fifths(flattest + (7 * pitch - flattest) % 12)
        return letter, alteration, (pitch - alteration) // 12 - 1

    def alteration(self, letter: str) -> int:
        """Return what the key signature does to a letter."""
        return -((_LETTERS_BY_FIFTHS.index(letter) - self.sharps) // 7)


def key_at(keys: Sequence[tuple[float, Key]], time_s: float) -> Key:
    """Return the key that holds at a time, given each key after the time from which it holds."""
    return keys[max(bisect_right(keys, time_s, key=lambda change: change[0]) - 1, 0)][1]


def spell_fifths(fifths: int) -> tuple[str, int]:
    """Return the letter and the sharps (or negative flats) of a place on the line of fifths."""
    alteration, index = divmod(fifths + 1, 7)
    return _LETTERS_BY_FIFTHS[index], alteration
