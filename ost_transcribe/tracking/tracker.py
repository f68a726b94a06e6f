"""Activations to the notes of any instrument, for every method, a stretch at a time."""

import math
from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import HOP_S
from ost_transcribe.methods.activations import Activations, Thresholds
from ost_transcribe.methods.windows import shifted
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.tracking.onsets import find_onsets
from ost_transcribe.tracking.peaks import with_sensitivity

_TRACKED = (
    "onset",
    "frame",
    "offset",
    "loudness_db",
    "key",
    "instrument_onset",
    "instrument_frame",
)
_HISTORY_FRAMES = 4
_ATTACK_FRAMES = 2  # a note cannot end sooner than this after its onset
_SURELY_SOUNDING = 0.7


@dataclass(slots=True)
class TrackedNote:
    pitch: float
    onset_s: float
    loudness_db: float
    strength: float
    """Of its onset: about 1.2 for a sure one."""
    offset_s: float = math.inf
    release_s: float = math.inf
    instruments: Floats | None = None
    """How likely each of PITCHED_INSTRUMENTS is to be playing it."""

    @property
    def duration_s(self) -> float:
        return self.offset_s - self.onset_s


class NoteTracker:
    """Starts a note at a peak of the onset activation, once it has seen `lookahead_frames` more.

    The note ends when its frame activation falls, its offset peaks or it is struck again.
    """

    def __init__(
        self, thresholds: Thresholds, *, sensitivity: float, first_frame: int, lookahead_frames: int
    ) -> None:
        self._thresholds = thresholds
        self._onset_threshold = with_sensitivity(thresholds["onset"], sensitivity)
        self._lookahead = lookahead_frames
        self._recent: Activations = {}
        self._next_frame = first_frame - lookahead_frames
        self._sounding: dict[int, TrackedNote] = {}

    def push(self, activations: Activations) -> tuple[list[TrackedNote], list[TrackedNote]]:
        """Return the notes that started, and those that ended."""
        window, frames = self._with_recent(activations), len(activations["onset"])
        new = slice(_HISTORY_FRAMES, _HISTORY_FRAMES + frames)
        onsets = find_onsets(window, self._onset_threshold, self._thresholds, self._lookahead)
        struck, starts = onsets.found[new], (onsets.found | onsets.arrived)[new]
        strengths, shifts = onsets.strength[new], onsets.shift_frames[new]
        ends = self._end_times_s(window["frame"], window["offset"], new)
        releases = self._release_times_s(window.get("key"), new)

        started, ended = [], []
        for row in sorted({*np.flatnonzero(starts.any(axis=0)).tolist(), *self._sounding}):
            for index in np.flatnonzero(starts[:, row]).tolist():
                onset_s = self._time_s(index + float(shifts[index, row]))
                cut_s = onset_s if struck[index, row] else math.inf
                ended += self._end(row, ends[:index, row], releases[:index, row], latest_s=cut_s)
                if row in self._sounding:
                    continue
                frame = new.start + index
                measures = float(window["loudness_db"][frame, row]), float(strengths[index, row])
                note = self._sounding[row] = TrackedNote(LOWEST_PITCH + row, onset_s, *measures)
                note.instruments = _instrument_chances(window, frame, row)
                started.append(note)
            ended += self._end(row, ends[:, row], releases[:, row], latest_s=math.inf)
        self._next_frame += frames
        return started, ended

    def finish(self) -> list[TrackedNote]:
        """End and return the notes that are still sounding."""
        now_s = self._time_s(self._lookahead)
        return [
            note
            for row in list(self._sounding)
            for note in self._end(row, np.zeros(0), np.zeros(0), latest_s=now_s)
        ]

    def _with_recent(self, activations: Activations) -> Activations:
        """Return the new frames after the last few, and keep their own last few."""
        kept, window = _HISTORY_FRAMES + self._lookahead, {}
        for name in activations.keys() & _TRACKED:
            if name not in self._recent:
                self._recent[name] = np.zeros((kept, *activations[name].shape[1:]), np.float32)
            window[name] = np.concatenate([self._recent[name], activations[name]])
            self._recent[name] = window[name][-kept:].copy()  # a view would hold the block
        return window

    def _release_times_s(self, key: Floats | None, new: slice) -> Floats:
        """Return the time for each cell where no key is held, and infinity elsewhere."""
        times_s = (self._next_frame + np.arange(new.stop - new.start)[:, None] - 0.5) * HOP_S
        up = np.zeros(PITCH_COUNT, bool) if key is None else key[new] < self._thresholds["key"]
        return np.where(up, times_s, np.inf)

    def _end_times_s(self, frame: Floats, offset: Floats, new: slice) -> Floats:
        """Return the exact time for each cell where a note would end, and infinity elsewhere."""
        before, now, after = shifted(offset, range(-1, 2))[:, new]
        sounding, sounding_next = shifted(frame, range(2))[:, new]
        released = (now > self._thresholds["offset"]) & (now > before) & (now >= after)
        released &= sounding_next < _SURELY_SOUNDING
        faded = np.maximum(sounding, sounding_next) < self._thresholds["frame"]
        apex = 0.5 * (after - before) / np.maximum(now - np.minimum(before, after), 1e-6)
        shifts = np.where(released, apex, np.where(faded, -0.5, np.inf))
        return (self._next_frame + np.arange(len(now))[:, None] + shifts) * HOP_S

    def _end(
        self, row: int, ends_s: Floats, releases_s: Floats, *, latest_s: float
    ) -> list[TrackedNote]:
        """End the row's note at the first of `ends_s` after its attack, or else at `latest_s`."""
        if (note := self._sounding.get(row)) is None:
            return []
        first = max(round(note.onset_s / HOP_S) + _ATTACK_FRAMES - self._next_frame, 0)
        note.release_s = float(releases_s[first:].min(initial=note.release_s))
        note.offset_s = max(float(ends_s[first:].min(initial=latest_s)), note.onset_s + 1e-3)
        return [self._sounding.pop(row)] if note.offset_s < math.inf else []

    def _time_s(self, frames: float) -> float:
        return (self._next_frame + frames) * HOP_S


def _instrument_chances(window: Activations, frame: int, row: int) -> Floats | None:
    """Return the geometric mean of who starts a note here and who then sounds it."""
    if "instrument_frame" not in window:
        return None
    onset = window["instrument_onset"][frame - 2 : frame + 3, row].sum(axis=0) / 2
    sounding = window["instrument_frame"][frame + 1 : frame + 5, row].max(axis=0)
    return np.sqrt(np.minimum(onset, 1) * sounding)
