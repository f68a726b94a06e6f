"""Plays a passage as a person might: with rubato, ornaments, articulation, accents and pedal.

Pianists shape the lines and the harmony, and seldom mark the bar. A performer that marks it teaches
a network to listen for signs that real playing lacks, so here they are faint and often false.
"""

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
# Mordents and turns, in steps from the written note.
_ORNAMENTS = ((0, 1, 0), (0, -1, 0), (1, 0, 1, 0), (1, 0, -1, 0), (0, 1, 0, -1, 0))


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
    exact = not freedom and chance.happens(0.6)
    key_ups_s = onsets_s + (lengths_s if exact else _held_s(notes, lengths_s, chance))
    onsets_s += _asynchrony_s(notes, chance, min(freedom, 1.3))
    key_ups_s = np.maximum(key_ups_s, onsets_s + chance.uniform(0.03, 0.07, len(notes)))
    columns = [onsets_s, key_ups_s, key_ups_s, notes[:, PITCH], velocities]
    table = np.column_stack([*columns, notes[:, ROLE], notes[:, START]])
    graces = notes[:, LENGTH] == 0
    table[graces, PLACE] = np.interp(onsets_s[graces], times_s, places)
    table = _with_ornaments(table, notes[:, MARK] == TRILL, lengths_s, chance)
    added = np.isnan(table[:, PLACE])
    table[added, PLACE] = np.interp(table[added, ONSET], times_s, places)
    beats_s = np.interp(np.arange(int(places[-1]) + 1), places, times_s)
    if not exact:
        if chance.happens(0.45 + 0.5 * freedom):
            _press_pedal(table, beats_s, bar, chance)
        _lift_keys(table, chance)
    return Performance(table, beats_s, metre)


def _shared_noise(starts: Floats, chance: Chance) -> Floats:
    """Return standard normal noise that the notes of a chord share."""
    return chance.standard_normal(2048)[np.round(12 * starts).astype(int) % 2048]


def _habit(places: Floats, bar: int, chance: Chance) -> Floats:
    """Return noise that recurs in each beat or bar, as a figure's does, and comes and goes."""
    cycle = 12 * chance.one_of((1, 1, 2, bar, 2 * bar))
    pattern = chance.standard_normal(cycle)[np.round(12 * places).astype(int) % cycle]
    return pattern * _passages(places, chance)


def _passages(places: Floats, chance: Chance) -> Floats:
    """Return standard normal noise that holds for some beats, and changes on any note."""
    count = int(places.max() / chance.between(3, 24)) + 1
    changes = np.sort(chance.uniform(0, places.max(), count))
    return chance.standard_normal(count + 1)[np.searchsorted(changes, places)]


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
    slowing += amount(0.06) * chance.standard_t(4, beats)
    slowing += amount(0.1) * _passages(np.arange(beats, dtype=float), chance)
    phrase = bar * chance.one_of((2, 4, 4, 8))
    through = (np.arange(beats) + chance.whole(0, phrase)) % phrase / (phrase - 1)
    slowing += amount(0.4) * through**6 * chance.random(beats // phrase + 1).repeat(phrase)[:beats]
    slowing += amount(0.5) * chance.happens(0.4) * np.exp(-np.arange(beats) / chance.between(1, 5))

    steps = np.interp(places[:-1], np.arange(beats) + 0.4, slowing)
    latest = np.maximum(np.searchsorted(onsets, places[:-1], "right") - 1, 0)
    gap = np.log(gaps[latest])
    contrast = np.clip(gap - np.median(gap), -1.5, 2)
    steps += chance.normal(-0.02, 0.09) * freedom * contrast
    steps += freedom * chance.normal(0.01, 0.03) * (places[1:] % bar == 0)
    steps += freedom * chance.normal(0.01, 0.03) * (places[:-1] % bar == 0)
    steps += amount(0.12) * _habit(places[:-1], bar, chance)
    steps += (amount(0.1) + 0.04 * (freedom > 0)) * chance.standard_t(5, len(steps))
    # Long notes and rests are not counted out, and most breaths and fermatas come on them.
    steps += amount(0.14) * contrast.clip(0) * chance.standard_normal(len(gaps))[latest]
    pauses = chance.random(len(steps)) < amount(0.02) * np.exp(1.5 * contrast)
    steps += pauses * chance.exponential(0.35, len(steps))
    steps_s = np.diff(places) * period_s * np.exp(steps.clip(-1.5, 2))
    # A leap or a full chord takes its time, however short the note before it.
    sizes = np.bincount(np.searchsorted(places, notes[:, START].round(3)), minlength=len(places))
    steps_s += amount(0.03) * np.diff(sizes).clip(0, 4) * chance.exponential(1, len(steps))
    return places, np.concatenate([[0], np.cumsum(steps_s)])


def _dynamics(notes: Floats, bar: int, chance: Chance) -> Floats:
    starts, pitches = notes[:, START], notes[:, PITCH]
    swell = chance.wander(int(4 * starts[-1]) + 1, chance.between(6, 60))[(4 * starts).astype(int)]
    lengths = np.log(notes[:, LENGTH] + 0.1)
    ends = np.searchsorted(starts, starts, "right")
    sizes = ends - np.searchsorted(starts, starts)
    return (
        chance.uniform(50, 75)
        + chance.uniform(3, 12) * swell
        + chance.uniform(0, 10) * _passages(starts, chance)
        + chance.uniform(0, 0.6) * np.clip(pitches - 62, -14, 18)
        + chance.uniform(-1, 5) * (lengths - lengths.mean())
        + chance.normal(0, 3) * np.log(sizes)
        + chance.uniform(0, 14) * (ends == np.arange(1, len(notes) + 1)) * (sizes > 1)
        + chance.normal(0.7, 2) * (starts % 1 == 0)
        + chance.normal(0, 1.5) * (starts % bar == 0)
        + chance.uniform(0, 5) * _habit(starts, bar, chance)
        + chance.uniform(1, 5) * _shared_noise(starts, chance)
        + chance.uniform(0, 25) * (_shared_noise(starts, chance) > 2)
        + chance.normal(0, chance.uniform(3, 8), len(notes))
    )


def _held_s(notes: Floats, lengths_s: Floats, chance: Chance) -> Floats:
    """Return how long the keys are held. Each hand and each note value has its own touch."""
    count, starts = len(notes), notes[:, START]
    upper = notes[:, PITCH] > np.median(notes[:, PITCH])
    kinds = 2 * np.log2(notes[:, LENGTH] + 0.1).round().astype(int) + upper
    touch = chance.normal(0, 0.6, 32)[kinds] + 0.7 * _passages(starts, chance)
    touch += 0.4 * _shared_noise(starts, chance) + chance.normal(0, 0.25, count)
    legato = chance.weighted({1.1: 3, 0.95: 3, 0.8: 2, 0.6: 1})
    held = legato * np.exp(chance.normal(0, chance.uniform(0.05, 0.3), count))
    held_s = np.minimum(lengths_s * held, lengths_s + 0.1) + chance.normal(0, 0.02, count)
    short = (touch > chance.normal(0.4, 0.9)) & (lengths_s < chance.between(0.3, 1.3))
    short |= (notes[:, MARK] == STACCATO) & (chance.random(count) < 0.85)
    short_s = (0.045 + 0.1 * lengths_s) * np.exp(chance.normal(0, 0.3, count))
    return np.where(short, np.minimum(held_s, short_s), held_s)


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
    step_s = chance.between(0.05, 0.11) * np.exp(0.2 * _shared_noise(starts, chance))
    late_s -= graces * np.minimum(ahead, 8) * step_s
    if chance.happens(0.25):  # on the beat, so that the note which they lead to comes late
        chords = np.searchsorted(starts, starts)
        top = np.append(starts[1:] > starts[:-1], True) & (pitches > np.median(pitches))
        late_s += (
            (graces | top)
            * top[np.searchsorted(starts, starts, "right") - 1]
            * (np.minimum(ahead[chords], 2) * step_s)
        )
    return late_s


def _with_ornaments(table: Floats, trilled: Booleans, lengths_s: Floats, chance: Chance) -> Floats:
    """Return the notes with the marked trills played, and a few ornaments that are not marked."""
    free = (chance.random(len(table)) < chance.one_of((0, 0.01, 0.04))) & (lengths_s > 0.2)
    free &= table[:, PITCH] > np.median(table[:, PITCH])
    added = [table]
    for index in np.flatnonzero(trilled | free):
        step_s = chance.uniform(0.05, 0.1)
        room = max(int(lengths_s[index] / step_s), 2)
        if trilled[index] or chance.happens(0.25):
            degrees = np.resize(chance.one_of(((0, 1), (0, 1), (1, 0))), room)
        else:
            degrees = np.array(chance.one_of(_ORNAMENTS))[: room + 1]
        rows = np.tile(table[index], (len(degrees), 1))
        rows[:, ONSET] += step_s * (np.arange(len(rows)) + chance.normal(0, 0.12, len(rows)))
        rows[:, KEY_UP] = rows[:, OFFSET] = rows[:, ONSET] + step_s
        if len(rows) < room:
            rows[-1, [KEY_UP, OFFSET]] = max(rows[-1, KEY_UP], table[index, KEY_UP])
        rows[:, PITCH] += np.array([0, chance.whole(1, 2), -chance.whole(1, 2)])[degrees]
        written = np.arange(len(rows)) == np.argmax(degrees == 0)
        table[index] = rows[written]
        rows[:, PLACE] = np.nan
        added.append(rows[~written])
    return np.concatenate(added)


def _press_pedal(table: Floats, beats_s: Floats, bar: int, chance: Chance) -> None:
    """Let notes sound on until the pedal next lifts, which it does on some beats and bass notes."""
    counts, onsets_s = np.arange(len(beats_s)) % bar, table[:, ONSET]
    on_beats = chance.random() ** 2
    likelihood = on_beats + (counts == 0) * chance.one_of((0, 0, 0.2, 0.6))
    nearby = np.arange(len(table))[:, None] + np.arange(-3, chance.whole(2, 7))
    low = table[:, PITCH] == table[nearby.clip(0, len(table) - 1), PITCH].min(axis=1)
    changes = chance.random(len(table)) < np.where(low, chance.uniform(0.3, 1), 0.04)
    lifts_s = np.sort([*beats_s[chance.random(len(counts)) < likelihood], *onsets_s[changes]])
    lifts_s = np.append(lifts_s + chance.normal(0.03, 0.04, len(lifts_s)), beats_s[-1])
    lifts_s.sort()
    pressed = chance.wander(len(lifts_s), 6) + chance.normal(0, 0.5, len(lifts_s))
    following = np.minimum(np.searchsorted(lifts_s, table[:, KEY_UP]), len(lifts_s) - 1)
    caught = pressed[following] > chance.uniform(-2, 1)
    caught &= table[:, KEY_UP] > lifts_s[following - 1] + chance.uniform(0.08, 0.2)
    table[caught, OFFSET] = np.maximum(lifts_s[following], table[:, KEY_UP])[caught]


def _lift_keys(rows: Floats, chance: Chance) -> None:
    """Let hands leave what the pedal holds, linger on broken chords, and free keys to repeat."""
    count = len(rows)
    held_s = rows[:, KEY_UP] - rows[:, ONSET]
    pedalled = rows[:, OFFSET] > rows[:, KEY_UP]
    together = np.round(rows[:, ONSET] / 0.08).astype(int)
    habit = chance.random(1024)[together % 1024] + chance.normal(0, 0.1, count)
    leaves = pedalled & (habit < chance.uniform(0, 0.6))
    held_s[leaves] = np.minimum(held_s, 0.08 + held_s * chance.uniform(0.1, 0.9, count))[leaves]
    lingers = (held_s < 0.5) & (chance.wander(count, 30) + chance.normal(0, 0.5, count) > 1.5)
    held_s[lingers] *= chance.uniform(1, 3, count)[lingers]
    order = np.lexsort((rows[:, ONSET], rows[:, PITCH]))
    gaps_s = np.full(count, np.inf)
    gaps_s[order[:-1]] = np.where(np.diff(rows[order, PITCH]), np.inf, np.diff(rows[order, ONSET]))
    held_s = np.maximum(np.minimum(held_s, gaps_s - chance.uniform(0.03, 0.14, count)), 0.03)
    rows[:, KEY_UP] = rows[:, ONSET] + held_s
    sounding_until_s = np.minimum(rows[:, OFFSET] * pedalled, rows[:, ONSET] + gaps_s)
    rows[:, OFFSET] = np.maximum(rows[:, KEY_UP], sounding_until_s)
