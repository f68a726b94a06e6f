"""Drum hits, each at a peak of its own activation."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import DRUM_KIT
from ost_transcribe.tracking.curves import Curves, time_s
from ost_transcribe.tracking.peaks import Peaks, gathered, pick_peaks, with_sensitivity
from ost_transcribe.tracking.repetition import usual_strengths
from ost_transcribe.tracking.tracker import TrackedNote

_HIT_S = 0.05
_COLUMNS_BY_CLASS = {
    each.drum_class: [n for n, drum in enumerate(DRUM_KIT) if drum.drum_class == each.drum_class]
    for each in DRUM_KIT
}
_KEEPS_TIME = np.array([drum.drum_class == "hi-hat" or drum.name == "ride" for drum in DRUM_KIT])
_NEIGHBOURS = 8
_MIDDLING_STRENGTH = 0.5


def track_drums(curves: Curves, thresholds: Thresholds, sensitivity: float) -> list[TrackedNote]:
    """Return the hits. A hi-hat is open or closed, and a cymbal a ride or a crash, but not both."""
    by_drum, loudness_db = curves["drum_onset"], curves["drum_loudness_db"]
    onsets = [by_drum[:, columns].sum(axis=1).clip(max=1) for columns in _COLUMNS_BY_CLASS.values()]
    rhythm, hits = np.column_stack([gathered(onset) for onset in onsets]), []
    for index, (drum_class, columns) in enumerate(_COLUMNS_BY_CLASS.items()):
        peaks = pick_peaks(onsets[index])
        drums = np.take(columns, by_drum[peaks.frames][:, columns].argmax(axis=1))
        strengths = peaks.strengths
        if (steady := _KEEPS_TIME[drums]).any():
            strengths = np.where(steady, _in_pattern(peaks, rhythm, index, thresholds), strengths)
        for n in np.flatnonzero(strengths > with_sensitivity(thresholds[drum_class], sensitivity)):
            onset_s = float(time_s(peaks.places[n]))
            measures = float(loudness_db[peaks.frames[n], drums[n]]), float(strengths[n])
            hits.append(TrackedNote(DRUM_KIT[drums[n]].key, onset_s, *measures, onset_s + _HIT_S))
    return hits


def _in_pattern(peaks: Peaks, rhythm: Floats, column: int, thresholds: Thresholds) -> Floats:
    """Return strengths that lean on the strokes around.

    A cymbal that keeps time is often masked, and the snare's own hiss can pass for one.
    """
    strengths, window = peaks.strengths, np.hanning(2 * _NEIGHBOURS + 1)
    window[_NEIGHBOURS] = 0
    squares, sums = (np.convolve(strengths**n, window)[_NEIGHBOURS:-_NEIGHBOURS] for n in (2, 1))
    nearby = (squares + 0.2 * strengths) / (sums + 0.2)
    usual = usual_strengths(rhythm[:, column], rhythm, peaks.frames)
    leaning = thresholds["cymbal_repetition"] * (usual - strengths)
    leaning += thresholds["cymbal_neighbours"] * (nearby - _MIDDLING_STRENGTH)
    return strengths + leaning
