"""Pitches as MIDI numbers, as names and in hertz."""

import re

from ost_transcribe.errors import InputError

LOWEST_PITCH = 21
HIGHEST_PITCH = 108
PITCH_COUNT = HIGHEST_PITCH - LOWEST_PITCH + 1
STANDARD_A4_HZ = 440.0
A4_PITCH = 69

_NAME = re.compile(r"([a-g])([#♯s]|[b♭])?(-?\d)", re.IGNORECASE)
_SEMITONES_ABOVE_C = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
_NAMES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


def pitch_from_name(name: str) -> int | None:
    """Return the MIDI number of a name such as `A0`, `C#4` or `Bb3`, or None if it is no name."""
    match = _NAME.fullmatch(name.strip().lower())
    if match is None:
        return None
    letter, accidental, octave = match.groups()
    shift = 0 if accidental is None else -1 if accidental in "b♭" else 1
    return 12 * (int(octave) + 1) + _SEMITONES_ABOVE_C[letter] + shift


def parse_pitch(pitch: int | str) -> int:
    """Return the MIDI number of a piano key given by name or by number."""
    text = str(pitch).strip()
    number = int(text) if text.isdecimal() else pitch_from_name(text)
    if number is None or not LOWEST_PITCH <= number <= HIGHEST_PITCH:
        raise InputError(f"{text!r} is not a pitch from A0 to C8 (MIDI 21 to 108)")
    return number


def pitch_name(pitch: int) -> str:
    """Return the name of a MIDI number, spelt with sharps: 61 is `C#4`."""
    return f"{_NAMES[pitch % 12]}{pitch // 12 - 1}"
