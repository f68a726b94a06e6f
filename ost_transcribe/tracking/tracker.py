"""Scores to notes, for every method, a stretch at a time."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import HOP_S
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.windows import shifted
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.tracking.onsets import find_onsets

_ODDS_PER_SENSITIVITY = 50.0
_HISTORY_FRAMES = 4
_ATTACK_FRAMES = 2  # a note cannot end sooner than this after its onset
_SURELY_SOUNDING = 0.7


@dataclass(slots=True)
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
    """Starts a note at a peak of the onset score, once it has seen `lookahead_frames` more.

    The note ends when its frame score falls, its offset score peaks or it is struck again.
    """

    def __init__(
        self, thresholds: Thresholds, *, sensitivity: float, first_frame: int, lookahead_frames: int
    ) -> None:
        odds = (
            thresholds.onset / (1 - thresholds.onset) * _ODDS_PER_SENSITIVITY ** (0.5 - sensitivity)
        )
        self._thresholds = replace(thresholds, onset=odds / (1 + odds))
        self._lookahead = lookahead_frames
        self._recent = np.zeros((4, _HISTORY_FRAMES + lookahead_frames, PITCH_COUNT), np.float32)
        self._next_frame = first_frame - lookahead_frames
        self._sounding: dict[int, TrackedNote] = {}

    def push(self, scores: Floats) -> tuple[list[TrackedNote], list[TrackedNote]]:
        """Return the notes that started, and those that ended."""
        window = np.concatenate([self._recent, scores.transpose(2, 0, 1)], axis=1)
        onset, frame, offset, loudness_db = window
        new = slice(_HISTORY_FRAMES, _HISTORY_FRAMES + len(scores))
        onsets = find_onsets(onset, frame, self._thresholds.onset, self._lookahead)
        struck, starts = onsets.found[new], (onsets.found | onsets.arrived)[new]
        strengths, shifts = onsets.strength[new], onsets.shift_frames[new]
        ends = self._end_times_s(frame, offset, new)

        started, ended = [], []
        for row in sorted({*np.flatnonzero(starts.any(axis=0)).tolist(), *self._sounding}):
            for index in np.flatnonzero(starts[:, row]).tolist():
                onset_s = self._time_s(index + float(shifts[index, row]))
                cut_s = onset_s if struck[index, row] else math.inf
                ended += self._end(row, ends[:index, row], latest_s=cut_s)
                if row in self._sounding:
                    continue
                measures = float(loudness_db[new][index, row]), float(strengths[index, row])
                self._sounding[row] = TrackedNote(LOWEST_PITCH + row, onset_s, *measures)
                started.append(self._sounding[row])
            ended += self._end(row, ends[:, row], latest_s=math.inf)
        self._recent = window[:, len(scores) :]
        self._next_frame += len(scores)
        return started, ended

    def finish(self) -> list[TrackedNote]:
        """End and return the notes that are still sounding."""
        now_s = self._time_s(self._lookahead)
        return [
            note
            for row in list(self._sounding)
            for note in self._end(row, np.zeros(0), latest_s=now_s)
        ]

    def _end_times_s(self, frame: Floats, offset: Floats, new: slice) -> Floats:
        """Return the exact time for each cell where a note would end, and infinity elsewhere."""
        before, now, after = shifted(offset, range(-1, 2))[:, new]
        sounding, sounding_next = shifted(frame, range(2))[:, new]
        released = (now > self._thresholds.offset) & (now > before) & (now >= after)
        released &= sounding_next < _SURELY_SOUNDING
        faded = np.maximum(sounding, sounding_next) < self._thresholds.frame
        apex = 0.5 * (after - before) / np.maximum(now - np.minimum(before, after), 1e-6)
        shifts = np.where(released, apex, np.where(faded, -0.5, np.inf))
        return (self._next_frame + np.arange(len(now))[:, None] + shifts) * HOP_S

    def _end(self, row: int, ends_s: Floats, *, latest_s: float) -> list[TrackedNote]:
        """End the row's note at the first of `ends_s` after its attack, or else at `latest_s`."""
        if (note := self._sounding.get(row)) is None:
            return []
        first = max(round(note.onset_s / HOP_S) + _ATTACK_FRAMES - self._next_frame, 0)
        note.offset_s = max(float(ends_s[first:].min(initial=latest_s)), note.onset_s + 1e-3)
        return [self._sounding.pop(row)] if note.offset_s < math.inf else []

    def _time_s(self, frames: float) -> float:
        return (self._next_frame + frames) * HOP_S
