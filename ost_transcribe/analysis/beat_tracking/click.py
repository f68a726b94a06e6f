"""One exact tempo, for music that was played to a click."""

import numpy as np

from ost_transcribe.analysis.beat_tracking.evidence import Beats, Evidence
from ost_transcribe.analysis.beat_tracking.features import PHASES
from ost_transcribe.analysis.beat_tracking.parameters import Parameters
from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.sequences.viterbi import viterbi

_FIRST_SPAN_BEATS, _FIRST_REACH, _ZOOM = 64, 0.07, 8
_TRIED_PERIODS = 49
_DRIFT_GROUPS = 24
_SHORT_BAR_COST = 40.0


def click_beats(
    evidence: Evidence, followed: Beats, parameters: Parameters, *, short_bars: bool
) -> Beats | None:
    """Return even beats, if they suit the notes as well as those that `followed` the player."""
    if evidence.rubato > parameters.click_rubato:
        return None
    times_s = evidence.times_s
    period_s = _period_s(evidence, float(np.median(np.diff(followed.times_s))))
    steps = np.round(PHASES * times_s / period_s).astype(int)
    shifted = (steps[:, None] - np.arange(PHASES)) % PHASES
    origin_s = (
        np.take_along_axis(evidence.phase, shifted, 1).sum(axis=0).argmax() * period_s / PHASES
    )

    # The groups that are near where the network puts them settle the line, and show any drift.
    marked = evidence.phase.argmax(axis=1) / PHASES
    places = np.round((times_s - origin_s) / period_s - marked) + marked
    near = np.abs(origin_s + period_s * places - times_s) < min(period_s / 8, 0.08)
    if near.sum() < 3 or np.ptp(places[near]) < 1:
        return None
    period_s, origin_s = np.polyfit(places[near], times_s[near], 1)
    late_s = (times_s - origin_s - period_s * places)[near]
    drift_s = np.convolve(late_s, np.ones(_DRIFT_GROUPS) / _DRIFT_GROUPS, "valid")
    first, last = np.round(PHASES * (times_s[[0, -1]] - origin_s) / period_s / 3) * 3 / PHASES
    beats_s = origin_s + period_s * np.arange(np.floor(first), np.ceil(last) + 1)
    worse = evidence.fit(followed.times_s) - evidence.fit(beats_s)
    drifts = np.quantile(np.abs(drift_s), 0.95) > parameters.click_drift_s
    if drifts or worse > parameters.click_margin:
        return None
    return Beats(beats_s, _counts(evidence, beats_s, short_bars))


def _period_s(evidence: Evidence, rough_s: float) -> float:
    """Return the peak of the groups' spectrum, found ever more finely over ever more of them."""
    chances = np.exp(evidence.phase / evidence.weights[:, None])
    turns = np.exp(-2j * np.pi * np.outer(np.arange(PHASES) / PHASES, (1, 2)))
    phasors = (chances @ turns) * (evidence.weights / chances.sum(axis=1))[:, None]
    times_s = evidence.times_s - np.median(evidence.times_s)
    period_s, span_s, reach = rough_s, _FIRST_SPAN_BEATS * rough_s, _FIRST_REACH
    while True:
        inside = np.abs(times_s) <= max(span_s / 2, np.abs(times_s).min())
        periods_s = period_s * (1 + np.linspace(-reach, reach, _TRIED_PERIODS))
        waves = (np.exp(2j * np.pi * times_s[inside] / tried_s) for tried_s in periods_s)
        once, twice = phasors[inside].T
        period_s = periods_s[np.argmax([abs(wave @ once) + abs(wave**2 @ twice) for wave in waves])]
        if inside.all():
            return float(period_s)
        span_s, reach = span_s * _ZOOM, reach / _ZOOM


def _counts(evidence: Evidence, beats_s: Floats, short_bars: bool) -> Integers:
    """Return each beat's place in its bar.

    A song may really have one short bar. Its tempo cannot give way, so without a short bar every
    later bar line would be wrong.
    """
    scores = np.zeros((len(beats_s), evidence.bar))
    np.add.at(scores, evidence.places(beats_s)[0], evidence.count)
    transitions = np.where(np.roll(np.eye(evidence.bar), 1, axis=1), 0, -np.inf)
    if short_bars:
        transitions[1:-1, 0] = -_SHORT_BAR_COST
    return viterbi(scores, transitions)
