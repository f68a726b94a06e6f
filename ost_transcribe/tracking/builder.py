"""Activations to note events as they come, and to finished parts at the end."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from ost_transcribe.methods.activations import Activations, Thresholds
from ost_transcribe.methods.choice import pitch_range
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.stream import LEAD_IN_FRAMES, Buffering
from ost_transcribe.music.instruments import PIANO, UNNAMED, Instrument
from ost_transcribe.music.notes import Note, NoteEvent
from ost_transcribe.music.pedal import Pedal, sustained
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from ost_transcribe.settings import DEFAULT_SENSITIVITY, Settings
from ost_transcribe.tracking.confidence import confidence
from ost_transcribe.tracking.curves import Curves
from ost_transcribe.tracking.hum import is_hum
from ost_transcribe.tracking.parts import Ensemble, find_ensemble
from ost_transcribe.tracking.tracker import NoteTracker, TrackedNote
from ost_transcribe.tracking.velocity import velocities

_RECENT_NOTES = 100
_TIME_DECIMALS = 4
_SHORTEST_NOTE_S = 0.005


class PieceBuilder:
    """`heard_s` is how much sound there has been: no note reaches past it."""

    def __init__(
        self,
        settings: Settings,
        dictionary: Dictionary,
        thresholds: Thresholds,
        buffering: Buffering,
    ) -> None:
        self.heard_s = 0.0
        self._settings, self._thresholds = settings, thresholds
        self._pitches = pitch_range(settings, dictionary)
        usual = dictionary.sensitivity.get(settings.method, DEFAULT_SENSITIVITY)
        self._sensitivity = usual if settings.sensitivity is None else settings.sensitivity
        self._tracker = NoteTracker(
            thresholds,
            sensitivity=self._sensitivity,
            first_frame=-LEAD_IN_FRAMES,
            lookahead_frames=buffering.tracker_lookahead_frames,
        )
        self._curves = Curves()
        self._tracked: list[TrackedNote] = []
        self._recent_loudness_db: deque[float] = deque(maxlen=_RECENT_NOTES)

    def push(self, blocks: Iterable[Activations]) -> list[NoteEvent]:
        """Take blocks of activations, and return the starts and ends that they show."""
        events = []
        for activations in blocks:
            events += self._announce(*self._tracker.push(activations))
            if "instrument_frame" in activations:
                self._curves.push(activations)
        return events

    def flush(self) -> list[NoteEvent]:
        """End the notes that are still sounding."""
        return self._announce([], self._tracker.finish())

    def piece(self, a4_hz: float) -> Piece:
        ensemble = self._ensemble()
        if (semitones := ensemble.own_tuning_semitones) is not None:
            a4_hz = STANDARD_A4_HZ * 2 ** (round(semitones, 2) / 12)
        kept = {key: self._wanted(notes, key, a4_hz) for key, notes in ensemble.notes.items()}
        # The pitched parts share one scale of velocities, and so keep their balance.
        pitched = [note for key, notes in kept.items() if key.pitched for note in notes]
        parts = [
            self._part(key, notes, pitched if key.pitched else notes, ensemble.pedal)
            for key, notes in kept.items()
            if notes
        ]
        return Piece(
            parts=parts or [Part(UNNAMED, [])],
            start_s=self._settings.start,
            duration_s=self._time_s(self.heard_s),
            tuning_hz=a4_hz,
            warnings=tuple(ensemble.warnings),
        )

    def _ensemble(self) -> Ensemble:
        if self._curves:
            facts = self._thresholds, self._settings, self._sensitivity
            return find_ensemble(self._tracked, self._curves, *facts)
        return Ensemble({UNNAMED: self._tracked})

    def _wanted(
        self, notes: list[TrackedNote], instrument: Instrument, a4_hz: float
    ) -> list[TrackedNote]:
        shortest_s = max(self._settings.min_duration * instrument.pitched, _SHORTEST_NOTE_S)
        return [
            note
            for note in notes
            if self._time_s(note.offset_s) - self._time_s(note.onset_s) >= shortest_s
            and (round(note.pitch) in self._pitches or not instrument.pitched)
            and not (instrument.pitched and is_hum(note, a4_hz, alone=len(self._tracked) == 1))
        ]

    def _part(
        self,
        instrument: Instrument,
        tracked: list[TrackedNote],
        among: list[TrackedNote],
        pedal: Pedal,
    ) -> Part:
        levels = velocities(*(np.array([n.loudness_db for n in each]) for each in (tracked, among)))
        held = bool(pedal) and instrument is PIANO
        notes = sorted(
            Note(
                self._time_s(note.onset_s),
                self._time_s(note.release_s if held else note.offset_s),
                round(note.pitch),
                velocity,
                confidence=confidence(note.strength, instrument, self._thresholds),
                cents=round(100 * (note.pitch - round(note.pitch))),
            )
            for note, velocity in zip(tracked, levels, strict=True)
        )
        if not held:
            return Part(instrument, notes)
        spans = ((self._time_s(down_s), self._time_s(up_s)) for down_s, up_s in pedal)
        presses = tuple((down_s, up_s) for down_s, up_s in spans if up_s > down_s)
        return Part(instrument, sustained(notes, presses), presses)

    def _announce(self, started: list[TrackedNote], ended: list[TrackedNote]) -> list[NoteEvent]:
        started = [note for note in started if note.pitch in self._pitches]
        self._tracked += started
        changes = [(n.offset_s, False, n.pitch, 0) for n in ended if n.pitch in self._pitches]
        if started:
            loudness_db = [note.loudness_db for note in started]
            recent_db = np.array([*self._recent_loudness_db, *loudness_db])
            self._recent_loudness_db.extend(loudness_db)
            levels = velocities(np.array(loudness_db), recent_db)
            changes += [(n.onset_s, True, n.pitch, v) for n, v in zip(started, levels, strict=True)]
        return [
            NoteEvent(on, self._time_s(time_s), round(pitch), velocity)
            for time_s, on, pitch, velocity in sorted(changes)
        ]

    def _time_s(self, stream_time_s: float) -> float:
        within_s = min(max(stream_time_s, 0), self.heard_s)
        return round(self._settings.start + within_s, _TIME_DECIMALS)
