"""A singer's tuning, from the notes' own pitches."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds

_STEP_S = 1.0


def singers_tuning(
    onsets_s: Floats, durations_s: Floats, pitches: Floats, thresholds: Thresholds, *, alone: bool
) -> Floats:
    """Return, at each note, how many semitones the singer's scale lies above that of `pitches`.

    It is the circular mean of the pitches' fractions over the notes nearby. A band pulls it
    towards its own. A lone singer's is unwrapped, so that one who sinks past a quarter tone stays
    in one key, and its median is within a quarter tone.
    """
    pull = 0 if alone else thresholds["tuning_pull"]
    weights = np.minimum(durations_s, thresholds["tuning_note_s"])
    steps = np.round(onsets_s / _STEP_S).astype(int).clip(0)
    sums = np.zeros(steps.max() + 1, complex)
    np.add.at(sums, steps, weights * (np.exp(2j * np.pi * pitches) + pull))
    spread = thresholds["tuning_reach_s"] / _STEP_S
    reach = round(3 * spread)
    window = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
    angles = np.angle(np.convolve(sums, window)[reach + steps])
    semitones = (np.unwrap(angles) if alone else angles) / (2 * np.pi)
    return semitones - round(float(np.median(semitones)))
