"""What a method tells the trackers, and what the pipeline asks of a method."""

from collections.abc import Mapping
from typing import Protocol

from ost_transcribe.arrays import Floats

Activations = dict[str, Floats]
"""Arrays by name, with a row for each frame. All but levels and pitches lie between 0 and 1.

Every method gives these, for each of the 88 pitches:

    onset, frame, offset   a note starts here, sounds here, ends here
    loudness_db            of a note that starts here, relative to full scale

A model that tells instruments apart also gives, for each pitch:

    instrument_onset, instrument_frame   with a last axis for PITCHED_INSTRUMENTS
    key                                  a piano's key is still held down
    lead_onset, lead_frame               the singer of the tune, apart from other voices
    lead_deviation                       how many semitones sharp that note is

and for each frame:

    line_onset, line_frame               a last axis for the tune and the bass, at any pitch
    drum_onset, drum_loudness_db         a last axis for DRUM_KIT
    pedal, speech

The stream adds each frame's `peak_db`, and `tuning_semitones`, its A4's distance from 440 Hz.
"""

Thresholds = Mapping[str, float]
"""The trackers' fitted numbers, by name. They travel with the method."""


class Method(Protocol):
    """A way of turning sound into activations."""

    thresholds: Thresholds
    history_frames: int
    lookahead_frames: int
    """How many frames before and after one frame its activations depend on."""

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        """Return the next frames' spectra, and each one's strongest partial in dB."""

    def activate(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Activations:
        """Return the activations of a stretch of frames. Threads may call this at the same time."""

    def free_memory(self) -> None:
        """Give back what `activate` has kept to work in."""
