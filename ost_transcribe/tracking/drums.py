"""Drum hits, each at a peak of its own activation."""

from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import DRUM_KIT
from ost_transcribe.tracking.curves import Curves, time_s
from ost_transcribe.tracking.peaks import pick_peaks, with_sensitivity
from ost_transcribe.tracking.tracker import TrackedNote

_HIT_S = 0.05


def track_drums(curves: Curves, thresholds: Thresholds, sensitivity: float) -> list[TrackedNote]:
    """Return the hits. A hi-hat is open or closed, and a cymbal a ride or a crash, but not both."""
    hits = []
    for drum_class in dict.fromkeys(drum.drum_class for drum in DRUM_KIT):
        columns = [n for n, drum in enumerate(DRUM_KIT) if drum.drum_class == drum_class]
        onset, loudness_db = curves["drum_onset"][:, columns], curves["drum_loudness_db"]
        threshold = with_sensitivity(thresholds[drum_class], sensitivity)
        frames, places, strengths = pick_peaks(onset.sum(axis=1).clip(max=1), threshold)
        for frame, onset_s, strength in zip(
            frames, time_s(places).tolist(), strengths, strict=True
        ):
            column = columns[onset[frame].argmax()]
            measures = float(loudness_db[frame, column]), float(strength)
            hits.append(TrackedNote(DRUM_KIT[column].key, onset_s, *measures, onset_s + _HIT_S))
    return hits
