"""Loudness to MIDI velocity."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.tracking.tracker import TrackedNote

VELOCITY_PER_DB = 3.0  # the slope of General MIDI's curve at mezzo-forte
_VELOCITY_AT_FULL_SCALE = 155.0
_LOUD_NOTES_VELOCITY = (55, 120)
_SOFTEST_VELOCITY = 5
_PHRASE_REACH_S = 1.5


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


def even_out_keys(notes: list[TrackedNote], thresholds: Thresholds) -> None:
    """Take from each key what it always has over the keys beside it: that is the room's doing."""
    notes = sorted(notes, key=lambda note: note.onset_s)
    measures = [(note.onset_s, note.pitch, note.loudness_db) for note in notes]
    onsets_s, pitches, loudness_db = np.reshape(measures, (-1, 3)).T
    first, end = np.searchsorted(onsets_s, [onsets_s - _PHRASE_REACH_S, onsets_s + _PHRASE_REACH_S])
    totals_db = np.append(0, loudness_db.cumsum())
    accents_db = loudness_db - (totals_db[end] - totals_db[first]) / (end - first)
    keys, key_of_note, counts = np.unique(pitches, return_inverse=True, return_counts=True)
    sums_db = np.bincount(key_of_note, accents_db)
    near = np.exp(-0.5 * ((keys[:, None] - keys) / thresholds["evening_semitones"]) ** 2)
    # Only a key's other notes count: this one may just have been played hard.
    others, usual_db = counts[key_of_note] - 1, (near @ sums_db / (near @ counts))[key_of_note]
    excess_db = sums_db[key_of_note] - accents_db - others * usual_db
    excess_db /= others + thresholds["evening_notes"]
    for note, excess in zip(notes, excess_db.tolist(), strict=True):
        note.loudness_db -= excess
