"""The clefs and octave signs that keep a staff's notes near its lines."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.engraving.notation import Bar, Mark, Symbol
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT
from ost_transcribe.sequences.viterbi import viterbi

OCTAVE_ABOVE_TREBLE = "8va"
_MIDDLE_LINES = {"treble": 71, "bass": 50, "treble8vb": 59, "bass8vb": 38, OCTAVE_ABOVE_TREBLE: 83}
_FREE_SEMITONES = 11
_AWAY_COST = 0.7
_CHANGE_COST = 2.2
_AWKWARD_CHANGE_COST = 2.8
"""Inside a bar, or under a tie."""
_SEMITONES_A_LEDGER_LINE = 3.5


class _Span(NamedTuple):
    """A bar or a part of one, which has one clef."""

    start: int
    opens_bar: bool
    notes: list[Symbol]
    pitches: list[int]
    heads_in_bar: int


def choose_clefs(
    bars: list[Bar],
    staff: list[list[list[Symbol]]],
    allowed: tuple[str, ...],
    *,
    at_home: bool,
    fixed: bool = False,
) -> tuple[list[str], list[Mark]]:
    """Return the clef that each bar opens in, and the marks for changes inside bars and for 8va.

    With `at_home` the first of the allowed clefs is preferred.
    """
    spans = [span for bar, voices in zip(bars, staff, strict=True) for span in _spans(bar, voices)]
    middles = np.array([_MIDDLE_LINES[clef] for clef in allowed])
    away = [at_home * (clef != allowed[0]) + (clef == OCTAVE_ABOVE_TREBLE) for clef in allowed]
    costs = np.zeros((len(spans), len(allowed)))
    for index, span in enumerate(spans):
        if span.pitches:
            beyond = np.maximum(abs(np.array(span.pitches)[:, None] - middles) - _FREE_SEMITONES, 0)
            ledger_lines = beyond / _SEMITONES_A_LEDGER_LINE
            costs[index] = (ledger_lines**2).sum(axis=0) / np.sqrt(span.heads_in_bar)
            costs[index] += _AWAY_COST * np.array(away) * len(span.pitches) / span.heads_in_bar

    def transitions(step: int) -> Floats:
        span = spans[step]
        tied = any(note.start == span.start and note.tied_back for note in span.notes)
        cost = _CHANGE_COST if span.opens_bar and not tied else _AWKWARD_CHANGE_COST
        return np.where(np.eye(len(allowed)), 0, -np.inf if fixed else -cost)

    chosen = [allowed[index] for index in viterbi(-costs, transitions)]
    clefs = ["treble" if clef == OCTAVE_ABOVE_TREBLE else clef for clef in chosen]
    changes = [
        Mark(span.start, "clef", clef)
        for span, (before, clef) in zip(spans[1:], pairwise(clefs), strict=True)
        if clef != before and not span.opens_bar
    ]
    openings = [clef for span, clef in zip(spans, clefs, strict=True) if span.opens_bar]
    return openings, changes + _octave_marks(spans, chosen)


def _spans(bar: Bar, voices: list[list[Symbol]]) -> Iterator[_Span]:
    """Cut a bar of one voice before each note that can follow a clef."""
    cuts = [bar.start]
    if len(voices) == 1:
        cuts += [
            symbol.start
            for before, symbol in pairwise(voices[0])
            if symbol.event
            and not symbol.tied_back
            and (symbol.start % TICKS_PER_BEAT == 0 or not before.event)
            and symbol.beams[:1] in ((), ("begin",))
            and (symbol.opens_tuplet or not symbol.tuplet)
        ]
    notes = [symbol for voice in voices for symbol in voice if symbol.event]
    heads_in_bar = len(_pitches(notes))
    for start, end in pairwise([*cuts, bar.end]):
        own = [note for note in notes if start <= note.start < end]
        yield _Span(start, start == bar.start, own, _pitches(own), heads_in_bar)


def _pitches(symbols: list[Symbol]) -> list[int]:
    return [head.pitch for symbol in symbols if symbol.event for head in symbol.event.heads]


def _octave_marks(spans: list[_Span], clefs: list[str]) -> list[Mark]:
    """Return the start and the end of each passage that is written an octave down."""
    marks = []
    for clef, run in groupby(range(len(spans)), clefs.__getitem__):
        notes = [note for index in run for note in spans[index].notes]
        if clef == OCTAVE_ABOVE_TREBLE and notes:
            marks.append(Mark(min(note.start for note in notes), "octave-shift", "down"))
            marks.append(Mark(max(note.end for note in notes), "octave-shift", "stop"))
    return marks
