"""Takes cut into stretches, and dealt into the folds of cross-validation."""

import math
from dataclasses import dataclass, replace

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.calibration.takes import Take
from ost_transcribe.music.notes import Note

FOLDS = 3
_LONGEST_S = 30.0
_MARGIN_S = 0.5


@dataclass(frozen=True, eq=False)
class Segment:
    """A stretch of a take with some sound on either side. Times count from the first sample."""

    samples: Floats
    notes: list[Note]
    """All that sound in the samples."""
    start_s: float
    end_s: float
    a4_hz: float
    has_reference: bool
    fold: int

    def owns(self, onset_s: float) -> bool:
        return self.start_s <= onset_s < self.end_s

    @property
    def own_notes(self) -> list[Note]:
        return [note for note in self.notes if self.owns(note.onset_s)]


def cut_into_segments(takes: list[Take]) -> list[Segment]:
    segments: list[Segment] = []
    for take in takes:
        length_s = len(take.samples) / SAMPLE_RATE_HZ
        count = (
            max(round(length_s / _LONGEST_S), math.ceil(FOLDS / len(takes)))
            if take.has_reference
            else 1
        )
        for index in range(count):
            start_s, end_s = length_s * index / count, length_s * (index + 1) / count
            first = max(round((start_s - _MARGIN_S) * SAMPLE_RATE_HZ), 0)
            origin_s = first / SAMPLE_RATE_HZ
            notes = [
                replace(note, onset_s=note.onset_s - origin_s, offset_s=note.offset_s - origin_s)
                for note in take.notes
                if note.offset_s > origin_s and note.onset_s < end_s + _MARGIN_S
            ]
            segment = Segment(
                samples=take.samples[first : round((end_s + _MARGIN_S) * SAMPLE_RATE_HZ)],
                notes=notes,
                start_s=start_s - origin_s,
                end_s=end_s - origin_s,
                a4_hz=take.a4_hz,
                has_reference=take.has_reference,
                fold=len(segments) % FOLDS,
            )
            if segment.own_notes:
                segments.append(segment)
    return segments
