"""The beats and whole bars that agree best with the network, by dynamic programming.

A path runs through the groups of onsets that fall on beats. Each of its steps spans one beat, or
several where no note marks those between. A step is scored by where it puts each group that it
passes, in the beat and in the bar, and by how far its tempo differs from the step before.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ost_transcribe.analysis.beat_tracking.evidence import Beats, Evidence
from ost_transcribe.analysis.beat_tracking.features import PERIODS_S, PHASES
from ost_transcribe.analysis.beat_tracking.parameters import Parameters
from ost_transcribe.arrays import Floats, Integers

_LEAST_BEAT_CHANCE = 0.01
_REACH = 20
"""How many possible beats a step may pass over."""
_STEPS_KEPT = 12
"""Of those that end on one group."""
_STRETCH = 1024
"""How many possible beats are scored at once, which bounds the memory."""
_PICKUP_BEATS = 0.9
_LOG_PERIOD_BORDERS = np.log(PERIODS_S[1:] * PERIODS_S[:-1]) / 2


class _Steps(NamedTuple):
    """Shapes: (possible beats, steps that end there)."""

    origins: Integers
    beats: Integers
    log_periods: Floats
    scores: Floats
    """With a last axis for the count that the step starts on."""


def decode(evidence: Evidence, parameters: Parameters, downbeat: int | None = None) -> Beats:
    """Return two beats or more, in whole bars. The group `downbeat` has to start one."""
    odds, counts = evidence.beat.copy(), parameters.count_weight * evidence.count
    if downbeat is not None:
        odds[downbeat], counts[downbeat] = 1e3, -1e4 * (np.arange(evidence.bar) > 0)
    phases = parameters.phase_weight * evidence.phase
    scorer = _StepScorer(replace(evidence, beat=odds, phase=phases, count=counts), parameters)
    possible = scorer.possible
    stretches = np.split(np.arange(len(possible)), range(_STRETCH, len(possible), _STRETCH))
    steps = _Steps(*map(np.concatenate, zip(*map(scorer.steps_to, stretches), strict=True)))

    changes = steps.log_periods[steps.origins] - steps.log_periods[..., None]
    changes /= parameters.least_rubato + evidence.rubato
    costs = parameters.change_cost * np.log1p(changes**2)
    uncovered = np.cumsum(np.maximum(odds, 0) + parameters.uncovered_cost * evidence.weights)
    opening = np.repeat(-np.append(0, uncovered)[possible, None], evidence.bar, axis=1)
    lead_in = (evidence.times_s[possible] - evidence.times_s[0]) / evidence.periods_s[0]
    opening[lead_in < _PICKUP_BEATS, 0] += parameters.opening_bonus
    after_rest = (lead_in > 1 - _PICKUP_BEATS) & (lead_in < _PICKUP_BEATS)
    opening[after_rest, 1 % evidence.bar] += parameters.opening_bonus
    ending = (uncovered - uncovered[-1] + np.minimum(odds, 0))[possible, None] + counts[possible]
    return _best_path(evidence.times_s[possible], steps, costs[..., None], opening, ending)


class _StepScorer:
    def __init__(self, evidence: Evidence, parameters: Parameters) -> None:
        self._evidence, self._parameters = evidence, parameters
        least_odds = min(np.log(_LEAST_BEAT_CHANCE), np.sort(evidence.beat)[-2])
        self.possible = np.flatnonzero(evidence.beat >= least_odds)
        self._passed = np.cumsum(np.maximum(evidence.beat, 0))

    def steps_to(self, ends: Integers) -> _Steps:
        """Return the best steps to these possible beats, chosen by their ends and tempo alone."""
        evidence, times_s = self._evidence, self._evidence.times_s
        origins = np.repeat(ends[:, None] - np.arange(1, _REACH + 1), 2, axis=1)
        first, last = self.possible[origins.clip(0)], self.possible[ends, None]
        spans_s = np.maximum(times_s[last] - times_s[first], 1e-3)
        expected = spans_s / np.sqrt(evidence.periods_s[first] * evidence.periods_s[last])
        beats = np.maximum(expected.astype(int), 1) + np.arange(2 * _REACH) % 2
        log_periods = np.log(spans_s / beats)
        bins = np.searchsorted(_LOG_PERIOD_BORDERS, log_periods)
        tempo = (evidence.period[first, bins] + evidence.period[last, bins]) / 2
        tempo *= self._parameters.period_weight
        tempo -= self._parameters.straying_cost * np.log(expected / beats) ** 2
        scores = np.minimum(evidence.beat[first], 0) + tempo * np.minimum(beats, 4)
        scores -= self._passed[last - 1] - self._passed[first]
        scores[origins < 0] = -np.inf
        merit = scores - 0.3 * beats
        merit[:, 0] = np.inf  # so that some path always gets through
        best = np.arange(len(ends))[:, None], np.argpartition(-merit, _STEPS_KEPT)[:, :_STEPS_KEPT]
        scores = scores[best][..., None] + self._placing(first[best], last, log_periods[best])
        return _Steps(origins[best].clip(0), beats[best], log_periods[best].astype("f4"), scores)

    def _placing(self, first: Integers, last: Integers, log_periods: Floats) -> Floats:
        """Return how well each step places its groups, for each count that it might start on."""
        evidence, times_s, bar = self._evidence, self._evidence.times_s, self._evidence.bar
        sizes = np.maximum(last - first, 1).ravel()
        starts, origins = np.cumsum(sizes) - sizes, np.repeat(first, sizes)
        groups = origins + np.arange(len(origins)) - np.repeat(starts, sizes)
        places = (times_s[groups] - times_s[origins]) * np.repeat(np.exp(-log_periods), sizes)
        beats, phases = np.divmod(np.round(PHASES * places).astype(int), PHASES)
        counts = evidence.count[groups[:, None], (beats[:, None] + np.arange(bar)) % bar]
        totals = np.add.reduceat(counts + evidence.phase[groups, phases, None], starts)
        return totals.reshape(*first.shape, bar)


def _best_path(
    times_s: Floats, steps: _Steps, costs: Floats, opening: Floats, ending: Floats
) -> Beats:
    """Viterbi over (possible beat, step that led there, count). Steps skip, so this is no chain."""
    scores = steps.scores
    _, kept, bar = scores.shape
    started_on = (np.arange(bar) - steps.beats[..., None]) % bar
    rows = np.arange(kept)[:, None]
    totals = np.full(scores.shape, -np.inf)
    openings = opening[steps.origins]
    for node in range(1, len(scores)):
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
        if options[step] <= opening[origin, count]:
            break
    marked = (sum(spans) - np.cumsum(spans))[::-1]
    beats = np.arange(marked[-1] + 1)
    return Beats(np.interp(beats, marked, marked_s[::-1]), (count + beats) % bar)
