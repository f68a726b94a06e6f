"""Scores to the notes that the user asked for: in range, long enough, and with velocities."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.choice import pitch_range
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.stream import LEAD_IN_FRAMES, Buffering
from ost_transcribe.music.notes import Note, NoteEvent
from ost_transcribe.settings import DEFAULT_SENSITIVITY, Settings
from ost_transcribe.tracking.mono import keep_one_line
from ost_transcribe.tracking.tracker import NoteTracker, TrackedNote
from ost_transcribe.tracking.velocity import velocities

_RECENT_NOTES = 100
_TIME_DECIMALS = 4
_SHORTEST_NOTE_S = 0.005


class NoteBuilder:
    """`heard_s` is how much sound there has been: no note reaches past it."""

    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        thresholds: Thresholds,
        buffering: Buffering,
    ) -> None:
        self.heard_s = 0.0
        self._settings, self._pitches = settings, pitch_range(settings, dictionary)
        sensitivity = settings.sensitivity
        if sensitivity is None:
            sensitivity = dictionary.sensitivity.get(settings.method, DEFAULT_SENSITIVITY)
        self._tracker = NoteTracker(
            thresholds,
            sensitivity=sensitivity,
            first_frame=-LEAD_IN_FRAMES,
            lookahead_frames=buffering.tracker_lookahead_frames,
        )
        self._tracked: list[TrackedNote] = []
        self._recent_loudness_db: deque[float] = deque(maxlen=_RECENT_NOTES)

    def push(self, blocks: Iterable[Floats]) -> list[NoteEvent]:
        """Take blocks of scores, and return the starts and ends that they show."""
        return [event for scores in blocks for event in self._announce(*self._tracker.push(scores))]

    def flush(self) -> list[NoteEvent]:
        """End the notes that are still sounding."""
        return self._announce([], self._tracker.finish())

    def notes(self) -> list[Note]:
        tracked = [
            replace(note, onset_s=self._time_s(note.onset_s), offset_s=self._time_s(note.offset_s))
            for note in self._tracked
        ]
        shortest_s = max(self._settings.min_duration, _SHORTEST_NOTE_S)
        if self._settings.mono:
            tracked = keep_one_line([note for note in tracked if note.duration_s >= shortest_s])
        tracked = [note for note in tracked if note.duration_s >= shortest_s]
        levels = velocities(np.array([note.loudness_db for note in tracked]))
        return sorted(
            Note(note.onset_s, note.offset_s, note.pitch, velocity)
            for note, velocity in zip(tracked, levels, strict=True)
        )

    def _announce(self, started: list[TrackedNote], ended: list[TrackedNote]) -> list[NoteEvent]:
        started = [note for note in started if note.pitch in self._pitches]
        self._tracked += started
        changes = [(n.offset_s, False, n.pitch, 0) for n in ended if n.pitch in self._pitches]
        if started:
            loudness_db = [note.loudness_db for note in started]
            recent = velocities(np.array([*self._recent_loudness_db, *loudness_db]))[
                -len(started) :
            ]
            self._recent_loudness_db.extend(loudness_db)
            changes += [(n.onset_s, True, n.pitch, v) for n, v in zip(started, recent, strict=True)]
        return [NoteEvent(on, self._time_s(time_s), *rest) for time_s, on, *rest in sorted(changes)]

    def _time_s(self, stream_time_s: float) -> float:
        within_s = min(max(stream_time_s, 0), self.heard_s)
        return round(self._settings.start + within_s, _TIME_DECIMALS)
