"""The tuning of a singer who has nothing to tune to, from the notes' own pitches."""

import numpy as np

from ost_transcribe.arrays import Floats

_DRIFT_REACH_S = 25.0
_STEP_S = 1.0
_LONGEST_COUNTED_S = 0.6


def singers_tuning(onsets_s: Floats, durations_s: Floats, pitches: Floats) -> Floats:
    """Return, at each note, how many semitones the singer's scale lies above the standard one.

    It is the circular mean of the pitches' fractions over the notes nearby, unwrapped so that a
    singer who sinks past a quarter tone stays in one key. Its median is within a quarter tone.
    """
    phasors = np.minimum(durations_s, _LONGEST_COUNTED_S) * np.exp(2j * np.pi * pitches)
    steps = np.round(onsets_s / _STEP_S).astype(int).clip(0)
    sums = np.zeros(steps.max() + 1, complex)
    np.add.at(sums, steps, phasors)
    reach = round(3 * _DRIFT_REACH_S / _STEP_S)
    window = np.exp(-0.5 * (np.arange(-reach, reach + 1) * _STEP_S / _DRIFT_REACH_S) ** 2)
    nearby = np.convolve(sums, window)[reach + steps]
    semitones = np.unwrap(np.angle(nearby)) / (2 * np.pi)
    return semitones - round(float(np.median(semitones)))
