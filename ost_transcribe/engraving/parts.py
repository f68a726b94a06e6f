"""One part's notes as events on one or two staves."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from ost_transcribe.arrays import Booleans, Integers
from ost_transcribe.engraving import expression, rhythm
from ost_transcribe.engraving.drums import drum_voices
from ost_transcribe.engraving.network import PLAIN, Guesses, guess_notation, likeliest_sides
from ost_transcribe.engraving.notation import Event, Head, Mark
from ost_transcribe.engraving.ornaments import Ornaments, find_ornaments
from ost_transcribe.engraving.performance import TOGETHER_S, Performance
from ost_transcribe.engraving.spelling import spelt_heads
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.engraving.voices import in_two_voices, learned_ends, played_ends
from ost_transcribe.music.instruments import (
    BASS,
    DRUMS,
    GUITAR,
    PIANO,
    UNNAMED,
    VOICE,
    Instrument,
    instrument_of_program,
)
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part

_G3, _G4 = 55, 67
_FEWEST_IN_CHORDS = 0.15
_FAINT_CHANCE = 0.2


@dataclass(frozen=True)
class Looseness:
    """How a player's onsets stray from a steady beat."""

    spread_s: float
    chord_s: float
    """The gap within which notes are one chord."""


_IN_A_BAND = Looseness(0.03, 0.06)
_LOOSENESS = {
    VOICE: Looseness(0.055, TOGETHER_S),
    BASS: Looseness(0.035, TOGETHER_S),
    GUITAR: Looseness(0.035, 0.08),
    DRUMS: Looseness(0.025, 0.05),
}
_LEAD_SHEET = Looseness(0.075, TOGETHER_S)


@dataclass
class Lines:
    """What one staff has to show, before it is cut into bars."""

    voices: list[list[Event]] = field(default_factory=list)
    """The upper one first."""
    marks: list[Mark] = field(default_factory=list)


def instrument_of(part: Part) -> Instrument:
    """Return what a part is written for: an unnamed one goes by its program, if not the piano's."""
    named = instrument_of_program(part.program) if part.instrument is UNNAMED else part.instrument
    return part.instrument if named is PIANO else named


class PartWriter:
    """Writes classical playing as the network reads it, and a band's by its steady beat."""

    def __init__(
        self,
        part: Part,
        timeline: Timeline,
        keys: tuple[tuple[float, Key], ...],
        *,
        in_band: bool,
        simplified: bool = False,
    ) -> None:
        self._part, self._timeline, self._keys = part, timeline, keys
        self._played = Performance.of_notes(part.notes)
        self._instrument = instrument_of(part)
        self._simplified = simplified
        usual = _LOOSENESS.get(self._instrument, _IN_A_BAND if in_band else None)
        self._looseness = usual and (_LEAD_SHEET if simplified else usual)

    def staves(self) -> list[Lines]:
        played, timeline = self._played, self._timeline
        staves = [Lines() for _ in range(self._staff_count())]
        if not len(played):
            return staves
        if not self._instrument.pitched:
            return [Lines(drum_voices(played.pitches, self._onsets(played, None)))]
        changes_s = [time_s - TOGETHER_S for time_s, _ in self._keys[1:]]
        sharps = np.array([key.sharps for _, key in self._keys])
        sharps = sharps[np.searchsorted(changes_s, played.onsets_s)]
        guesses = guess_notation(played, timeline, sharps)
        notes = [self._part.notes[index] for index in played.indices]
        heads = np.array(spelt_heads(notes, played.pitches, sharps, guesses.spelling))
        staff_of = voice_of = np.zeros(len(played), bool)
        if len(staves) == 2:
            staff_of = likeliest_sides(guesses.staff, np.zeros(len(played), int))
            alone = np.exp(guesses.two_voices[:, 1]) < _FAINT_CHANCE
            voice_of = likeliest_sides(guesses.voice, staff_of + 2 * alone)
        starts = np.full(len(played), -1)
        for number, staff in enumerate(staves):
            if (own := staff_of == number).any():
                staff.voices, starts[own] = self._voices(
                    played[own], guesses[own], list(heads[own]), voice_of[own]
                )
        if not self._simplified:
            self._add_marks(staves, played[starts >= 0], starts[starts >= 0])
        return staves

    def _staff_count(self) -> int:
        pitches = self._played.pitches
        if self._part.one_staff or "bass" not in self._instrument.clefs:
            return 1
        if self._instrument is PIANO:
            return 2
        wide = len(pitches) and pitches.min() < _G3 and pitches.max() > _G4
        one_line = wide and np.mean(~self._played.opens_chord) < _FEWEST_IN_CHORDS
        return 2 if wide and (self._instrument is UNNAMED or not one_line) else 1

    def _onsets(self, played: Performance, guesses: Guesses | None) -> Integers:
        evidence = rhythm.exact_evidence(played, self._timeline)
        if evidence is None and guesses is not None and self._looseness is None:
            evidence = rhythm.learned_evidence(guesses)
        if evidence is None:
            loose = self._looseness or _IN_A_BAND
            evidence = rhythm.timing_evidence(
                played, self._timeline, spread_s=loose.spread_s, chord_s=loose.chord_s
            )
        return rhythm.written_onsets(played, evidence, self._timeline)

    def _voices(
        self, played: Performance, guesses: Guesses, heads: list[Head], below: Booleans
    ) -> tuple[list[list[Event]], Integers]:
        """Return a staff's voices, and each note's tick, which for an ornament is -1."""
        timeline = self._timeline
        roles = guesses.role.argmax(axis=1)
        if self._looseness or rhythm.exact_evidence(played, timeline):
            roles[:] = PLAIN
        ornaments = find_ornaments(played, roles)
        timed = np.flatnonzero(ornaments.timed)
        guesses = guesses[timed]
        starts, ends = np.full((2, len(played)), -1)
        starts[timed] = onsets = self._onsets(played[timed], guesses)
        lower = np.zeros(len(played), bool)
        if self._looseness:
            releases = timeline.beats(played.releases_s[timed]) * TICKS_PER_BEAT
            ends[timed] = played_ends(onsets, releases, timeline)
        else:
            split = below[timed] & in_two_voices(onsets, guesses, timeline)
            ends[timed], lower[timed] = learned_ends(onsets, split, guesses, timeline)
        voices = [
            self._events(played, heads, starts, ends, ornaments, own & ornaments.timed)
            for own in (~lower, lower)
        ]
        return voices, starts

    def _events(
        self,
        played: Performance,
        heads: list[Head],
        starts: Integers,
        ends: Integers,
        ornaments: Ornaments,
        chosen: Booleans,
    ) -> list[Event]:
        order = np.flatnonzero(chosen)
        order = order[np.lexsort((played.pitches[order], starts[order]))]
        events, notes = [], []
        for start, together in groupby(order.tolist(), starts.tolist().__getitem__):
            chord = list(together)
            graces = [grace for index in sorted(chord) for grace in ornaments.graces.get(index, ())]
            if len(chord) > 1 and self._instrument.one_line:
                chord, graces = _one_of(chord, played)
            event = Event(
                start,
                int(ends[chord[0]]),
                list({heads[index].pitch: heads[index] for index in chord}.values()),
                [] if self._simplified else [heads[grace] for grace in graces],
                {ornaments.signs[index] for index in chord if index in ornaments.signs},
            )
            events.append(event)
            notes.append(chord)
        if not (self._looseness or self._simplified):
            expression.add_touch(events, notes, played, self._timeline)
        return events

    def _add_marks(self, staves: list[Lines], played: Performance, starts: Integers) -> None:
        if not self._looseness:
            staves[0].marks += expression.dynamics(played, starts, self._timeline)
        end = max(voice[-1].end for staff in staves for voice in staff.voices if voice)
        staves[-1].marks += expression.pedal_marks(self._part.pedal, played, starts, end)


def _one_of(chord: list[int], played: Performance) -> tuple[list[int], list[int]]:
    """Return the notes of a line that fell on one tick: the last, and those that lead into it."""
    last = max(chord, key=lambda index: played.chords[index])
    together = [index for index in chord if played.chords[index] == played.chords[last]]
    return together, sorted(set(chord) - set(together))
