"""The one table of instruments and drums, for rendering, tracking, formats and scoring."""

from collections.abc import Sequence
from dataclasses import dataclass

from ost_transcribe.errors import InputError
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH


@dataclass(frozen=True, repr=False)
class Instrument:
    name: str
    program: int
    """The General MIDI sound that it is written with, counted from 0."""
    programs: range = range(0)
    """The sounds that are read as this instrument."""
    pitches: range = range(LOWEST_PITCH, HIGHEST_PITCH + 1)
    clefs: tuple[str, ...] = ("treble", "bass")
    """Those that it may be written in."""
    one_line: bool = False
    pitched: bool = True
    open_strings: tuple[int, ...] = ()
    """The standard tuning of a fretted instrument, from the lowest string."""

    def __repr__(self) -> str:
        return f"<{self.name}>"


VOICE = Instrument(
    "voice", 53, range(52, 55), range(36, 90), ("treble", "treble8vb"), one_line=True
)
BASS = Instrument(
    "bass", 33, range(32, 40), range(21, 68), ("bass8vb",), True, open_strings=(28, 33, 38, 43)
)
GUITAR = Instrument(
    "guitar",
    25,
    range(24, 32),
    range(35, 91),
    ("treble8vb",),
    open_strings=(40, 45, 50, 55, 59, 64),
)
PIANO = Instrument("piano", 0, range(8))
STRINGS = Instrument("strings", 48, range(40, 52), range(23, 106))
WINDS = Instrument("winds", 71, range(56, 80), range(22, 109))
OTHER = Instrument("other", 80)
DRUMS = Instrument("drums", 0, pitches=range(27, 88), clefs=("percussion",), pitched=False)
UNNAMED = Instrument("notes", 0)
"""Pitched notes of any instruments: a single track, or a table that names none."""

PITCHED_INSTRUMENTS = (VOICE, BASS, GUITAR, PIANO, STRINGS, WINDS, OTHER)
INSTRUMENTS = {instrument.name: instrument for instrument in (*PITCHED_INSTRUMENTS, DRUMS)}


@dataclass(frozen=True)
class Drum:
    name: str
    key: int
    """The General MIDI key that it is written on."""
    keys: tuple[int, ...]
    """The keys that are read as this drum."""
    drum_class: str
    """What it is scored as."""


DRUM_KIT = (
    Drum("kick", 36, (35, 36), "kick"),
    Drum("snare", 38, (37, 38, 39, 40), "snare"),
    Drum("closed hi-hat", 42, (42, 44), "hi-hat"),
    Drum("open hi-hat", 46, (46,), "hi-hat"),
    Drum("tom", 47, (41, 43, 45, 47, 48, 50), "tom"),
    Drum("ride", 51, (51, 53, 59), "cymbal"),
    Drum("crash", 49, (49, 52, 55, 57), "cymbal"),
)
DRUM_OF_KEY = {key: drum for drum in DRUM_KIT for key in drum.keys}


def instrument_of_program(program: int) -> Instrument:
    return next((each for each in PITCHED_INSTRUMENTS if program in each.programs), OTHER)


def instruments_named(names: str | Sequence[str]) -> tuple[Instrument, ...]:
    """Return the instruments in the table's order. A name may be several, with commas between."""
    listed = [names] if isinstance(names, str) or not isinstance(names, Sequence) else names
    wanted = {part.strip().lower() for name in listed for part in str(name).split(",")}
    if unknown := wanted - INSTRUMENTS.keys():
        raise InputError(f"{min(unknown)!r} is not one of {', '.join(INSTRUMENTS)}")
    return tuple(instrument for name, instrument in INSTRUMENTS.items() if name in wanted)
