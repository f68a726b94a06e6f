"""The clefs and octave signs that keep a staff's notes near its lines."""

from itertools import groupby

import numpy as np

from ost_transcribe.engraving.notation import Bar, Mark, Symbol
from ost_transcribe.sequences.viterbi import viterbi

OCTAVE_ABOVE_TREBLE = "8va"
_MIDDLE_LINES = {"treble": 71, "bass": 50, "treble8vb": 59, "bass8vb": 38, OCTAVE_ABOVE_TREBLE: 83}
_FREE_SEMITONES = 11
_AWAY_COST = 1.0
_CHANGE_COST = 3.0
_SEMITONES_A_LEDGER_LINE = 3.5


def choose_clefs(
    staff: list[list[list[Symbol]]], allowed: tuple[str, ...], *, at_home: bool, fixed: bool = False
) -> list[str]:
    """Return a clef for each bar. With `at_home` the first one is preferred."""
    middles = np.array([_MIDDLE_LINES[clef] for clef in allowed])
    away = [at_home * (clef != allowed[0]) + (clef == OCTAVE_ABOVE_TREBLE) for clef in allowed]
    costs = np.zeros((len(staff), len(allowed)))
    for bar, voices in enumerate(staff):
        events = (s.event for voice in voices for s in voice if s.event)
        if pitches := [head.pitch for event in events for head in event.heads]:
            beyond = np.maximum(abs(np.array(pitches)[:, None] - middles) - _FREE_SEMITONES, 0)
            ledger_lines = beyond / _SEMITONES_A_LEDGER_LINE
            costs[bar] = (ledger_lines**2).sum(axis=0) / np.sqrt(len(pitches))
            costs[bar] += _AWAY_COST * np.array(away)
    changes = np.where(np.eye(len(allowed)), 0, np.inf if fixed else _CHANGE_COST)
    return [allowed[index] for index in viterbi(-costs, -changes)]


def octave_marks(clefs: list[str], bars: list[Bar], staff: list[list[list[Symbol]]]) -> list[Mark]:
    """Return the start and the end of each passage that is written an octave down."""
    marks = []
    for clef, run in groupby(range(len(bars)), clefs.__getitem__):
        notes = [s for bar in run for voice in staff[bar] for s in voice if s.event]
        if clef == OCTAVE_ABOVE_TREBLE and notes:
            marks.append(Mark(min(note.start for note in notes), "octave-shift", "down"))
            marks.append(Mark(max(note.end for note in notes), "octave-shift", "stop"))
    return marks
