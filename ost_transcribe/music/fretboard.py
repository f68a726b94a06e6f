"""The strings and frets of a guitar or a bass, and the ways in which people name a tuning."""

import re
from dataclasses import dataclass
from itertools import accumulate

from ost_transcribe.errors import InputError
from ost_transcribe.music.instruments import BASS, GUITAR, Instrument
from ost_transcribe.music.pitch import parse_pitch, pitch_from_name

HIGHEST_FRET = 24
_STRING_COUNTS = range(4, 9)
_NAMED_TUNINGS = {  # a guitar's, and then any that a bass has under the same name
    "standard": ("EADGBE", "EADG"),
    "drop-d": ("DADGBE", "DADG"),
    "drop-c": ("CGCFAD", "CGCF"),
    "half-step-down": ("Eb Ab Db Gb Bb Eb", "Eb Ab Db Gb"),
    "whole-step-down": ("DGCFAD", "DGCF"),
    "double-drop-d": ("DADGBD",),
    "dadgad": ("DADGAD",),
    "open-c": ("CGCGCE",),
    "open-d": ("DADF#AD",),
    "open-e": ("EBEG#BE",),
    "open-g": ("DGDGBD",),
    "ukulele": ("G4 C4 E4 A4",),
}
_STRING = re.compile(r"([A-Ga-g][#♯b♭]?)(\d?)")


@dataclass(frozen=True)
class Fretboard:
    open_strings: tuple[int, ...]
    """From the string that is drawn lowest, without the capo."""
    capo: int = 0

    def fret(self, pitch: int, string: int) -> int:
        """Strings count from 1 at the highest, and frets from 0 at the capo."""
        return pitch - self.open_strings[-string] - self.capo

    def places(self, pitch: int) -> list[tuple[int, int]]:
        """Return each string and fret that sounds a pitch."""
        places = ((n, self.fret(pitch, n)) for n in range(1, len(self.open_strings) + 1))
        return [(string, fret) for string, fret in places if 0 <= fret <= HIGHEST_FRET - self.capo]


def parse_open_strings(text: str) -> dict[Instrument, tuple[int, ...]]:
    """Return the open strings that `drop-d`, `DADGAD` or `D2 A2 D3 G3` gives each instrument."""
    named = _NAMED_TUNINGS.get(re.sub(r"[\s_-]+", "-", str(text).strip().lower()))
    tunings = [_pitches_of(names) for names in named or (str(text),)]
    return {BASS if max(pitches) < 53 else GUITAR: pitches for pitches in tunings}


def _pitches_of(text: str) -> tuple[int, ...]:
    strings = _split_names(text)
    octaves = [bool(octave) for _, octave in strings]
    if len(strings) not in _STRING_COUNTS or any(octaves) != all(octaves):
        raise InputError(
            f"open-strings must be 4 to 8 notes from the lowest string, such as DADGAD or "
            f"'D2 A2 D3 G3 B3 E4', or one of {', '.join(_NAMED_TUNINGS)}; not {text!r}"
        )
    if all(octaves):
        pitches = [parse_pitch(name + octave) for name, octave in strings]
        return tuple(pitches[::-1] if pitches == sorted(pitches, reverse=True) else pitches)
    names = [name.capitalize() for name, _ in strings]
    if any("".join(reversed(names)) in known for known in _NAMED_TUNINGS.values()):
        names.reverse()  # as tablature lists them, from the top
    return _rising([pitch_from_name(f"{name}0") or 0 for name in names])


def _split_names(text: str) -> list[tuple[str, str]]:
    """Return each string's name and octave, or nothing if anything else is in the text."""
    words = re.split(r"[\s,;-]+", text.strip())
    if len(words) == 1 and (text.islower() or len(re.findall("[A-Za-z]", text)) == 6):
        words = [words[0].upper()]  # the b of `eadgbe` is a string, not a flat
    if any(_STRING.sub("", word) for word in words):
        return []
    return [string for word in words for string in _STRING.findall(word)]


def _rising(pitches: list[int]) -> tuple[int, ...]:
    """Return the pitches in rising octaves, from where an instrument of so many strings starts."""
    floor = {4: 21, 5: 21, 6: 33}.get(len(pitches), 29)
    return tuple(accumulate(pitches, lambda low, p: low + (p - low) % 12, initial=floor))[1:]
