"""Scores to notes, for every method, a stretch at a time."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.decode.scores import FRAME, LOUDNESS, OFFSET, ONSET, Thresholds
from ost_transcribe.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.spectrum import HOP_S

_ODDS_PER_SENSITIVITY = 50.0
_ATTACK_FRAMES = 2  # a note cannot end sooner than this after its onset


@dataclass
class TrackedNote:
    pitch: int
    onset_s: float
    loudness_db: float
    confidence: float
    offset_s: float = math.inf

    @property
    def duration_s(self) -> float:
        return self.offset_s - self.onset_s


class NoteTracker:
    """Starts a note at a peak of the onset score.

    The note ends when its frame score falls, its offset score peaks or it is struck again.
    """

    def __init__(self, thresholds: Thresholds, *, sensitivity: float, first_frame: int) -> None:
        odds = (
            thresholds.onset / (1 - thresholds.onset) * _ODDS_PER_SENSITIVITY ** (0.5 - sensitivity)
        )
        self._thresholds = replace(thresholds, onset=odds / (1 + odds))
        self._recent = np.zeros((2, PITCH_COUNT, 4), np.float32)
        self._next_frame = first_frame - 1
        self._sounding: dict[int, TrackedNote] = {}

    def push(self, scores: Floats) -> tuple[list[TrackedNote], list[TrackedNote]]:
        """Return the notes that started and those that ended. The last frame has to wait."""
        window = np.concatenate([self._recent, scores])
        before, now, after = window[:-2], window[1:-1], window[2:]
        starts, start_shifts = _peaks(window[..., ONSET], self._thresholds.onset)
        releases, release_shifts = _peaks(window[..., OFFSET], self._thresholds.offset)
        faded = np.maximum(now[..., FRAME], after[..., FRAME]) < self._thresholds.frame
        stops = faded | (releases & (after[..., FRAME] < 0.5))

        started, ended = [], []
        for row in sorted({*np.flatnonzero(starts.any(axis=0)).tolist(), *self._sounding}):
            onsets = np.flatnonzero(starts[:, row]).tolist()
            for onset in [*onsets, len(now)]:
                onset_s = self._time_s(onset, start_shifts[onset, row] if onset < len(now) else 0)
                if note := self._sounding.get(row):
                    first = max(round(note.onset_s / HOP_S) + _ATTACK_FRAMES - self._next_frame, 0)
                    found = np.flatnonzero(stops[first:onset, row])
                    if len(found):
                        stop = first + int(found[0])
                        shift = release_shifts[stop, row] if releases[stop, row] else -0.5
                        note.offset_s = self._time_s(stop, shift)
                    elif onset < len(now):
                        note.offset_s = onset_s
                    if note.offset_s < math.inf:
                        ended.append(self._sounding.pop(row))
                if onset < len(now):
                    loudness_db, confidence = now[onset, row, [LOUDNESS, ONSET]].tolist()
                    self._sounding[row] = TrackedNote(
                        LOWEST_PITCH + row, onset_s, loudness_db, confidence
                    )
                    started.append(self._sounding[row])
        self._recent = window[-2:]
        self._next_frame += len(scores)
        return started, ended

    def finish(self) -> list[TrackedNote]:
        """End and return the notes that are still sounding."""
        for note in self._sounding.values():
            note.offset_s = self._time_s(0, 0)
        return list(self._sounding.values())

    def _time_s(self, index: int, shift: float) -> float:
        return (self._next_frame + index + float(shift)) * HOP_S


def _peaks(scores: Floats, threshold: float) -> tuple[Booleans, Floats]:
    """Return where all but the outer frames peak, and how far between frames the apex lies."""
    before, now, after = scores[:-2], scores[1:-1], scores[2:]
    shifts = 0.5 * (after - before) / np.maximum(now - np.minimum(before, after), 1e-6)
    return (now > threshold) & (now > before) & (now >= after), shifts
