"""Evidence from repetition: a masked stroke is likely where the bars around it have one."""

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.methods.windows import shifted

_WINDOW_FRAMES = 1000  # 20 s, in which a band keeps its tempo
_SHORTEST_PERIOD_FRAMES, _LONGEST_PERIOD_FRAMES = 20, 260
_PERIODS = 4
_OWN_WEIGHT = 0.5


def usual_strengths(strength: Floats, rhythm: Floats, frames: Integers) -> Floats:
    """Return the mean of `strength` at these rising frames and at whole periods before and after.

    The periods are those at which `rhythm`, of shape (frames, curves), best repeats nearby.
    """
    loosely = shifted(strength, range(-2, 3)).max(axis=0)
    usual = np.zeros(len(frames), np.float32)
    for start in range(0, len(strength), _WINDOW_FRAMES // 2):
        first = max(min(start - _WINDOW_FRAMES // 4, len(strength) - _WINDOW_FRAMES), 0)
        periods = _periods(rhythm[first : first + _WINDOW_FRAMES])
        here = slice(*np.searchsorted(frames, (start, start + _WINDOW_FRAMES // 2)))
        others = frames[here, None] + np.concatenate([periods, -periods])
        heard = (others >= 0) & (others < len(strength))
        total = (loosely.take(others, mode="clip") * heard).sum(axis=1)
        usual[here] = (total + _OWN_WEIGHT * strength[frames[here]]) / (heard.sum(1) + _OWN_WEIGHT)
    return usual


def _periods(rhythm: Floats) -> Integers:
    """Return the lags of the highest peaks of the autocorrelation."""
    count = len(rhythm)
    power = np.abs(np.fft.rfft(rhythm - rhythm.mean(axis=0), 2 * count, axis=0)) ** 2
    lags = np.arange(min(_LONGEST_PERIOD_FRAMES, count // 2))
    likeness = np.fft.irfft(power.sum(axis=1))[lags] / (count - lags)
    peaks = lags[1:-1][(likeness[1:-1] > likeness[:-2]) & (likeness[1:-1] >= likeness[2:])]
    peaks = peaks[peaks > _SHORTEST_PERIOD_FRAMES]
    return peaks[np.argsort(-likeness[peaks])[:_PERIODS]]
