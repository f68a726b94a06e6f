"""Played onsets to written ones."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.engraving.network import POSITIONS, Guesses
from ost_transcribe.engraving.parameters import Parameters
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.style import Looseness
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.music.grid import Grid
from ost_transcribe.sequences.viterbi import viterbi

EXACT = Looseness(spread_s=0.003, chord_s=0.003)

# Costs are in nats. These are for an onset on the first of these divisions that has it.
_SIMPLE_COSTS = {1: 0.0, 2: 0.3, 4: 1.5, 3: 4.0, 6: 6.0, 8: 7.0, 12: 12.0, 16: 12.0, 24: 16.0}
_COMPOUND_COSTS = {1: 0.0, 3: 0.3, 6: 2.0, 12: 7.0, 9: 9.0, 18: 14.0, 24: 14.0}
_PLAINEST_COST, _COMMON_COST = 1.0, 4.0
_WHOLE_TRIPLET_BONUS = 6.0
_TRIPLET_CHANGE_COST = 1.5
_DISORDER_COST = 30.0
_SURELY_JOINS = 3.0
_MERGE_COST = 6.0
_LEAST_SHARE_ON_GRID = 0.95
_FEWEST_FOR_A_HABIT = 8


@dataclass(frozen=True)
class Evidence:
    positions: Floats
    """For each note, the log likelihood of each of `POSITIONS`."""
    joins: Floats
    """The log odds that it starts together with the note before."""
    triplet_change_cost: float = _TRIPLET_CHANGE_COST
    whole_triplet_bonus: float = 0.0
    """For notes on both thirds of a beat. One alone is more often a loose eighth or sixteenth."""


def learned_evidence(guesses: Guesses, parameters: Parameters) -> Evidence:
    joins = guesses.joins[:, 1] - guesses.joins[:, 0]
    return Evidence(guesses.position, joins, parameters.triplet_change_cost)


def timing_evidence(played: Performance, timeline: Timeline, looseness: Looseness) -> Evidence:
    """Weigh normal timing errors against simple divisions, for music with a steady beat."""
    costs = np.full(len(POSITIONS), np.inf, np.float32)
    for parts, cost in (_COMPOUND_COSTS if timeline.compound else _SIMPLE_COSTS).items():
        costs[np.isinf(costs) & (POSITIONS * parts % TICKS_PER_BEAT == 0)] = cost
    errors_s, spread_s = _errors_s(played.onsets_s, timeline), looseness.spread_s
    near_s = errors_s[(abs(errors_s) < 1.5 * spread_s) & (costs < _PLAINEST_COST)]
    if len(near_s) >= _FEWEST_FOR_A_HABIT:  # of playing ahead of the beat, or behind it
        errors_s -= np.median(near_s)
    # A player who keeps much closer to the common divisions is taken at their word.
    usual_error_s = np.median(abs(errors_s[:, costs <= _COMMON_COST]).min(axis=1))
    errors = errors_s / np.clip(4 * usual_error_s, spread_s / 2, spread_s)
    gaps_s = np.diff(played.onsets_s, prepend=played.onsets_s[0]) * played.opens_chord
    return Evidence(
        positions=-(errors**2) / 2 - looseness.plainness * costs,
        joins=np.maximum(_MERGE_COST * (1 - gaps_s / looseness.chord_s), -_MERGE_COST),
        whole_triplet_bonus=0 if timeline.compound else looseness.plainness * _WHOLE_TRIPLET_BONUS,
    )


def lies_on_grid(played: Performance, timeline: Timeline) -> bool:
    """Whether the notes were quantised, or written and not played."""
    writable = (POSITIONS % timeline.plain_step == 0) | (POSITIONS % timeline.triplet_step == 0)
    errors_s = abs(_errors_s(played.onsets_s, timeline))[:, writable].min(axis=1)
    return bool(np.mean(errors_s < EXACT.spread_s / 2) >= _LEAST_SHARE_ON_GRID)


def written_onsets(played: Performance, evidence: Evidence, timeline: Timeline) -> Integers:
    """Return the likeliest ticks that keep the notes in order, each beat plain or in triplets."""
    plain, triplet = (
        np.flatnonzero(POSITIONS % step == 0)
        for step in (timeline.plain_step, timeline.triplet_step)
    )
    states = np.concatenate([plain, triplet])
    in_triplets = np.arange(len(states)) >= len(plain)
    firsts = np.union1d([0], np.flatnonzero(evidence.joins < _SURELY_JOINS))
    sizes = np.diff(firsts, append=len(played))
    places = np.add.reduceat(timeline.beats(played.onsets_s), firsts) / sizes
    beats = np.round(places[:, None] - POSITIONS[states] / TICKS_PER_BEAT).astype(np.int32)
    ticks = beats * TICKS_PER_BEAT + POSITIONS[states].astype(np.int32)
    scores = np.add.reduceat(evidence.positions[:, states], firsts) / sizes[:, None]
    scores[ticks < 0] = -np.inf
    changes = in_triplets[:, None] != in_triplets
    within_beat, between_beats = _DISORDER_COST * changes, evidence.triplet_change_cost * changes
    thirds = (3 * POSITIONS[states] == third * TICKS_PER_BEAT for third in (1, 2))
    within_beat -= evidence.whole_triplet_bonus * np.outer(*thirds)

    def transitions(step: int) -> Floats:
        by_order = np.array([0, evidence.joins[firsts[step]], -_DISORDER_COST])
        order = np.sign(ticks[step - 1][:, None] - ticks[step]) + 1
        same_beat = beats[step - 1][:, None] == beats[step]
        return by_order[order] - np.where(same_beat, within_beat, between_beats)

    chosen = ticks[np.arange(len(firsts)), viterbi(scores, transitions)].astype(int)
    steps = steps_at(chosen, chosen, timeline)
    return np.repeat(chosen - chosen % steps, sizes)


def steps_at(ticks: Integers, onsets: Integers, timeline: Timeline) -> Integers:
    """Return the finest step that can be written at each tick, on a staff with these onsets."""
    triplet_beats = onsets[onsets % timeline.plain_step != 0] // TICKS_PER_BEAT
    in_triplets: Booleans = np.isin(ticks // TICKS_PER_BEAT, triplet_beats)
    return np.where(in_triplets, timeline.triplet_step, timeline.plain_step)


def find_swing(onsets_s: Floats, grid: Grid) -> float | None:
    """Return where the off-beats lie, if most are late and few beats are truly divided in three."""
    if grid.metre.quarters_per_beat != 1:
        return None
    phases = Timeline(grid).beats(np.unique(onsets_s)) % 1
    between = phases[(phases > 0.2) & (phases < 0.85)]
    late = between[(between > 0.56) & (between < 0.74)]
    if len(late) < max(_FEWEST_FOR_A_HABIT, 0.6 * len(between)):
        return None
    swing = float(np.median(late))
    return swing if 0.58 < swing < 0.71 else None


def _errors_s(onsets_s: Floats, timeline: Timeline) -> Floats:
    """Return how long after each of `POSITIONS`, in the nearest beat, each note was played."""
    beats = timeline.beats(onsets_s)
    phases, periods_s = np.array([beats % 1, timeline.beat_lengths_s(beats)], np.float32)
    errors = (phases[:, None] - (POSITIONS / TICKS_PER_BEAT).astype(np.float32) + 0.5) % 1 - 0.5
    return errors * periods_s[:, None]
