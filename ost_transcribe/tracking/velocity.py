"""Loudness to MIDI velocity."""

import numpy as np

from ost_transcribe.arrays import Floats

VELOCITY_PER_DB = 3.0  # the slope of General MIDI's curve at mezzo-forte
_VELOCITY_AT_FULL_SCALE = 155.0
_LOUD_NOTES_VELOCITY = (55, 120)
_SOFTEST_VELOCITY = 5


def velocities(loudness_db: Floats, among_db: Floats) -> list[int]:
    """Return velocities that follow loudness, so that a soft piece comes out soft.

    Only where all the notes, `among_db`, are very quiet or very loud are they moved into range.
    """
    if not len(loudness_db):
        return []
    raw = _VELOCITY_AT_FULL_SCALE + VELOCITY_PER_DB * loudness_db
    loud = _VELOCITY_AT_FULL_SCALE + VELOCITY_PER_DB * np.sort(among_db)[int(0.95 * len(among_db))]
    moved = raw + np.clip(loud, *_LOUD_NOTES_VELOCITY) - loud
    return np.clip(np.round(moved), _SOFTEST_VELOCITY, 127).astype(int).tolist()
