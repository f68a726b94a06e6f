"""What stands on the page. Times are in ticks of the `Timeline`."""

from bisect import bisect_left
from dataclasses import dataclass, field

from ost_transcribe.music.chord import Chord
from ost_transcribe.music.grid import Metre
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part


@dataclass(frozen=True, slots=True)
class Head:
    pitch: int
    letter: str
    alteration: int
    octave: int
    shape: str | None = None
    """MusicXML's name for it, where it is not the usual oval."""
    string: int | None = None
    fret: int | None = None


@dataclass(slots=True)
class Event:
    """A note or a chord of one voice, however many tied symbols it takes."""

    start: int
    end: int
    heads: list[Head]
    """From the lowest."""
    graces: list[Head] = field(default_factory=list)
    signs: set[str] = field(default_factory=set)
    """MusicXML's names for its ornaments and articulations, such as `trill-mark`."""


@dataclass(slots=True)
class Symbol:
    """One stem's worth of an event or, with no event, a rest."""

    start: int
    end: int
    event: Event | None = None
    tuplet: tuple[int, int] | None = None
    """So many notes in the time of so many."""
    opens_tuplet: bool = False
    closes_tuplet: bool = False
    beams: tuple[str, ...] = ()
    accidentals: tuple[Head, ...] = ()
    """The heads that need a sign."""
    grace_accidentals: tuple[int, ...] = ()
    """Which of the grace notes before it need one."""
    hidden: bool = False

    @property
    def shown_ticks(self) -> int:
        """The length that its shape stands for, which in a tuplet is longer than it lasts."""
        return (self.end - self.start) * (3 if self.tuplet else 2) // 2

    @property
    def tied_back(self) -> bool:
        return self.event is not None and self.event.start < self.start

    @property
    def tied_on(self) -> bool:
        return self.event is not None and self.event.end > self.end


@dataclass(frozen=True)
class Bar:
    start: int
    end: int
    metre: Metre
    key: Key
    line: int
    """Where its first beat lies, which in a pickup is before its start."""

    @property
    def pickup(self) -> bool:
        return self.line < self.start


@dataclass(frozen=True)
class Mark:
    tick: int
    kind: str
    """`dynamics`, `pedal`, `octave-shift`, or `clef` for a change inside a bar."""
    value: str
    """MusicXML's word for it, such as `mf` or `start`, or the name of the clef."""


@dataclass(frozen=True)
class Staff:
    clefs: list[str]
    """The one that each bar opens in."""
    voices: list[list[list[Symbol]]]
    """For each bar, one or two voices that fill it, the upper one first."""
    marks: list[Mark] = field(default_factory=list)
    """In order of time."""

    def closing_clef(self, index: int, bar: Bar) -> str:
        edges = (
            bisect_left(self.marks, t, key=lambda mark: mark.tick) for t in (bar.start, bar.end)
        )
        changes = [mark.value for mark in self.marks[slice(*edges)] if mark.kind == "clef"]
        return changes[-1] if changes else self.clefs[index]


@dataclass(frozen=True)
class WrittenPart:
    part: Part
    name: str
    staves: list[Staff]


@dataclass(frozen=True)
class Sheet:
    bars: list[Bar]
    parts: list[WrittenPart]
    chords: list[tuple[int, Chord]]
    """Each symbol after its tick."""
    ticks_per_quarter: int
    bpm: float
    swing: bool
