"""A piece as a sheet of music: the one entry to engraving."""

from dataclasses import replace
from itertools import takewhile

import numpy as np

from ost_transcribe.engraving.beams import add_beams
from ost_transcribe.engraving.clefs import OCTAVE_ABOVE_TREBLE, choose_clefs
from ost_transcribe.engraving.lead_sheet import tune_of
from ost_transcribe.engraving.notation import Bar, Event, Sheet, Staff, Symbol, WrittenPart
from ost_transcribe.engraving.parameters import FITTED, Parameters
from ost_transcribe.engraving.parts import Lines, instrument_of, staves_of
from ost_transcribe.engraving.rhythm import find_swing
from ost_transcribe.engraving.spelling import mark_accidentals
from ost_transcribe.engraving.style import style_of
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.engraving.values import symbols_of_bar
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.instruments import (
    BASS,
    DRUMS,
    GUITAR,
    OTHER,
    PIANO,
    STRINGS,
    UNNAMED,
    VOICE,
    WINDS,
)
from ost_transcribe.music.key import key_at
from ost_transcribe.music.piece import Part, Piece

TABLATURE = "tab"
_SCORE_ORDER = (VOICE, WINDS, STRINGS, OTHER, GUITAR, PIANO, UNNAMED, BASS, DRUMS)


def lay_out(piece: Piece, parameters: Parameters = FITTED) -> Sheet:
    """Return the sheet of a piece that has its grid and keys."""
    assert piece.grid is not None
    parts = _with_hands_joined([part for part in piece.parts if part.notes]) or [Part(UNNAMED, [])]
    beside_drums = any(part.instrument == DRUMS for part in parts)
    onsets_s = np.array([note.onset_s for part in parts for note in part.notes])
    timeline = Timeline(piece.grid, find_swing(onsets_s, piece.grid))
    if piece.lead_sheet:
        parts = [tune_of(piece)]
    parts.sort(key=lambda part: _SCORE_ORDER.index(part.instrument))
    written = []
    for part in parts:
        style = style_of(
            instrument_of(part), parameters, beside_drums=beside_drums, simplified=piece.lead_sheet
        )
        written.append(staves_of(part, timeline, piece.keys, style))
    chords = _chord_symbols(piece, timeline)
    voices = [voice for staves in written for staff in staves for voice in staff.voices if voice]
    bars = _bars(piece, voices, [tick for tick, _ in chords], timeline)
    return Sheet(
        bars=bars,
        parts=[
            _written_part(part, staves, bars, timeline)
            for part, staves in zip(parts, written, strict=True)
        ],
        chords=[(max(tick, bars[0].start), chord) for tick, chord in chords],
        ticks_per_quarter=timeline.ticks_per_quarter,
        bpm=piece.grid.bpm,
        swing=timeline.swing is not None,
    )


def _with_hands_joined(parts: list[Part]) -> list[Part]:
    """Return the parts with two pianos as one: MIDI files often give each hand a track."""
    pianos = [part for part in parts if part.instrument == PIANO]
    if len(pianos) != 2:
        return parts
    right, left = pianos
    both = replace(right, notes=sorted(right.notes + left.notes), pedal=right.pedal or left.pedal)
    return [both, *(part for part in parts if part.instrument != PIANO)]


def _chord_symbols(piece: Piece, timeline: Timeline) -> list[tuple[int, Chord]]:
    """Return each change of chord on its beat, from the first real chord to the last."""
    chords, first_s = piece.chords, piece.notes[0].onset_s if piece.notes else 0.0
    # The first chord may reach back into the silence before the music.
    beats = np.round(timeline.beats(np.array([max(chord.onset_s, first_s) for chord in chords])))
    on_beats = dict(zip((beats.astype(int) * TICKS_PER_BEAT).tolist(), chords, strict=True))
    changes: list[tuple[int, Chord]] = []
    for tick, chord in on_beats.items():
        if chord.harmony != (changes[-1][1].harmony if changes else None):
            changes.append((tick, chord))
    return changes[:-1] if changes and changes[-1][1].harmony is None else changes


def _bars(
    piece: Piece, voices: list[list[Event]], chord_ticks: list[int], timeline: Timeline
) -> list[Bar]:
    first = min([voice[0].start for voice in voices] or chord_ticks or [0])
    bar_ticks = timeline.metre.beats * TICKS_PER_BEAT
    earlier = [tick for tick in chord_ticks if tick <= first]
    if len(earlier) > 1 or (earlier and first - earlier[0] >= bar_ticks):
        first = chord_ticks[0]  # an introduction of chords alone
    last = max([first, *(voice[-1].end - 1 for voice in voices), *chord_ticks])
    bars = []
    for index in range(timeline.bar_at(first), timeline.bar_at(last) + 1):
        start, end = timeline.bar_lines[index : index + 2]
        middle_s = float(timeline.seconds(np.array((start + end) / 2 / TICKS_PER_BEAT)))
        key = key_at(piece.keys, middle_s)
        bars.append(Bar(start, end, timeline.metre_of(index), key, line=start))
    bars[0] = _opening_bar(bars[0], first, voices, timeline)
    return bars


def _opening_bar(bar: Bar, first: int, voices: list[list[Event]], timeline: Timeline) -> Bar:
    """Return the bar as a pickup, unless the music fills most of it."""
    line = bar.end - timeline.metre.beats * TICKS_PER_BEAT
    if first < line:
        return bar
    beat = first - first % TICKS_PER_BEAT
    openings = (takewhile(lambda event: event.start < beat + TICKS_PER_BEAT, v) for v in voices)
    edges = (tick for events in openings for event in events for tick in (event.start, event.end))
    plain = all(t % timeline.plain_step == 0 for t in edges if t < beat + TICKS_PER_BEAT)
    start = first if plain else beat
    start = start if bar.end - start <= start - line else line
    return replace(bar, start=start, line=line, metre=timeline.metre)


def _written_part(
    part: Part, staves: list[Lines], bars: list[Bar], timeline: Timeline
) -> WrittenPart:
    instrument = instrument_of(part)
    written = []
    for number, lines in enumerate(staves):
        voices = [_voices_of_bar(lines.voices, bar, timeline) for bar in bars]
        if not instrument.pitched:
            written.append(Staff([instrument.clefs[0]] * len(bars), voices))
            continue
        mark_accidentals(bars, voices)
        allowed = instrument.clefs[::-1] if number else instrument.clefs
        if "bass" in allowed and number == 0:
            allowed = (*allowed, OCTAVE_ABOVE_TREBLE)
        clefs, changes = choose_clefs(
            bars, voices, allowed, at_home=len(staves) == 2, fixed=instrument == VOICE
        )
        marks = sorted(lines.marks + changes, key=lambda mark: mark.tick)
        written.append(Staff(clefs, voices, marks))
    if part.open_strings and len(staves) == 1 and instrument.open_strings:
        fretted = [_fretted(voice) for voice in staves[0].voices]
        voices = [_voices_of_bar(fretted, bar, timeline) for bar in bars]
        for symbol in (symbol for bar in voices for voice in bar for symbol in voice):
            # The staff above shows the rhythm.
            symbol.beams, symbol.hidden = (), symbol.event is None
        written.append(Staff([TABLATURE] * len(bars), voices))
    return WrittenPart(part, instrument.name.capitalize(), written)


def _fretted(voice: list[Event]) -> list[Event]:
    """Return the events with only the notes that have a string, one to each."""
    events = (
        Event(e.start, e.end, list({head.string: head for head in e.heads if head.string}.values()))
        for e in voice
    )
    return [event for event in events if event.heads]


def _voices_of_bar(voices: list[list[Event]], bar: Bar, timeline: Timeline) -> list[list[Symbol]]:
    filled = [symbols_of_bar(events, bar, timeline) for events in voices or [[]]]
    filled = [voice for voice in filled if any(symbol.event for symbol in voice)] or filled[:1]
    for voice in filled:
        add_beams(voice, bar, timeline)
    if len(filled) == 2:
        # One voice's rests are enough to count the bar by, and a sparse voice's would crowd it.
        sparser = min(filled[::-1], key=_sounding_ticks)
        if 2 * _sounding_ticks(sparser) <= bar.end - bar.start:
            for symbol in sparser:
                symbol.hidden = not (symbol.event or symbol.tuplet)
    return filled


def _sounding_ticks(voice: list[Symbol]) -> int:
    return sum(symbol.end - symbol.start for symbol in voice if symbol.event)
