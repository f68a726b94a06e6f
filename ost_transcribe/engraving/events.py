"""The notes of one staff as events in its voices."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ost_transcribe.arrays import Booleans, Integers
from ost_transcribe.engraving import rhythm, voices
from ost_transcribe.engraving.expression import add_touch
from ost_transcribe.engraving.network import PLAIN, Guesses
from ost_transcribe.engraving.notation import Event, Head
from ost_transcribe.engraving.ornaments import Ornaments, find_ornaments
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.style import Style
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline

UNTIMED = -1
# Low, as it is asked only where the other voice has a gap that the note would fill.
_LEAST_TWO_STEMS_CHANCE = 0.15


@dataclass(frozen=True)
class TimedNotes:
    played: Performance
    ornaments: Ornaments
    starts: Integers
    """In ticks, or `UNTIMED` for grace notes and the extra notes of ornaments."""
    ends: Integers
    in_lower_voice: Booleans
    two_stems: Booleans
    """Which notes may belong to both voices."""


def time_notes(
    played: Performance, guesses: Guesses, below: Booleans, timeline: Timeline, style: Style
) -> TimedNotes:
    """`below` says which notes would be in the lower voice, should their bar have two."""
    on_grid = rhythm.lies_on_grid(played, timeline)
    roles = guesses.role.argmax(axis=1)
    ornaments = find_ornaments(played, np.where(bool(style.looseness or on_grid), PLAIN, roles))
    timed = ornaments.timed
    two_stems = np.exp(guesses.two_stems[:, 1]) > _LEAST_TWO_STEMS_CHANCE
    notes, guesses = played[timed], guesses[timed]
    looseness = rhythm.EXACT if on_grid else style.looseness
    if looseness:
        evidence = rhythm.timing_evidence(notes, timeline, looseness)
    else:
        evidence = rhythm.learned_evidence(guesses, style.parameters)
    starts, ends = np.full((2, len(played)), UNTIMED)
    starts[timed] = onsets = rhythm.written_onsets(notes, evidence, timeline)
    releases = timeline.beats(notes.releases_s) * TICKS_PER_BEAT
    lower = np.zeros(len(played), bool)
    if style.looseness:
        ends[timed] = voices.played_ends(onsets, releases, timeline)
    else:
        guesses = voices.trusting_lengths(guesses, releases - onsets) if on_grid else guesses
        split = below[timed] & voices.in_two_voices(onsets, guesses, timeline, style.parameters)
        ends[timed], lower[timed] = voices.learned_ends(
            onsets, split, guesses, timeline, style.parameters
        )
    return TimedNotes(played, ornaments, starts, ends, lower, two_stems)


def voices_of(
    notes: TimedNotes, heads: list[Head], timeline: Timeline, style: Style
) -> list[list[Event]]:
    """Return the upper voice and the lower one, which may be empty."""
    found = []
    for own in (~notes.in_lower_voice, notes.in_lower_voice):
        order = np.flatnonzero(own & notes.ornaments.timed)
        order = order[np.lexsort((notes.played.pitches[order], notes.starts[order]))]
        by_start = groupby(order.tolist(), notes.starts.tolist().__getitem__)
        chords = [list(chord) for _, chord in by_start]
        found.append([_event(chord, notes, heads, style) for chord in chords])
        if not (style.looseness or style.simplified):
            add_touch(found[-1], chords, notes.played, timeline)
    upper, lower = found
    shared = {(int(notes.starts[i]), heads[i]) for i in np.flatnonzero(notes.two_stems)}
    return [_with_shared_notes(upper, lower, shared), _with_shared_notes(lower, upper, shared)]


def _with_shared_notes(
    voice: list[Event], other: list[Event], shared: set[tuple[int, Head]]
) -> list[Event]:
    """Open a figure with the note that the other voice holds, where it would open with a rest."""
    holding = {event.start: event for event in other}
    events: list[Event] = []
    for event in voice:
        start = 2 * event.start - event.end
        held = holding.get(start)
        free = not events or events[-1].end <= start
        within_beat = start // TICKS_PER_BEAT == event.start // TICKS_PER_BEAT
        if held and free and within_beat and held.end > event.start:
            heads = [head for head in held.heads if (start, head) in shared]
            events += [Event(start, event.start, heads)] * (len(heads) == 1)
        events.append(event)
    return events


def _event(chord: list[int], notes: TimedNotes, heads: list[Head], style: Style) -> Event:
    ornaments = notes.ornaments
    graces = [grace for index in sorted(chord) for grace in ornaments.graces.get(index, ())]
    if style.one_line and len(chord) > 1:  # notes that fell on one tick lead into the last
        last = notes.played.chords[chord].max()
        graces += sorted(index for index in chord if notes.played.chords[index] != last)
        chord = [index for index in chord if index not in graces]
    return Event(
        start=int(notes.starts[chord[0]]),
        end=int(notes.ends[chord[0]]),
        heads=list({heads[index].pitch: heads[index] for index in chord}.values()),
        graces=[] if style.simplified else [heads[grace] for grace in graces],
        signs={ornaments.signs[index] for index in chord if index in ornaments.signs},
    )
