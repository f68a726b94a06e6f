"""Mains hum, which the network knows except where a recording opens on it like a note."""

from ost_transcribe.audio.spectrum import hz_to_pitch
from ost_transcribe.music.pitch import A4_PITCH
from ost_transcribe.tracking.tracker import TrackedNote

_MAINS_HZ = (50, 60)
_REACH_SEMITONES = 0.7
_ALREADY_SOUNDING_S, _SHORTEST_HUM_S = 0.05, 3.0


def is_hum(note: TrackedNote, a4_hz: float, *, alone: bool) -> bool:
    """Return whether a note has a mains pitch from the first sample on, and lasts or is alone."""
    if note.onset_s > _ALREADY_SOUNDING_S or (note.duration_s < _SHORTEST_HUM_S and not alone):
        return False
    pitch = note.pitch + float(hz_to_pitch(a4_hz)) - A4_PITCH
    return any(abs(pitch - hz_to_pitch(hz)) < _REACH_SEMITONES for hz in _MAINS_HZ)
