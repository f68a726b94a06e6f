"""What the beat network reads: one row for each group of notes that start together.

Training builds its inputs here too, so a change to this file needs a new network.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.grid import Metre
from ost_transcribe.music.instruments import (
    BASS,
    DRUM_KIT,
    DRUMS,
    GUITAR,
    OTHER,
    PIANO,
    UNNAMED,
    VOICE,
)
from ost_transcribe.music.piece import Part

ROLES = (UNNAMED, PIANO, GUITAR, VOICE, BASS, OTHER, DRUMS)
"""The instruments that the network tells apart."""
ONSET, KEY_UP, OFFSET, PITCH, VELOCITY, ROLE = range(6)
"""The columns of a table of notes."""
METRES = tuple(map(Metre.parse, ("2/4", "3/4", "4/4", "2/2", "3/8", "6/8", "9/8", "12/8")))
PHASES = 24
"""The places within a beat that the network chooses from."""
MOST_BEATS = 4
PERIODS_S = np.geomspace(0.14, 3.4, 48)
"""The lengths of a beat that it chooses from."""
GROUPS_PER_BLOCK = 8
"""It names a metre and a tempo once in each block."""
WINDOW_BEATS = 0.75 * 2.0 ** np.arange(6)
"""How far either way each octave of its oscillators listens."""

_USUAL_PERIOD_S = 0.6
_CHORD_GAP_S, _CHORD_SPAN_S = 0.035, 0.06
_REGISTERS = np.arange(30, 97, 11)
_FIGURE_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 16)
_HARMONY_BEATS = (0.5, 1, 2, 3, 4)
_MAJOR_SCALE = np.array([1.2, 0, 1, 0, 1.2, 1, 0, 1.1, 0.2, 1.1, 0, 1])
_DRUM_OF_KEY = np.full(128, len(DRUM_KIT))
for _index, _drum in enumerate(DRUM_KIT):
    _DRUM_OF_KEY[list(_drum.keys)] = _index


def note_table(parts: Iterable[Part]) -> Floats:
    """Return a row for each note and drum hit, in order of onset."""
    rows = []
    for part in parts:
        role = ROLES.index(part.instrument if part.instrument in ROLES else OTHER)
        rows += [(n.onset_s, n.key_up_s, n.offset_s, n.pitch, n.velocity, role) for n in part.notes]
    table = np.array(rows, float).reshape(-1, ROLE + 1)
    return table[np.argsort(table[:, ONSET], kind="stable")]


def nearest_metre(metre: Metre) -> int | None:
    """Return the index of the known metre that is counted alike, such as 6/8 for 6/4."""
    if metre in METRES:
        return METRES.index(metre)
    counts = [(known.beats, known.units_per_beat) for known in METRES]
    count = metre.beats, metre.units_per_beat
    return counts.index(count) if count in counts else None


@dataclass(frozen=True)
class OnsetGroups:
    notes: Floats
    """A `note_table` that is not empty."""

    @cached_property
    def firsts(self) -> Integers:
        """The index of each group's first note."""
        firsts, began_s, previous_s = [], -np.inf, -np.inf
        for index, onset_s in enumerate(self.notes[:, ONSET].tolist()):
            if onset_s - previous_s > _CHORD_GAP_S or onset_s - began_s > _CHORD_SPAN_S:
                firsts.append(index)
                began_s = onset_s
            previous_s = onset_s
        return np.array(firsts)

    @cached_property
    def sizes(self) -> Integers:
        return np.diff(self.firsts, append=len(self.notes))

    @cached_property
    def times_s(self) -> Floats:
        return self.mean(self.notes[:, ONSET])

    def mean(self, values: Floats) -> Floats:
        """Return each group's mean of a value that every note has."""
        return np.add.reduceat(values, self.firsts) / self.sizes

    def network_inputs(self, periods_s: Floats | None, metre: int | None) -> dict[str, Any]:
        """Return the inputs, given roughly the beat's length at each group and one of `METRES`.

        Time is counted in beats of that length, so that a figure looks alike at any tempo.
        """
        count = len(self.firsts)
        hints = np.zeros((count, len(METRES) + 1))
        hints[:, -1] = periods_s is not None
        if metre is not None:
            hints[:, metre] = 1
        if periods_s is None:
            periods_s = np.full(count, _USUAL_PERIOD_S)
        gaps = self._gaps_s / periods_s
        clock = np.cumsum(gaps) - gaps
        columns = [
            self._untimed_features,
            hints,
            _soft_bins(np.log2(periods_s), -2.5, 1.5, 7),
            _soft_bins(np.log2(gaps), -4.67, 2.33, 22),
            np.log(self._lengths_s / periods_s[:, None]) / 2,
            *(self._harmony_change(clock, reach) for reach in _HARMONY_BEATS),
        ]
        edges = clock[:, None] + np.concatenate([-WINDOW_BEATS, WINDOW_BEATS])
        return {
            "features": _side_by_side(columns),
            "clock": clock.astype(np.float32),
            "windows": np.searchsorted(clock, edges.T).T,
        }

    @cached_property
    def _gaps_s(self) -> Floats:
        return np.maximum(np.diff(self.times_s, append=self.times_s[-1] + 2), 0.01)

    @cached_property
    def _pitched(self) -> Floats:
        return (self.notes[:, ROLE] != ROLES.index(DRUMS)).astype(float)

    @cached_property
    def _outer_notes(self) -> tuple[Integers, Integers]:
        """The index of each group's lowest and highest note. A drum only stands in for none."""
        pitches, drums = self.notes[:, PITCH], 1 - self._pitched
        groups = 512 * np.repeat(np.arange(len(self.firsts)), self.sizes) + 256 * drums
        lowest, highest = (np.argsort(groups + sign * pitches, kind="stable") for sign in (1, -1))
        return lowest[self.firsts], highest[self.firsts]

    @cached_property
    def _lengths_s(self) -> Floats:
        """How long the longest, lowest and highest notes are held, and how long they sound."""
        lengths_s = self.notes[:, [KEY_UP, OFFSET]] - self.notes[:, [ONSET]]
        lengths_s = np.clip(lengths_s * self._pitched[:, None], 0.04, 4)
        outer = (lengths_s[notes] for notes in self._outer_notes)
        return np.column_stack([np.maximum.reduceat(lengths_s, self.firsts), *outer])

    @cached_property
    def _pitch_classes(self) -> Integers:
        """Each note's, counted from the major key that fits all the notes best."""
        classes = np.round(self.notes[:, PITCH]).astype(int) % 12
        counts = np.bincount(classes, self._pitched, 12)
        fits = counts[(np.arange(12)[:, None] + np.arange(12)) % 12] @ _MAJOR_SCALE
        return (classes - fits.argmax()) % 12

    @cached_property
    def _chroma_totals(self) -> Floats:
        lengths_s = np.clip(self.notes[:, KEY_UP] - self.notes[:, ONSET], 0.1, 0.8)
        weights = self._pitched * np.sqrt(lengths_s) * 2 ** ((60 - self.notes[:, PITCH]) / 30)
        chroma = self._histogram(self._pitch_classes, 12, weights)
        return np.vstack([np.zeros(12), chroma.cumsum(axis=0)])

    def _histogram(self, kinds: Integers, width: int, weights: Floats) -> Floats:
        rows = np.repeat(width * np.arange(len(self.firsts)), self.sizes)
        totals = np.bincount(rows + kinds, weights, width * len(self.firsts))
        return totals.astype(float, copy=False).reshape(-1, width)

    def _harmony_change(self, clock: Floats, reach: float) -> Floats:
        totals = self._chroma_totals
        earlier, later = (totals[np.searchsorted(clock, clock + r * reach)] for r in (-1.1, 0.9))
        return 1 - 2 * _dot(_unit(totals[:-1] - earlier), _unit(later - totals[:-1]))

    @cached_property
    def _untimed_features(self) -> Floats:
        columns = [*self._pitch_features(), *self._weight_features(), *self._overlap_features()]
        ratios = np.diff(np.log2(self._gaps_s), prepend=0)
        columns += [_soft_bins(ratios, -2.33, 2.33, 15), np.tanh(4 * ratios)]
        return _side_by_side(columns)

    def _pitch_features(self) -> Iterable[Floats]:
        pitches, pitched = self.notes[:, PITCH], self._pitched
        chroma = np.minimum(self._histogram(self._pitch_classes, 12, pitched), 1)
        yield chroma
        yield np.sqrt(self._histogram(np.digitize(pitches, _REGISTERS), 8, pitched))
        yield np.eye(12)[self._pitch_classes[self._outer_notes[0]]] * chroma
        chroma = _unit(chroma)
        for lag in _FIGURE_LENGTHS:
            yield _dot(chroma, np.roll(chroma, lag, axis=0))
        for outer in self._outer_notes:
            has_pitch = pitched[outer]
            # Drums alone leave the line where it was.
            line = pitches[outer][np.maximum.accumulate(np.arange(len(outer)) * (has_pitch > 0))]
            steps = np.diff(line, prepend=line[0])
            yield (line - 60) / 18
            yield has_pitch * np.clip(line - _local_mean(line), -24, 24) / 10
            yield has_pitch[:, None] * _soft_bins(np.arcsinh(steps), -3, 3, 7)
            for lag in _FIGURE_LENGTHS[1:6]:
                yield has_pitch * np.exp(-np.abs(steps - np.roll(steps, lag)) / 2)

    def _weight_features(self) -> Iterable[Floats]:
        pitched, velocities = self._pitched, self.notes[:, VELOCITY]
        roles = self.notes[:, ROLE].astype(int)
        usual = np.bincount(roles, velocities) / np.maximum(np.bincount(roles), 1)
        loudness = (velocities - usual[roles]) / (velocities.std() + 4)
        drums = _DRUM_OF_KEY[self.notes[:, PITCH].astype(int)]
        hits = self._histogram(drums, len(DRUM_KIT) + 1, (1 - pitched) * np.exp(loudness / 3))
        yield np.minimum(hits, 2) * 1.5
        yield np.sqrt(self._histogram(roles, len(ROLES), np.ones(len(roles))))
        for values in (
            np.maximum.reduceat(loudness, self.firsts),
            loudness[self._outer_notes[0]],
            np.log(self.sizes),
        ):
            yield values / 2
            yield values - _local_mean(values)

    def _overlap_features(self) -> Iterable[Floats]:
        onsets_s = self.notes[self._pitched > 0, ONSET]
        begun = np.searchsorted(onsets_s, self.notes[self.firsts, ONSET])
        for column in (KEY_UP, OFFSET):
            ends_s = np.sort(self.notes[self._pitched > 0, column])
            before, after = (np.searchsorted(ends_s, self.times_s + s) for s in (-0.06, 0.1))
            yield np.log1p(np.maximum(begun - after, 0))
            yield np.log1p(after - before)
        yield np.tanh(np.log(self._lengths_s[:, ::2] / self._gaps_s[:, None]))


def padded(arrays: dict[str, Any], groups: int) -> dict[str, Any]:
    """Return the arrays with rows of zeros added, up to this many groups."""
    return {
        name: np.concatenate([rows, np.zeros((groups - len(rows), *rows.shape[1:]), rows.dtype)])
        for name, rows in arrays.items()
    }


def _side_by_side(columns: list[Floats]) -> Floats:
    return np.concatenate([each.reshape(len(each), -1) for each in columns], 1, dtype=np.float32)


def _soft_bins(values: Floats, low: float, high: float, count: int) -> Floats:
    """Return each value shared between the two nearest of `count` even steps."""
    places = np.clip((values - low) / (high - low), 0, 1).astype(np.float32) * (count - 1)
    return np.maximum(1 - np.abs(places[:, None] - np.arange(count, dtype=np.float32)), 0)


def _local_mean(values: Floats, reach: int = 6) -> Floats:
    totals = np.concatenate([[0], values.cumsum()])
    indices = np.arange(len(values))
    starts, ends = np.maximum(indices - reach, 0), np.minimum(indices + reach + 1, len(values))
    return (totals[ends] - totals[starts]) / (ends - starts)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def _unit(rows: Floats) -> Floats:
    return rows / np.sqrt(_dot(rows, rows) + 1e-6)[:, None]
