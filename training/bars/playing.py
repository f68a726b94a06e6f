"""Plays a passage as a person might: with rubato, ornaments, articulation, accents and pedal."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import (
    KEY_UP,
    METRES,
    OFFSET,
    ONSET,
    PITCH,
    ROLE,
    VELOCITY,
)
from ost_transcribe.arrays import Booleans, Floats
from training.bars.passages import LENGTH, MARK, STACCATO, START, TRILL
from training.chance import Chance

PLACE = 6
"""The column that a performance adds to a table of notes: the written place, in beats."""
_QUICKEST_RUN_S = 0.062


@dataclass(frozen=True)
class Performance:
    notes: Floats
    beats_s: Floats
    """From a downbeat at or before the first note, to past the last."""
    metre: int


def play_to_pulse(notes: Floats, metre: int, period_s: float, chance: Chance) -> Performance:
    """Return music that has its own timing and dynamics, to a click or drifting as a band does."""
    beats = int((notes[:, START] + notes[:, LENGTH]).max()) + 3
    drift = chance.one_of((0, 0, 0.01, 0.03)) * chance.wander(beats, chance.between(4, 30))
    beats_s = np.cumsum(period_s * np.exp(drift))
    ends = np.column_stack([notes[:, START], notes[:, START] + notes[:, LENGTH]])
    times_s = np.interp(ends, np.arange(beats), beats_s)[:, [0, 1, 1]]
    times_s += _shared_noise(notes[:, START], chance)[:, None] * chance.between(0.002, 0.022)
    table = np.column_stack([times_s, notes[:, [PITCH, VELOCITY, ROLE, START]]])
    return Performance(table, beats_s, metre)


def play_score(
    notes: Floats, metre: int, period_s: float, chance: Chance, *, freedom: float
) -> Performance:
    """Return a score as played. `freedom` runs from 0 for a metronome to 1 for a nocturne."""
    bar = METRES[metre].beats
    places, times_s = _rubato(notes, bar, period_s, chance, freedom)
    onsets_s = np.interp(notes[:, START], places, times_s)
    lengths_s = np.interp(notes[:, START] + notes[:, LENGTH], places, times_s) - onsets_s
    velocities = _dynamics(notes, bar, chance)
    key_ups_s = onsets_s + _articulated(lengths_s, notes[:, MARK] == STACCATO, chance)
    onsets_s += _asynchrony_s(notes, chance, min(freedom, 1.3))
    key_ups_s = np.maximum(key_ups_s, onsets_s + chance.uniform(0.03, 0.09, len(notes)))
    columns = [onsets_s, key_ups_s, key_ups_s, notes[:, PITCH], velocities]
    table = np.column_stack([*columns, notes[:, ROLE], notes[:, START]])
    graces = notes[:, LENGTH] == 0
    table[graces, PLACE] = np.interp(onsets_s[graces], times_s, places)
    table = _with_trills(table, notes[:, MARK] == TRILL, lengths_s, chance)
    added = np.isnan(table[:, PLACE])
    table[added, PLACE] = np.interp(table[added, ONSET], times_s, places)
    beats_s = np.interp(np.arange(int(places[-1]) + 1), places, times_s)
    if chance.happens(0.45 + 0.5 * freedom):
        _press_pedal(table, beats_s, bar, chance)
    return Performance(table, beats_s, metre)


def _shared_noise(starts: Floats, chance: Chance) -> Floats:
    """Return standard normal noise that the notes of a chord share."""
    return chance.standard_normal(2048)[np.round(12 * starts).astype(int) % 2048]


def _rubato(
    notes: Floats, bar: int, period_s: float, chance: Chance, freedom: float
) -> tuple[Floats, Floats]:
    """Return every onset and beat, in beats and in seconds."""
    beats = int((notes[:, START] + notes[:, LENGTH]).max()) + 3
    onsets = np.unique(notes[:, START].round(3))
    places = np.union1d(onsets, np.arange(beats))
    gaps = np.diff(onsets, append=beats)
    period_s = max(period_s, _QUICKEST_RUN_S / float(np.quantile(gaps, 0.3)))

    def amount(most: float) -> float:
        return freedom * most * chance.uniform(0.2, 1)

    beat_s = min(period_s, 1.0)
    slowing = amount(0.16) * chance.wander(beats, chance.between(5, 25) / beat_s)
    slowing += amount(0.14) * chance.wander(beats, chance.between(1, 4) / beat_s)
    slowing += amount(0.08) * chance.standard_normal(beats)
    slowing += amount(0.07) * np.resize(chance.standard_normal(bar), beats)
    phrase = bar * chance.one_of((2, 4, 4, 8))
    through = (np.arange(beats) + bar * chance.whole(0, 7)) % phrase / (phrase - 1)
    slowing += amount(0.4) * through**6 * chance.random(beats // phrase + 1).repeat(phrase)[:beats]

    steps = np.interp(places[:-1], np.arange(beats) + 0.4, slowing)
    gap = np.log(gaps[np.maximum(np.searchsorted(onsets, places[:-1], "right") - 1, 0)])
    contrast = np.clip(gap - np.median(gap), -1.5, 2)
    steps += chance.normal(-0.03, 0.07) * freedom * contrast
    steps += amount(0.12) * (places[1:] % bar == 0) + amount(0.1) * (places[:-1] % bar == 0)
    steps += (amount(0.11) + 0.04 * (freedom > 0)) * chance.standard_normal(len(steps))
    # Breaths and fermatas come mostly on long notes.
    pauses = chance.random(len(steps)) < amount(0.012) * np.exp(1.5 * contrast)
    steps += pauses * chance.exponential(0.35, len(steps))
    steps_s = np.diff(places) * period_s * np.exp(steps.clip(-1.5, 2))
    return places, np.concatenate([[0], np.cumsum(steps_s)])


def _dynamics(notes: Floats, bar: int, chance: Chance) -> Floats:
    starts = notes[:, START]
    swell = chance.wander(int(starts[-1]) + 1, chance.between(3, 16))[starts.astype(int)]
    lengths = np.log(notes[:, LENGTH] + 0.1)
    return (
        chance.uniform(50, 80)
        + chance.uniform(3, 14) * swell
        + chance.uniform(0, 0.6) * np.clip(notes[:, PITCH] - 62, -14, 18)
        + chance.uniform(0, 6) * (lengths - lengths.mean())
        + chance.normal(2, 2) * (starts % 1 == 0)
        + chance.normal(2, 2) * (starts % bar == 0)
        + chance.uniform(1, 5) * _shared_noise(starts, chance)
        + chance.normal(0, chance.uniform(3, 8), len(notes))
    )


def _articulated(lengths_s: Floats, staccato: Booleans, chance: Chance) -> Floats:
    """Return how long the keys are held. Under the pedal, long notes too are let go early."""
    count = len(lengths_s)
    held = chance.weighted({1.05: 3, 0.9: 3, 0.7: 2, 0.5: 1})
    held_s = lengths_s * np.minimum(
        held * np.exp(chance.normal(0, chance.uniform(0.05, 0.3), count)), 1.05
    )
    held_s += chance.normal(0, 0.02, count)
    detaching = chance.wander(count, 40) + chance.normal(0, 0.5, count) > chance.uniform(0, 2.5)
    short = (staccato & (chance.random(count) < 0.85)) | (
        detaching & (lengths_s < chance.between(0.25, 1.2))
    )
    return np.where(short, np.minimum(held_s, 0.07 + 0.12 * lengths_s), held_s)


def _asynchrony_s(notes: Floats, chance: Chance, freedom: float) -> Floats:
    """Return how late each note is: tunes lead, chords are rolled and grace notes come first."""
    starts, pitches = notes[:, START], notes[:, PITCH]
    late_s = chance.normal(0, (0.004 + 0.012 * freedom) * chance.uniform(0.5, 1.3), len(notes))
    late_s *= freedom > 0
    lean_s = chance.uniform(-0.012, 0.003) + 0.012 * chance.random() * _shared_noise(starts, chance)
    rolled = _shared_noise(starts, chance) > chance.uniform(1.5, 3.5)
    late_s += freedom * (lean_s + 0.05 * rolled) * np.clip(pitches - 62, -24, 24) / 12
    graces = notes[:, LENGTH] == 0
    ahead = np.cumsum(graces[::-1])[::-1]
    ahead -= np.append(ahead, 0)[np.searchsorted(starts, starts, "right")]
    return late_s - graces * np.minimum(ahead, 8) * chance.uniform(0.05, 0.1)


def _with_trills(table: Floats, trilled: Booleans, lengths_s: Floats, chance: Chance) -> Floats:
    """Return the notes with the marked trills played, and a few mordents that are not marked."""
    mordents = (chance.random(len(table)) < chance.one_of((0, 0, 0.01))) & (lengths_s > 0.25)
    added = [table]
    for index in np.flatnonzero(trilled | mordents):
        step_s = chance.uniform(0.06, 0.1)
        count = max(int(lengths_s[index] / step_s), 2) if trilled[index] else 3
        table[index, [KEY_UP, OFFSET]] = table[index, ONSET] + step_s
        rows = np.tile(table[index], (count - 1, 1))
        rows[:, :PITCH] += step_s * np.arange(1, count)[:, None]
        rows[::2, PITCH] += chance.whole(1, 2)
        rows[:, PLACE] = np.nan
        added.append(rows)
    return np.concatenate(added)


def _press_pedal(table: Floats, beats_s: Floats, bar: int, chance: Chance) -> None:
    """Let notes sound on until the pedal next lifts, which it does on some beats and bass notes."""
    counts = np.arange(len(beats_s)) % bar
    likelihood = np.where(counts == 0, chance.uniform(0.5, 1), chance.uniform(0.05, 0.9))
    low = table[:, PITCH] < np.quantile(table[:, PITCH], 0.3)
    stray = chance.random(len(table)) < chance.between(0.01, 0.15) * (1 + 3 * low)
    lifts_s = np.sort([*beats_s[chance.random(len(counts)) < likelihood], *table[stray, ONSET]])
    lifts_s = np.append(lifts_s + chance.normal(0.03, 0.04, len(lifts_s)), beats_s[-1])
    lifts_s.sort()
    pressed = chance.wander(len(lifts_s), 6) + chance.normal(0, 0.5, len(lifts_s))
    following = np.minimum(np.searchsorted(lifts_s, table[:, KEY_UP]), len(lifts_s) - 1)
    caught = pressed[following] > chance.uniform(-2, 1)
    caught &= table[:, KEY_UP] > lifts_s[following - 1] + chance.uniform(0.08, 0.2)
    table[caught, OFFSET] = np.maximum(lifts_s[following], table[:, KEY_UP])[caught]
