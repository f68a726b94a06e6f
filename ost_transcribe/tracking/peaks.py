"""Peak picking in an onset activation."""

import numpy as np

from ost_transcribe.arrays import Floats, Integers

GATHERING_WEIGHTS = (0.125, 0.5, 0.5, 0.5, 0.125)
"""A soft attack spreads its activation over several frames, and these gather it."""

_ODDS_PER_SENSITIVITY = 50.0
_CENTROID_STEPS = np.arange(-2, 3)


def with_sensitivity(threshold: float, sensitivity: float) -> float:
    odds = threshold / (1 - threshold) * _ODDS_PER_SENSITIVITY ** (0.5 - sensitivity)
    return odds / (1 + odds)


def pick_peaks(onset: Floats, threshold: float, reach: int = 2) -> tuple[Integers, Floats, Floats]:
    """Return each peak's frame, its fractional frame and its strength.

    A peak is the highest within `reach` frames, and lies at the centroid of the frames around it.
    """
    onset = np.pad(onset.astype(np.float32), reach + 2)
    gathered = np.convolve(onset, GATHERING_WEIGHTS, "same")
    frames = np.flatnonzero(gathered > threshold)
    frames = frames[(frames >= reach + 2) & (frames < len(onset) - reach - 2)]
    nearby = gathered[frames[:, None] + np.arange(-reach, reach + 1)]
    frames = frames[nearby.argmax(axis=1) == reach]
    around = onset[frames[:, None] + _CENTROID_STEPS]
    shifts = around @ _CENTROID_STEPS / around.sum(axis=1)
    return frames - reach - 2, frames - reach - 2 + shifts, gathered[frames]
