"""One part's notes on one or two staves."""

from dataclasses import dataclass, field

import numpy as np

from ost_transcribe.arrays import Booleans
from ost_transcribe.engraving import rhythm
from ost_transcribe.engraving.drums import drum_voices
from ost_transcribe.engraving.events import UNTIMED, time_notes, voices_of
from ost_transcribe.engraving.expression import dynamics, pedal_marks
from ost_transcribe.engraving.network import Guesses, guess_notation, likeliest_sides
from ost_transcribe.engraving.notation import Event, Mark
from ost_transcribe.engraving.parameters import Parameters
from ost_transcribe.engraving.performance import TOGETHER_S, Performance
from ost_transcribe.engraving.spelling import spelt_heads, steadied
from ost_transcribe.engraving.style import Style
from ost_transcribe.engraving.timeline import Timeline
from ost_transcribe.music.instruments import (
    GUITAR,
    PIANO,
    UNNAMED,
    Instrument,
    instrument_of_program,
)
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part

_G3, _G4 = 55, 67
_FEWEST_IN_CHORDS = 0.15


@dataclass
class Lines:
    """What one staff has to show, before it is cut into bars."""

    voices: list[list[Event]] = field(default_factory=list)
    """The upper one first."""
    marks: list[Mark] = field(default_factory=list)


def instrument_of(part: Part) -> Instrument:
    """Return what a part is written for: an unnamed one goes by its strings or its program."""
    named = instrument_of_program(part.program)
    if part.open_strings and not named.open_strings:
        named = GUITAR
    return named if part.instrument == UNNAMED and named != PIANO else part.instrument


def staves_of(
    part: Part, timeline: Timeline, keys: tuple[tuple[float, Key], ...], style: Style
) -> list[Lines]:
    played = Performance.of_notes(part.notes)
    staves = [Lines() for _ in range(_staff_count(part, played))]
    if not len(played):
        return staves
    if style.looseness and not part.instrument.pitched:
        looseness = rhythm.EXACT if rhythm.lies_on_grid(played, timeline) else style.looseness
        evidence = rhythm.timing_evidence(played, timeline, looseness)
        return [
            Lines(drum_voices(played.pitches, rhythm.written_onsets(played, evidence, timeline)))
        ]
    changes_s = [time_s - TOGETHER_S for time_s, _ in keys[1:]]
    sharps = np.array([key.sharps for _, key in keys])[np.searchsorted(changes_s, played.onsets_s)]
    guesses = guess_notation(played, timeline, sharps)
    notes = [part.notes[index] for index in played.indices]
    spelling = steadied(guesses.spelling, played.pitches, timeline.beats(played.onsets_s))
    heads = spelt_heads(notes, played.pitches, sharps, spelling)
    on_lower_staff, below = _hands_and_voices(guesses, len(staves), style.parameters)
    starts = np.full(len(played), UNTIMED)
    for number, staff in enumerate(staves):
        if len(own := np.flatnonzero(on_lower_staff == number)):
            timed = time_notes(played[own], guesses[own], below[own], timeline, style)
            staff.voices = voices_of(timed, [heads[index] for index in own], timeline, style)
            starts[own] = timed.starts
    played, starts = played[starts != UNTIMED], starts[starts != UNTIMED]
    if not (style.looseness or style.simplified):
        staves[0].marks += dynamics(played, starts, timeline)
    end = max(voice[-1].end for staff in staves for voice in staff.voices if voice)
    staves[-1].marks += pedal_marks(part.pedal, played, starts, end)
    return staves


def _staff_count(part: Part, played: Performance) -> int:
    instrument, pitches = instrument_of(part), played.pitches
    if part.one_staff or "bass" not in instrument.clefs:
        return 1
    if instrument == PIANO:
        return 2
    wide = len(pitches) and pitches.min() < _G3 and pitches.max() > _G4
    one_line = wide and np.mean(~played.opens_chord) < _FEWEST_IN_CHORDS
    return 2 if wide and (instrument == UNNAMED or not one_line) else 1


def _hands_and_voices(
    guesses: Guesses, staves: int, parameters: Parameters
) -> tuple[Booleans, Booleans]:
    """Return which notes are on the lower staff, and which would be in a staff's lower voice."""
    none = np.zeros(len(guesses.staff), bool)
    if staves == 1:
        return none, none
    on_lower_staff = likeliest_sides(guesses.staff, 1 * none, parameters.own_side_weight)
    alone = np.exp(guesses.two_voices[:, 1]) < parameters.lone_voice_chance
    groups = on_lower_staff + 2 * alone
    return on_lower_staff, likeliest_sides(guesses.voice, groups, parameters.own_side_weight)
