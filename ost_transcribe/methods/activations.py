"""What a method tells the note tracker, and what the pipeline asks of a method."""

from dataclasses import dataclass
from typing import Protocol

from ost_transcribe.arrays import Floats

ONSET, FRAME, OFFSET, LOUDNESS = range(4)
"""The last axis of scores, whose shape is (frames, 88, 4).

The first three lie between 0 and 1: a note starts here, sounds here, ends here. The last is the
loudness of a note that starts here, in dB relative to full scale.
"""


@dataclass(frozen=True)
class Thresholds:
    onset: float
    frame: float
    offset: float


class Method(Protocol):
    """A method of turning sound into scores."""

    thresholds: Thresholds
    history_frames: int
    lookahead_frames: int
    """How many frames before and after one frame its scores depend on."""

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        """Return the next frames' spectra, and each one's strongest partial in dB."""

    def score(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Floats:
        """Return the scores of a stretch of frames. Threads may call this at the same time."""
