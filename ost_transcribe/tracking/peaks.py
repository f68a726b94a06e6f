"""Peak picking in an onset activation."""

from typing import NamedTuple

import numpy as np

from ost_transcribe.arrays import Floats, Integers

GATHERING_WEIGHTS = (0.125, 0.5, 0.5, 0.5, 0.125)
"""A soft attack spreads its activation over several frames, and these gather it."""

_ODDS_PER_SENSITIVITY = 50.0
_CENTROID_STEPS = np.arange(-2, 3)
_FAINTEST_PEAK = 0.06


class Peaks(NamedTuple):
    frames: Integers
    places: Floats
    """Between the frames."""
    strengths: Floats

    def over(self, threshold: float) -> "Peaks":
        kept = self.strengths > threshold
        return Peaks(self.frames[kept], self.places[kept], self.strengths[kept])


def with_sensitivity(threshold: float, sensitivity: float) -> float:
    odds = threshold / (1 - threshold) * _ODDS_PER_SENSITIVITY ** (0.5 - sensitivity)
    return odds / (1 + odds)


def gathered(onset: Floats) -> Floats:
    reach = len(GATHERING_WEIGHTS) // 2
    return np.convolve(onset, np.array(GATHERING_WEIGHTS, np.float32))[reach:-reach]


def pick_peaks(onset: Floats, reach: int = 2) -> Peaks:
    """Return the peaks, faint ones too.

    A peak is the highest within `reach` frames, and lies at the centroid of the frames around it.
    """
    margin = reach + 2
    onset = np.pad(onset.astype(np.float32), margin)
    strength = gathered(onset)
    frames = margin + np.flatnonzero(strength[margin:-margin] > _FAINTEST_PEAK)
    nearby = strength[frames[:, None] + np.arange(-reach, reach + 1)]
    frames = frames[nearby.argmax(axis=1) == reach]
    around = onset[frames[:, None] + _CENTROID_STEPS]
    shifts = around @ _CENTROID_STEPS / around.sum(axis=1)
    return Peaks(frames - margin, frames - margin + shifts, strength[frames])
