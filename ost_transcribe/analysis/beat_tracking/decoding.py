"""The beats and whole bars that agree best with the network, by dynamic programming.

A path runs through the groups of onsets that fall on beats. Each of its steps spans one beat, or
several where no note marks those between. A step is scored by where it puts each group that it
passes, in the beat and in the bar, and by how far its tempo differs from the step before.
"""

from typing import NamedTuple

import numpy as np

from ost_transcribe.analysis.beat_tracking.evidence import Beats, Evidence
from ost_transcribe.analysis.beat_tracking.features import PERIODS_S, PHASES
from ost_transcribe.arrays import Floats, Integers

_LEAST_BEAT_CHANCE = 0.01
_REACH = 20
"""How many possible beats a step may pass over."""
_STEPS_KEPT = 12
"""Of those that end on one group."""
_PHASE_WEIGHT = 1.0
_COUNT_WEIGHT = 1.0
_PERIOD_WEIGHT = 0.2
_STRAYING_COST = 2.0
_CHANGE_COST = 1.1
_USUAL_CHANGE, _RUBATO_WEIGHT = 0.012, 1.0
_UNCOVERED_COST = 3.0


class _Steps(NamedTuple):
    """Shapes: (possible beats, steps that end there)."""

    origins: Integers
    beats: Integers
    log_periods: Floats
    scores: Floats


def decode(evidence: Evidence, downbeat: int | None = None) -> Beats:
    """Return two beats or more, in whole bars. The group `downbeat` has to start one."""
    odds, counts = evidence.beat.copy(), _COUNT_WEIGHT * evidence.count
    if downbeat is not None:
        odds[downbeat], counts[downbeat] = 1e3, -1e4 * (np.arange(evidence.bar) > 0)
    possible = np.flatnonzero(odds >= min(np.log(_LEAST_BEAT_CHANCE), np.sort(odds)[-2]))
    steps = _likely_steps(evidence, odds, possible)
    scores = steps.scores[..., None] + _placing_scores(
        evidence.times_s, possible, steps, _PHASE_WEIGHT * evidence.phase, counts
    )
    uncovered = np.cumsum(np.maximum(odds, 0) + _UNCOVERED_COST * evidence.weights)
    before = np.append(0, uncovered)[possible]
    ending = (uncovered[possible] - uncovered[-1] + np.minimum(odds[possible], 0))[:, None]
    changes = steps.log_periods[steps.origins] - steps.log_periods[..., None]
    usual_change = _USUAL_CHANGE + _RUBATO_WEIGHT * evidence.rubato
    costs = _CHANGE_COST * np.log1p((changes / usual_change) ** 2)
    ends = -before, ending + counts[possible]
    return _best_path(evidence.times_s[possible], steps, scores, costs[..., None], *ends)


def _likely_steps(evidence: Evidence, odds: Floats, possible: Integers) -> _Steps:
    """Return the best steps to each possible beat, judged by their ends and their tempo alone."""
    times_s, periods_s = evidence.times_s, evidence.periods_s
    ends = np.arange(len(possible))[:, None]
    origins = np.repeat(ends - np.arange(1, _REACH + 1), 2, axis=1)
    first, last = possible[origins.clip(0)], possible[ends]
    spans_s = np.maximum(times_s[last] - times_s[first], 1e-3)
    expected = spans_s / np.sqrt(periods_s[first] * periods_s[last])
    beats = np.maximum(expected.astype(int), 1) + np.arange(2 * _REACH) % 2
    log_periods = np.log(spans_s / beats)
    bins = np.interp(log_periods, np.log(PERIODS_S), np.arange(len(PERIODS_S))).round().astype(int)
    tempo = _PERIOD_WEIGHT * (evidence.period[first, bins] + evidence.period[last, bins]) / 2
    tempo -= _STRAYING_COST * np.log(expected / beats) ** 2
    passed = np.cumsum(np.maximum(odds, 0))
    scores = (
        np.minimum(odds[first], 0)
        - (passed[last - 1] - passed[first])
        + tempo * np.minimum(beats, 4)
    )
    scores[origins < 0] = -np.inf
    merit = scores - 0.3 * beats
    merit[:, 0] = np.inf  # so that some path always gets through
    best = np.argpartition(-merit, _STEPS_KEPT)[:, :_STEPS_KEPT]
    return _Steps(*(x[ends, best] for x in (origins.clip(0), beats, log_periods, scores)))


def _placing_scores(
    times_s: Floats, possible: Integers, steps: _Steps, phases: Floats, counts: Floats
) -> Floats:
    """Return how well each step places its groups, for each count that it might start on."""
    firsts = possible[steps.origins]
    sizes = np.maximum(possible[:, None] - firsts, 1).ravel()
    starts = np.cumsum(sizes) - sizes
    origins = np.repeat(firsts, sizes)
    groups = origins + np.arange(len(origins)) - np.repeat(starts, sizes)
    places = (times_s[groups] - times_s[origins]) * np.repeat(np.exp(-steps.log_periods), sizes)
    beats, places = np.divmod(np.round(PHASES * places).astype(int), PHASES)
    bar = counts.shape[1]
    turned = counts[:, (np.arange(bar)[:, None] + np.arange(bar)) % bar].astype(np.float32)
    totals = np.add.reduceat(turned[groups, beats % bar], starts)
    totals += np.add.reduceat(phases[groups, places], starts)[:, None]
    return totals.reshape(*firsts.shape, bar)


def _best_path(
    times_s: Floats, steps: _Steps, scores: Floats, costs: Floats, opening: Floats, ending: Floats
) -> Beats:
    """Viterbi over (possible beat, step that led there, count). Steps skip, so this is no chain."""
    nodes, kept, bar = scores.shape
    started_on = (np.arange(bar) - steps.beats[..., None]) % bar
    rows = np.arange(kept)[:, None]
    totals = np.full(scores.shape, -np.inf)
    openings = opening[steps.origins, None]
    for node in range(1, nodes):
        before = (totals[steps.origins[node]] - costs[node]).max(axis=1)
        totals[node] = (np.maximum(before, openings[node]) + scores[node])[rows, started_on[node]]

    node, step, count = map(
        int, np.unravel_index((totals + ending[:, None]).argmax(), totals.shape)
    )
    marked_s, spans = [times_s[node]], [0]
    while True:
        origin, count = steps.origins[node, step], started_on[node, step, count]
        marked_s.append(times_s[origin])
        spans.append(steps.beats[node, step])
        options = totals[origin, :, count] - costs[node, step, :, 0]
        node, step = origin, int(options.argmax())
        if options[step] <= opening[origin]:
            break
    marked = (sum(spans) - np.cumsum(spans))[::-1]
    beats = np.arange(marked[-1] + 1)
    return Beats(np.interp(beats, marked, marked_s[::-1]), (count + beats) % bar)
