"""The note, as every stage and every file format sees it."""

from dataclasses import dataclass, field

from ost_transcribe.errors import InputError

MOST_NOTES = 1_000_000
LONGEST_RECORDING_S = 24 * 3600
DEFAULT_VELOCITY = 80
BEND_RANGE_CENTS = 200  # General MIDI's default
_EARLIEST_ONSET_S = -0.1  # aligned annotations can start a hair early


@dataclass(frozen=True, order=True, slots=True)
class Note:
    onset_s: float
    offset_s: float
    """Where it stops sounding."""
    pitch: float
    """The MIDI number. Transcribed pitches are whole; a reference's may be fractional."""
    velocity: int = DEFAULT_VELOCITY
    bends: tuple[tuple[float, float], ...] = field(default=(), repr=False)
    """Pairs of a time in seconds and the cents from `pitch` at A = 440 Hz, from then on."""
    release_s: float | None = field(default=None, repr=False, compare=False)
    """Where its key comes up, if the pedal holds it on from there."""
    confidence: float | None = field(default=None, repr=False, compare=False)
    """For a transcribed note, the chance that it is right."""
    cents: float = field(default=0.0, repr=False, compare=False)
    """For a sung note, how far above `pitch` it was measured, in the singer's own tuning."""
    string: int | None = field(default=None, repr=False, compare=False)
    """In tablature, counted from 1 at the highest string."""
    fret: int | None = field(default=None, repr=False, compare=False)

    @property
    def duration_s(self) -> float:
        return self.offset_s - self.onset_s

    @property
    def key_up_s(self) -> float:
        return self.offset_s if self.release_s is None else self.release_s


@dataclass(frozen=True, slots=True)
class NoteEvent:
    """The start or the end of a note, as soon as it is known."""

    on: bool
    time_s: float
    pitch: int
    velocity: int


def checked_note(
    onset_s: float, offset_s: float, pitch: float, velocity: float = DEFAULT_VELOCITY
) -> Note:
    """Return a note from a user's file, or say what is wrong with it."""
    for time_s in (onset_s, offset_s):
        if not _EARLIEST_ONSET_S <= time_s <= LONGEST_RECORDING_S:
            raise InputError(f"the time {time_s:g} s is not within 0 to {LONGEST_RECORDING_S} s")
    if offset_s < onset_s:
        raise InputError(f"a note ends at {offset_s:g} s, before it starts at {onset_s:g} s")
    if not 0 <= pitch <= 127:
        raise InputError(f"the pitch {pitch:g} is not a MIDI number; name a column of hertz `hz`")
    if not 0 <= velocity <= 127:
        raise InputError(f"the velocity {velocity:g} is not within 0 to 127")
    return Note(max(onset_s, 0.0), max(offset_s, 0.0), pitch, max(round(velocity), 1))
