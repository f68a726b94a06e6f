"""The tune and the bass, each as one line: first where its notes are, and then their pitches."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import BASS, VOICE, Instrument
from ost_transcribe.music.pitch import LOWEST_PITCH
from ost_transcribe.tracking.curves import Curves, time_s
from ost_transcribe.tracking.peaks import pick_peaks, with_sensitivity
from ost_transcribe.tracking.tracker import TrackedNote

LINES = (VOICE, BASS)
_PEAK_REACH_FRAMES = 3
_ATTACK_FRAMES = 3
_FAINTEST_SALIENCE = 0.4


def track_line(
    curves: Curves, instrument: Instrument, thresholds: Thresholds, sensitivity: float
) -> list[TrackedNote]:
    """Return notes whose pitches are as measured, so that a scoop is part of its note."""
    onset, sounding, row, deviation, salience, loudness_db = (
        curves[f"line_{name}"][:, LINES.index(instrument)].astype(np.float32)
        for name in ("onset", "frame", "row", "deviation", "salience", "loudness_db")
    )
    threshold = with_sensitivity(thresholds[f"{instrument.name}_onset"], sensitivity)
    firsts, onsets, strengths = pick_peaks(onset, threshold, _PEAK_REACH_FRAMES)
    silent = sounding < thresholds[f"{instrument.name}_frame"]
    silences = np.append(np.flatnonzero(silent), len(silent))
    ends = silences[np.searchsorted(silences[:-1], firsts + _ATTACK_FRAMES)] - 0.5
    offsets = np.minimum(ends, np.append(onsets[1:], len(silent)))
    pitches = LOWEST_PITCH + row + deviation
    notes = []
    for first, start, end, strength in zip(firsts, onsets, offsets, strengths, strict=True):
        held = slice(first, max(round(end), first + 1))
        if salience[held].max() > _FAINTEST_SALIENCE:
            notes.append(
                TrackedNote(
                    pitch=_weighted_median(pitches[held], salience[held] ** 2),
                    onset_s=float(time_s(start)),
                    offset_s=float(time_s(end)),
                    loudness_db=float(loudness_db[held][:2][-1]),
                    strength=float(strength * min(salience[held].mean(), 1) ** 0.5),
                )
            )
    return notes


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    reached = weights[order].cumsum()
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])
