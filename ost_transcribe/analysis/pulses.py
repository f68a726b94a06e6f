"""The pulses that a listener might tap along to: at several tempos, on the beat and off it."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.analysis.accents import ON_BEAT_S, Attacks
from ost_transcribe.arrays import Floats

USUAL_PERIOD_S = 0.55
_FRAMES_PER_S = 100
_PERIODS_S = np.geomspace(60 / 210, 60 / 42, 120)
_MOST_TEMPOS = 6
_TEMPO_REACH = 1.3
_BLUR_FRAMES = 2.5
_PULL = 3.0
_DEAREST_STEP = 2.5
_LARGEST_STEP_FRAMES = 14


def candidate_pulses(
    attacks: Attacks, inertia: float, periods_s: Floats | None = None
) -> Iterator[Floats]:
    """Yield sequences of beat times that cover the attacks. `inertia` resists changes of tempo."""
    origin_s = attacks.times_s[0] - 2 * _PERIODS_S[-1]
    curve = _accent_curve(attacks, origin_s)
    for period_s in _likely_periods_s(curve) if periods_s is None else periods_s:
        beats_s = origin_s + _track(curve, period_s * _FRAMES_PER_S, inertia) / _FRAMES_PER_S
        for pulse_s in (beats_s, (beats_s[1:] + beats_s[:-1]) / 2):
            first = np.searchsorted(pulse_s, attacks.times_s[0] + ON_BEAT_S) - 1
            last = np.searchsorted(pulse_s, attacks.times_s[-1] - ON_BEAT_S)
            if len(covering := pulse_s[max(first, 0) : last + 1]) >= 4:
                yield covering


def _accent_curve(attacks: Attacks, origin_s: float) -> Floats:
    accents = np.exp(
        0.35 * attacks.weight + 0.3 * attacks.length + 0.2 * attacks.gap + 0.3 * attacks.bass
    )
    frames = (attacks.times_s - origin_s) * _FRAMES_PER_S
    curve = np.zeros(int(frames[-1] + 2 * _PERIODS_S[-1] * _FRAMES_PER_S), np.float32)
    near = np.round(frames).astype(int)[:, None] + np.arange(-8, 9)
    bumps = accents[:, None] * np.exp(-0.5 * ((near - frames[:, None]) / _BLUR_FRAMES) ** 2)
    np.maximum.at(curve, near, bumps)
    return curve


def _likely_periods_s(curve: Floats) -> Floats:
    """Return the periods at which the curve repeats itself best."""
    centred = curve - curve.mean()
    lags = np.arange(round(2 * _PERIODS_S[-1] * _FRAMES_PER_S) + 2)
    likeness = [centred[lag:] @ centred[: len(curve) - lag] for lag in lags]
    strength = sum(np.interp(n * _PERIODS_S * _FRAMES_PER_S, lags, likeness) for n in (1, 2))
    padded = np.pad(strength, 4, constant_values=-np.inf)
    peaks = np.flatnonzero(strength >= sliding_window_view(padded, 9).max(axis=1))
    usual = np.exp(-0.5 * np.log2(_PERIODS_S[peaks] / USUAL_PERIOD_S) ** 2)
    ranking = (padded[peaks + 4] - np.min(strength)) * usual
    return _PERIODS_S[peaks[np.argsort(-ranking)[:_MOST_TEMPOS]]]


def _track(curve: Floats, period: float, inertia: float) -> Floats:
    """Return the frames of the beats that catch the most accent with the least change of tempo.

    Dynamic programming over (frame of a beat, frames since the beat before).
    """
    periods = np.arange(int(period / _TEMPO_REACH), int(period * _TEMPO_REACH) + 1)
    margin = min(round(period * np.sqrt(_DEAREST_STEP / inertia)) + 1, _LARGEST_STEP_FRAMES)
    steps = np.arange(-margin, margin + 1)
    step_costs = (inertia * (np.maximum(np.abs(steps) - 0.5, 0) / period) ** 2).astype(np.float32)
    drift_costs = (_PULL * np.log(periods / period) ** 2).astype(np.float32)
    # Longer beats are fewer, so each earns more.
    shares = (periods / period).astype(np.float32)
    typical = 2 * curve.mean()
    # For a beat at each frame: the best score with which the next one can follow at each period.
    onward = np.zeros((len(curve), len(periods)), np.float32)
    choices = np.zeros(onward.shape, np.int8)
    columns = np.arange(len(periods))
    for start in range(periods[-1], len(curve), periods[0]):
        frames = np.arange(start, min(start + periods[0], len(curve)))[:, None]
        halves, quarters, thirds = (
            sum(curve[frames - np.round(periods * part).astype(int)] for part in parts)
            for parts in ((1 / 2,), (1 / 4, 3 / 4), (1 / 3, 2 / 3))
        )
        earned = curve[frames] + np.maximum(0.4 * halves + 0.15 * quarters, 0.25 * thirds)
        scores = np.full((len(frames), len(periods) + 2 * margin), -np.inf, np.float32)
        scores[:, margin:-margin] = (
            onward[frames - periods, columns] + (earned - typical) * shares - drift_costs
        )
        options = sliding_window_view(scores, len(steps), axis=1) - step_costs
        best = options.argmax(axis=2)
        onward[frames[:, 0]] = np.take_along_axis(options, best[..., None], 2)[..., 0]
        choices[frames[:, 0]] = best - margin
    ending = onward[-periods[-1] :]
    frame, column = map(int, np.unravel_index(ending.argmax(), ending.shape))
    beats = [frame + len(curve) - len(ending)]
    while beats[-1] >= periods[-1]:
        column += int(choices[beats[-1], column])
        beats.append(beats[-1] - int(periods[column]))
    return np.array(beats[::-1], float)
