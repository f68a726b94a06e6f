"""The one path from sound to notes. Files, folders, pipes and microphones all feed it."""

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.mixing import Resampler, as_float_samples
from ost_transcribe.decode.builder import NoteBuilder
from ost_transcribe.decode.methods import make_scorer
from ost_transcribe.decode.stream import FILE_PACE, LIVE_PACE, ScoreStream
from ost_transcribe.errors import InputError
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.notation.timing import NO_PULSE, arrange
from ost_transcribe.notes import NoteEvent
from ost_transcribe.settings import Settings
from ost_transcribe.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.transcription import Transcription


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
        if settings.bends:
            raise InputError("bends need a second look at the sound: use `transcribe`")
        self._dictionary = load_dictionary(settings.dictionary)
        self._resampler = Resampler(sample_rate)
        scorer = make_scorer(settings, self._dictionary, live=live)
        pace = LIVE_PACE if live else FILE_PACE
        self._scores = ScoreStream(scorer, pace, a4_hz=settings.fixed_a4_hz, threads=threads)
        self._builder = NoteBuilder(settings, self._dictionary, scorer.thresholds, pace)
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
        events = self._take(self._resampler.finish()) + self._builder.push(self._scores.finish())
        return events + self._builder.flush()

    def finish(self) -> Transcription:
        """End the input, and return all the notes."""
        self.flush()
        program = self._settings.program
        notes, grid, key = arrange(self._builder.notes(), self._settings)
        no_pulse = self._settings.wants_grid and grid is None and bool(notes)
        return Transcription(
            notes=notes,
            grid=grid,
            metre=self._settings.given_metre,
            key=key,
            one_staff=self._dictionary.one_staff or self._settings.mono,
            warnings=(NO_PULSE,) * no_pulse,
            start_s=self._settings.start,
            duration_s=round(self._settings.start + self._builder.heard_s, 4),
            tuning_hz=self._scores.a4_hz,
            program=self._dictionary.program if program is None else program,
        )

    def _take(self, samples: Floats) -> list[NoteEvent]:
        self._sample_count += len(samples)
        self._builder.heard_s = self._sample_count / SAMPLE_RATE_HZ
        return self._builder.push(self._scores.push(samples))
