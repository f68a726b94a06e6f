"""A piece and its parts: what every reader returns and every writer takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self

from ost_transcribe.music.chord import Chord
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.instruments import UNNAMED, Instrument
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note
from ost_transcribe.music.pitch import STANDARD_A4_HZ

if TYPE_CHECKING:
    from ost_transcribe.arrays import Floats

GENERATOR = "ost-transcribe"
"""Marks this tool's output, so that it is never mistaken for ground truth."""


class Sound(Protocol):
    """A recording that can be decoded again."""

    def chunks(self, rate_hz: int) -> Iterator[Floats]:
        """Yield the mono samples, from the start of the excerpt."""


@dataclass(frozen=True)
class Part:
    """What one instrument plays. The pitches of the drums are General MIDI's keys."""

    instrument: Instrument
    notes: list[Note] = field(repr=False)
    """In time order."""
    pedal: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    """When the sustain pedal goes down and comes up, in seconds."""
    given_program: int | None = None
    one_staff: bool = False
    """Whether it is written on one staff, however wide its range."""
    open_strings: tuple[int, ...] = ()
    """For tablature, the strings' pitches from the lowest, without the capo."""
    capo: int = 0

    @property
    def name(self) -> str:
        return self.instrument.name

    @property
    def program(self) -> int:
        return self.instrument.program if self.given_program is None else self.given_program


@dataclass(frozen=True, kw_only=True)
class Piece:
    parts: list[Part]
    duration_s: float
    """Where the transcribed sound ends. All times count from the start of the recording."""
    start_s: float = 0.0
    tuning_hz: float = STANDARD_A4_HZ
    grid: Grid | None = field(default=None, repr=False)
    keys: tuple[tuple[float, Key], ...] = ()
    """Each key, after the time in seconds from which it holds."""
    chords: tuple[Chord, ...] = field(default=(), repr=False)
    lead_sheet: bool = False
    """Whether its score is only the tune, with chord symbols."""
    source: Path | None = None
    sound: Sound | None = field(default=None, repr=False, compare=False)
    warnings: tuple[str, ...] = ()
    """What the user should know about it, such as that the recording was truncated."""

    @classmethod
    def of_notes(cls, notes: Iterable[Note], **fields: Any) -> Self:
        """Return a piece of one part, whose instrument nobody has named."""
        notes = sorted(notes)
        fields.setdefault("duration_s", max((note.offset_s for note in notes), default=0.0))
        return cls(parts=[Part(UNNAMED, notes)], **fields)

    @cached_property
    def notes(self) -> list[Note]:
        """Every pitched note, in time order."""
        return sorted(note for part in self.parts if part.instrument.pitched for note in part.notes)

    @property
    def key(self) -> Key | None:
        """The opening key."""
        return self.keys[0][1] if self.keys else None

    @property
    def program(self) -> int:
        """The first pitched part's General MIDI program."""
        return next((part.program for part in self.parts if part.instrument.pitched), 0)

    def map_parts(self, change: Callable[[Part], Part]) -> Self:
        return replace(self, parts=[change(part) for part in self.parts])

    def excerpt(self, start_s: float, end_s: float) -> Self:
        """Return what lies between two times, cut as transcribing an excerpt cuts it."""

        def cut(onset_s: float, offset_s: float) -> tuple[float, float]:
            return max(onset_s, start_s), min(offset_s, end_s)

        def overlaps(onset_s: float, offset_s: float) -> bool:
            return offset_s > start_s and onset_s < end_s

        def cut_note(note: Note) -> Note:
            onset_s, offset_s = cut(note.onset_s, note.offset_s)
            release_s = max(note.key_up_s, onset_s) if note.key_up_s < offset_s else None
            return replace(note, onset_s=onset_s, offset_s=offset_s, release_s=release_s)

        def cut_part(part: Part) -> Part:
            notes = [cut_note(note) for note in part.notes if overlaps(note.onset_s, note.offset_s)]
            pedal = tuple(cut(*press) for press in part.pedal if overlaps(*press))
            return replace(part, notes=notes, pedal=pedal)

        chords = [chord for chord in self.chords if overlaps(chord.onset_s, chord.offset_s)]
        return replace(
            self.map_parts(cut_part),
            start_s=start_s,
            duration_s=max(min(self.duration_s, end_s), start_s),
            chords=tuple(Chord(*cut(c.onset_s, c.offset_s), c.label) for c in chords),
        )
