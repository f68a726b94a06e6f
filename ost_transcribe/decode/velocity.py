"""Loudness to MIDI velocity."""

import numpy as np

from ost_transcribe.arrays import Floats

_FULL_VELOCITY_DB = -14.0
_LOUD_NOTES_VELOCITY = (66, 118)


def velocities(loudness_db: Floats) -> list[int]:
    """Return velocities on General MIDI's curve, where 40 dB is a factor of ten.

    A recording that is very quiet or very loud as a whole is moved into the usable range.
    """
    if not len(loudness_db):
        return []
    raw = 127 * 10 ** ((loudness_db - _FULL_VELOCITY_DB) / 40)
    loud = np.sort(raw)[int(0.95 * len(raw))]
    scaled = raw * np.clip(loud, *_LOUD_NOTES_VELOCITY) / loud
    return np.clip(np.round(scaled), 1, 127).astype(int).tolist()
