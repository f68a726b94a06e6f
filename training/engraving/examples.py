"""Stretches of scores as someone might play them, with how each note is written."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ost_transcribe.analysis.beat_tracking.features import (
    KEY_UP,
    OFFSET,
    ONSET,
    PITCH,
    ROLE,
    VELOCITY,
    nearest_metre,
)
from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.music.grid import Grid, Metre
from training.bars.corpus.score import Score
from training.bars.passages import STACCATO, TRILL
from training.bars.playing import play_score
from training.bars.prepare import regular_stretches
from training.chance import Chance
from training.engraving import touch
from training.engraving.corpus import SHARES, Corpus

WRITTEN = np.dtype(
    [(name, "i4") for name in ("start", "end", "pitch", "fifths", "sharps", "staff", "voice")]
    + [("staccato", "?"), ("trill", "?"), ("two_stems", "?")]
)
"""A note of a score, timed in ticks from a downbeat. A grace note ends where it starts."""

_FEWEST_NOTES = 150
_ROOM_FOR_GRACES_S = 1.0
_OPENING_SHARE = 0.15
_SHARES_MISSED = (0, 0, 0.02, 0.06)


@dataclass(frozen=True)
class Stretch:
    notes: NDArray[Any]
    metre: Metre
    period_s: float
    sung: bool


@dataclass(frozen=True)
class Example:
    written: NDArray[Any]
    played: Performance
    """Its `indices` are rows of `written`, or lie past them for the extra notes of ornaments."""
    timeline: Timeline


class Examples:
    def __init__(
        self, corpus: Corpus, chance: Chance, *, distorted: bool = True, with_tunes: bool = True
    ) -> None:
        """With `distorted`, some lack notes, change octave, or have their beat wrong."""
        self._chance, self._distorted = chance, distorted
        self._stretches = {
            name: [stretch for score in scores for stretch in _stretches(score)]
            for name, scores in corpus.items()
        }
        self._weights = {
            name: np.cumsum(
                [len(s.notes) ** 0.6 * (0.3 * with_tunes if s.sung else 1) for s in stretches]
            )
            for name, stretches in self._stretches.items()
        }

    def draw(self, most_notes: int) -> Example:
        chance = self._chance
        name = chance.weighted(SHARES)
        weights = self._weights[name]
        stretch = self._stretches[name][np.searchsorted(weights, chance.uniform(0, weights[-1]))]
        spare = max(len(stretch.notes) - most_notes, 0)
        first = 0 if chance.happens(_OPENING_SHARE) else chance.whole(0, spare)
        notes, metre = stretch.notes[first : first + most_notes].copy(), stretch.metre
        period_s = stretch.period_s * np.exp(chance.normal(-0.05, 0.2))
        if self._distorted:
            metre, period_s = _distort(notes, metre, period_s, chance)
            notes = _thinned(notes, metre, chance)
            notes["pitch"] += 12 * chance.weighted({0: 30, 1: 1, -1: 1})
        bar_ticks = metre.beats * TICKS_PER_BEAT
        _shift(notes, -(notes["start"].min() // bar_ticks) * bar_ticks)
        _transpose(notes, chance.whole(-3, 3))
        return _play(notes, metre, period_s, chance)


def _stretches(score: Score) -> list[Stretch]:
    top = score.staves.index("keyboard")
    staves = score.notes["staff"]
    players = [((staves == top) | (staves == top + 1), False)]
    players += [(staves == 0, True)] * (top > 0)
    found = []
    for metre, downbeat, start, end, quarters_per_minute in regular_stretches(score):
        inside = (score.notes["start"] > start - 1e-4) & (score.notes["start"] < end - 1e-4)
        for own, sung in players:
            rows = score.notes[inside & own]
            if len(rows) < _FEWEST_NOTES or nearest_metre(metre) is None:
                continue
            notes = np.zeros(len(rows), WRITTEN)
            for name in ("pitch", "fifths", "voice", "staccato", "trill"):
                notes[name] = rows[name]
            ticks_per_quarter = TICKS_PER_BEAT / metre.quarters_per_beat
            notes["start"] = np.round((rows["start"] - downbeat) * ticks_per_quarter)
            notes["end"] = np.round((rows["start"] + rows["length"] - downbeat) * ticks_per_quarter)
            notes["staff"] = 0 if sung else rows["staff"] - top
            bars = np.searchsorted(score.bars["start"], rows["start"] + 1e-3) - 1
            notes["sharps"] = score.bars["sharps"][bars]
            period_s = 60 * metre.quarters_per_beat / quarters_per_minute
            found.append(Stretch(_without_unisons(notes), metre, period_s, sung))
    return found


def _without_unisons(notes: NDArray[Any]) -> NDArray[Any]:
    """Keep the longer of two notes that share a key."""
    order = np.lexsort((-notes["end"], notes["pitch"], notes["start"]))
    ordered = notes[order]
    repeats = (np.diff(ordered["start"]) == 0) & (np.diff(ordered["pitch"]) == 0)
    repeats &= ordered["end"][1:] > ordered["start"][1:]
    shorter = (np.diff(ordered["end"]) < 0) & (np.diff(ordered["staff"]) == 0)
    notes["two_stems"][order[:-1][repeats & shorter]] = True
    return np.delete(notes, order[1:][repeats])


def _distort(
    notes: NDArray[Any], metre: Metre, period_s: float, chance: Chance
) -> tuple[Metre, float]:
    """Move the notes as a beat tracker's mistakes would, which also makes syncopations."""
    simple = metre.units_per_beat == 1
    if simple and metre.beats != 3 and chance.happens(0.12):
        factor = 2 if period_s > 0.7 else 0.5
        for edge in ("start", "end"):
            notes[edge] = np.round(notes[edge] * factor)
        metre, period_s = chance.one_of((Metre(2, 4), Metre(4, 4))), period_s / factor
    if chance.happens(0.1):
        _shift(notes, TICKS_PER_BEAT * chance.whole(1, 3))
    if chance.happens(0.04):
        _shift(notes, TICKS_PER_BEAT // (2 if simple else 3))
    return metre, period_s


def _thinned(notes: NDArray[Any], metre: Metre, chance: Chance) -> NDArray[Any]:
    """Return the notes without those that are missed, and at times with one hand entering late."""
    kept = chance.random(len(notes)) >= chance.one_of(_SHARES_MISSED)
    if chance.happens(0.1):
        entry = notes["start"][0] + chance.whole(1, 4) * metre.beats * TICKS_PER_BEAT
        entry = min(entry, notes["start"][len(notes) // 4])
        kept &= (notes["start"] >= entry) | (notes["staff"] == chance.weighted({1: 2, 0: 1}))
    return notes[kept]


def _shift(notes: NDArray[Any], ticks: int) -> None:
    notes["start"] += ticks
    notes["end"] += ticks


def _transpose(notes: NDArray[Any], semitones: int) -> None:
    fifths = (notes["sharps"][0] + 7 * semitones + 6) % 12 - 6 - notes["sharps"][0]
    notes["pitch"] += semitones
    notes["fifths"] += fifths
    notes["sharps"] += fifths


def _play(notes: NDArray[Any], metre: Metre, period_s: float, chance: Chance) -> Example:
    table = np.zeros((len(notes), ROLE + 1))
    table[:, 0] = notes["start"] / TICKS_PER_BEAT
    table[:, 1] = (notes["end"] - notes["start"]) / TICKS_PER_BEAT
    table[:, 2] = np.where(notes["trill"], TRILL, STACCATO * notes["staccato"])
    table[:, PITCH] = notes["pitch"]
    freedom = chance.uniform(0.15, 1.2) * chance.happens(0.96)
    index = nearest_metre(metre)
    assert index is not None
    performance = play_score(table, index, period_s, chance, freedom=freedom)
    rows = performance.notes[:, : VELOCITY + 1]
    rows[:, : OFFSET + 1] += _ROOM_FOR_GRACES_S
    touch.part_the_lines(rows[: len(notes)], notes, chance)
    if freedom:
        touch.vary_graces(rows[: len(notes)], notes, chance)
        touch.roll_chords(rows[: len(notes)], notes, chance)
        if chance.happens(0.25):
            touch.hold_basses(rows[: len(notes)], notes, chance)
        if chance.happens(0.4 * freedom):
            touch.spread_hands(rows[: len(notes)], notes, chance)
    if chance.happens(0.15):  # the pedal is heard only as longer notes
        rows[:, KEY_UP] = rows[:, OFFSET]
    if chance.happens(0.1):
        rows[:, VELOCITY] = 80
    beats_s = _found_beats(performance.beats_s + _ROOM_FOR_GRACES_S, notes["start"], rows, chance)
    downbeats = tuple(range(0, len(beats_s), metre.beats))
    grid = Grid(tuple(beats_s.tolist()), downbeats, metre, 60 / period_s)
    return Example(notes, Performance.of_rows(rows), Timeline(grid))


def _found_beats(beats_s: Floats, starts: Integers, rows: Floats, chance: Chance) -> Floats:
    """Return the beats as a tracker has them: on their chords, and between those a little off."""
    on_beat = np.flatnonzero(starts % TICKS_PER_BEAT == 0)
    beats = starts[on_beat] // TICKS_PER_BEAT
    counts = np.bincount(beats, minlength=len(beats_s))
    struck_s = np.bincount(beats, rows[on_beat, ONSET], len(beats_s)) / np.maximum(counts, 1)
    period_s = np.gradient(beats_s)
    found_s = np.where(counts, struck_s, beats_s + period_s * chance.normal(0, 0.03, len(beats_s)))
    found_s += chance.normal(0, chance.one_of((0.003, 0.01, 0.02)), len(beats_s))
    return np.sort(found_s)
