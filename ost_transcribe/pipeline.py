"""The one path from sound to notes. Files, folders, pipes and microphones all feed it."""

from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.decode.learned import LearnedScorer
from ost_transcribe.decode.model import load_model
from ost_transcribe.decode.peaks import PeakScorer
from ost_transcribe.decode.recipes import recipe_for
from ost_transcribe.decode.scores import Scorer
from ost_transcribe.decode.stream import FILE_PACE, LEAD_IN_FRAMES, LIVE_PACE, ScoreStream
from ost_transcribe.decode.tracker import NoteTracker, TrackedNote
from ost_transcribe.decode.velocity import velocities
from ost_transcribe.dictionary import Dictionary
from ost_transcribe.errors import InputError
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.mixing import Resampler, as_float_samples
from ost_transcribe.notes import Note, NoteEvent
from ost_transcribe.pitch import pitch_name
from ost_transcribe.settings import DEFAULT_SENSITIVITY, Settings
from ost_transcribe.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.transcription import Transcription

_RECENT_NOTES = 100
_TIME_DECIMALS = 4


class Transcriber:
    """Takes mono samples in blocks of any size. The result does not depend on the size.

    With `live`, notes come out within 200 ms of their sound. Otherwise it listens about half a
    minute ahead, and makes fewer mistakes. `settings.start` is the time of the first sample.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        sample_rate: int = SAMPLE_RATE_HZ,
        live: bool = False,
        threads: int = 1,
    ) -> None:
        self._settings = settings = settings or Settings()
        self._dictionary = dictionary = load_dictionary(settings.dictionary)
        self._pitches = _pitch_range(settings, dictionary)
        self._resampler = Resampler(sample_rate)
        scorer = make_scorer(settings, dictionary, live=live)
        pace = LIVE_PACE if live else FILE_PACE
        self._scores = ScoreStream(scorer, pace, a4_hz=settings.fixed_a4_hz, threads=threads)
        sensitivity = settings.sensitivity
        if sensitivity is None:
            sensitivity = dictionary.sensitivity.get(settings.method, DEFAULT_SENSITIVITY)
        self._tracker = NoteTracker(
            scorer.thresholds, sensitivity=sensitivity, first_frame=-LEAD_IN_FRAMES
        )
        self._tracked: list[TrackedNote] = []
        self._recent_loudness_db: deque[float] = deque(maxlen=_RECENT_NOTES)
        self._sample_count = 0
        self._finished = False

    def push(self, samples: ArrayLike) -> list[NoteEvent]:
        """Take the next samples, and return the starts and ends of notes that became known."""
        samples = np.asarray(samples)
        if samples.ndim != 1:
            raise InputError(f"push takes mono samples, not the shape {samples.shape}")
        if self._finished:
            raise InputError("this Transcriber has finished; make a new one")
        return self._take(self._resampler.push(as_float_samples(samples)))

    def flush(self) -> list[NoteEvent]:
        """End the input, and return the remaining events. Every start has then had its end."""
        if self._finished:
            return []
        self._finished = True
        events = self._take(self._resampler.finish()) + self._track(self._scores.finish())
        return events + self._announce([], self._tracker.finish())

    def finish(self) -> Transcription:
        """End the input, and return all the notes."""
        self.flush()
        kept = [
            (onset_s, offset_s, note)
            for note in self._tracked
            if (offset_s := self._time_s(note.offset_s)) - (onset_s := self._time_s(note.onset_s))
            >= max(self._settings.min_duration, 0.005)
        ]
        loudness_db = np.array([note.loudness_db for *_, note in kept])
        notes = [
            Note(onset_s, offset_s, note.pitch, velocity)
            for (onset_s, offset_s, note), velocity in zip(
                kept, velocities(loudness_db), strict=True
            )
        ]
        program = self._settings.program
        return Transcription(
            notes=sorted(notes),
            start_s=self._settings.start,
            duration_s=self._time_s(np.inf),
            tuning_hz=self._scores.a4_hz,
            program=self._dictionary.program if program is None else program,
        )

    def _take(self, samples: Floats) -> list[NoteEvent]:
        self._sample_count += len(samples)
        return self._track(self._scores.push(samples))

    def _track(self, blocks: Iterable[Floats]) -> list[NoteEvent]:
        return [event for scores in blocks for event in self._announce(*self._tracker.push(scores))]

    def _announce(self, started: list[TrackedNote], ended: list[TrackedNote]) -> list[NoteEvent]:
        started = [note for note in started if note.pitch in self._pitches]
        self._tracked += started
        changes = [
            (note.offset_s, False, note.pitch, 0) for note in ended if note.pitch in self._pitches
        ]
        if started:
            loudness_db = [note.loudness_db for note in started]
            recent = velocities(np.array([*self._recent_loudness_db, *loudness_db]))[
                -len(started) :
            ]
            self._recent_loudness_db.extend(loudness_db)
            changes += [(n.onset_s, True, n.pitch, v) for n, v in zip(started, recent, strict=True)]
        return [NoteEvent(on, self._time_s(time_s), *rest) for time_s, on, *rest in sorted(changes)]

    def _time_s(self, stream_time_s: float) -> float:
        """Return the time in the recording, kept within the sound that was heard."""
        within_s = min(max(stream_time_s, 0), self._sample_count / SAMPLE_RATE_HZ)
        return round(self._settings.start + within_s, _TIME_DECIMALS)


def make_scorer(settings: Settings, dictionary: Dictionary, *, live: bool = False) -> Scorer:
    if settings.method == "learned":
        return LearnedScorer(load_model(settings.model), dictionary, "early" if live else "final")
    # Pitches outside the user's range still take their mass, or it would pass for other notes.
    wanted = _pitch_range(settings, dictionary)
    pitches = range(
        min(wanted.start, dictionary.min_pitch), max(wanted.stop, dictionary.max_pitch + 1)
    )
    return PeakScorer(dictionary, recipe_for(settings.method, settings.ost_weights), pitches)


def _pitch_range(settings: Settings, dictionary: Dictionary) -> range:
    given_lowest, given_highest = settings.pitch_limits
    lowest, highest = given_lowest or dictionary.min_pitch, given_highest or dictionary.max_pitch
    if lowest > highest:
        limits = f"{pitch_name(dictionary.min_pitch)} to {pitch_name(dictionary.max_pitch)}"
        raise InputError(f"the dictionary covers {limits}: give both min-pitch and max-pitch")
    return range(lowest, highest + 1)
