"""Chords, named as Harte et al. (2005) do."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from ost_transcribe.errors import InputError
from ost_transcribe.music.key import Key

NO_CHORD = "N"
UNKNOWN_CHORD = "X"


@dataclass(frozen=True)
class Quality:
    degrees: tuple[str, ...]
    suffix: str
    """What follows the root in a printed symbol."""


QUALITIES = {
    name: Quality(tuple(degrees.split()), suffix)
    for name, degrees, suffix in (
        ("maj", "1 3 5", ""),
        ("min", "1 b3 5", "m"),
        ("7", "1 3 5 b7", "7"),
        ("maj7", "1 3 5 7", "maj7"),
        ("min7", "1 b3 5 b7", "m7"),
        ("sus2", "1 2 5", "sus2"),
        ("sus4", "1 4 5", "sus4"),
        ("dim", "1 b3 b5", "dim"),
        ("dim7", "1 b3 b5 bb7", "dim7"),
        ("hdim7", "1 b3 b5 b7", "m7b5"),
        ("aug", "1 3 #5", "aug"),
        ("minmaj7", "1 b3 5 7", "m(maj7)"),
        ("maj6", "1 3 5 6", "6"),
        ("min6", "1 b3 5 6", "m6"),
        ("9", "1 3 5 b7 9", "9"),
        ("maj9", "1 3 5 7 9", "maj9"),
        ("min9", "1 b3 5 b7 9", "m9"),
        ("11", "1 3 5 b7 9 11", "11"),
        ("min11", "1 b3 5 b7 9 11", "m11"),
        ("13", "1 3 5 b7 9 11 13", "13"),
        ("maj13", "1 3 5 7 9 11 13", "maj13"),
        ("min13", "1 b3 5 b7 9 11 13", "m13"),
        ("5", "1 5", "5"),
        ("1", "1", "(1)"),
    )
}

_DEGREE = r"(?:b*|#*)(?:1[0-3]|[1-9])"
_LABEL = re.compile(
    rf"([A-G](?:b*|#*))(?::(\w*)(?:\((\*?{_DEGREE}(?:,\*?{_DEGREE})*)\))?)?(?:/({_DEGREE}))?"
)
_LETTERS_BY_FIFTHS = "FCGDAEB"
_FIFTHS_OF_DEGREES = (0, 2, 4, -1, 1, 3, 5)


@dataclass(frozen=True)
class Harmony:
    """What a label names. Notes are places on the line of fifths: C is 0, G is 1 and F is -1."""

    root_fifths: int
    quality: str = "maj"
    bass_degree: str = "1"
    extensions: tuple[str, ...] = ()
    """Degrees that are added or, after a `*`, left out."""

    @classmethod
    def parse(cls, label: str) -> Harmony | None:
        """Return what a Harte label names, which is None for no chord or an unknown one."""
        if label in (NO_CHORD, UNKNOWN_CHORD):
            return None
        match = _LABEL.fullmatch(label)
        if match:
            root, quality, extensions, bass = match.groups()
            quality = quality or ("1" if extensions else "maj")
            if quality in QUALITIES:
                fifths = _LETTERS_BY_FIFTHS.index(root[0]) - 1 + 7 * _sharps(root)
                return cls(
                    fifths, quality, bass or "1", tuple(re.findall("[^,]+", extensions or ""))
                )
        raise InputError(f"{label!r} is not a chord label such as C:maj, F#:min7/b3 or N")

    @property
    def label(self) -> str:
        bass = "" if self.bass_degree == "1" else f"/{self.bass_degree}"
        return f"{self.root}:{self.quality}{self._bracket}{bass}"

    @property
    def symbol(self) -> str:
        """As a lead sheet prints it, in ASCII: `F#m7/A`."""
        bass = "" if self.bass_degree == "1" else f"/{self.bass}"
        return self.root + QUALITIES[self.quality].suffix + self._bracket.replace("*", "no") + bass

    @property
    def root(self) -> str:
        return _name(self.root_fifths)

    @property
    def bass(self) -> str:
        fifths = self.root_fifths + _degree_fifths(self.bass_degree)
        return _name(fifths - 12 * (fifths > 12) + 12 * (fifths < -8))  # A, and not Bbb

    @property
    def root_class(self) -> int:
        return 7 * self.root_fifths % 12

    @property
    def bass_class(self) -> int:
        return (self.root_class + degree_semitones(self.bass_degree)) % 12

    @property
    def pitch_classes(self) -> frozenset[int]:
        degrees = (*QUALITIES[self.quality].degrees, *self.extensions, self.bass_degree)
        kept = (d for d in degrees if d[0] != "*" and f"*{d}" not in self.extensions)
        return frozenset((self.root_class + degree_semitones(degree)) % 12 for degree in kept)

    def spelt_in(self, key: Key) -> Harmony:
        """Return the same chord, on the root whose triad lies nearest the key signature."""
        # C major takes Db to F# for major chords, and Bb to D# for minor ones.
        flattest = key.sharps - (2 if "b3" in QUALITIES[self.quality].degrees else 5)
        flattest = min(max(flattest, -7), 0)  # from Cb to E#: no double flats or sharps
        return replace(self, root_fifths=flattest + (self.root_fifths - flattest) % 12)

    def transposed(self, semitones: int, key: Key | None = None) -> Harmony:
        """Return the chord moved, and spelt for the key that it arrives in."""
        moved = replace(self, root_fifths=self.root_fifths + 7 * semitones)
        return moved.spelt_in(key or Key(0, minor=False))

    @property
    def _bracket(self) -> str:
        return f"({','.join(self.extensions)})" if self.extensions else ""


@dataclass(frozen=True)
class Chord:
    onset_s: float
    offset_s: float
    label: str
    """Such as `C:maj`, `F#:min7/b3`, or `N` for no chord."""

    @property
    def harmony(self) -> Harmony | None:
        return Harmony.parse(self.label)

    @property
    def symbol(self) -> str:
        """As a lead sheet prints it: `C`, `F#m7/A` or `N.C.`."""
        harmony = self.harmony
        return harmony.symbol if harmony else "N.C."

    def transposed(self, semitones: int, key: Key | None = None) -> Chord:
        """Return the chord moved, and spelt for the key that it arrives in."""
        harmony = self.harmony
        return replace(self, label=harmony.transposed(semitones, key).label) if harmony else self


def degree_semitones(degree: str) -> int:
    """Return how far a degree such as `b3` or `9` lies above the root, within an octave."""
    return 7 * _degree_fifths(degree) % 12


def _degree_fifths(degree: str) -> int:
    return _FIFTHS_OF_DEGREES[(int(degree.lstrip("b#")) - 1) % 7] + 7 * _sharps(degree)


def _sharps(name: str) -> int:
    return name.count("#") - name.count("b")


def _name(fifths: int) -> str:
    sharps, letter = divmod(fifths + 1, 7)
    return _LETTERS_BY_FIFTHS[letter] + "#" * sharps + "b" * -sharps
