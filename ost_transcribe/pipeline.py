"""The one path from sound, or from a file of notes, to a finished piece."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from ost_transcribe.analysis.selection import selected, within_limits
from ost_transcribe.analysis.transposition import snapped, transposed
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.mixing import Resampler, as_array, as_float_samples
from ost_transcribe.audio.opening import open_recording
from ost_transcribe.audio.recording import Recording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.errors import InputError
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.formats.suffixes import is_notes, read_piece
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.choice import make_method
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.stream import FILE_BUFFERING, LIVE_BUFFERING, ActivationStream
from ost_transcribe.music.notes import NoteEvent
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings, check_range
from ost_transcribe.system.processors import single_threaded_blas, usable_cores
from ost_transcribe.tracking.builder import PieceBuilder
from ost_transcribe.transcription import Transcription

Progress = Callable[[float, float | None], None]
"""Called with the seconds of sound done, and the total where the file states one."""

_MOST_THREADS = 3  # past this, decoding and the spectra cannot keep up


def transcribe(
    audio: str | os.PathLike[str] | ArrayLike,
    sample_rate: int | None = None,
    *,
    progress: Progress | None = None,
    threads: int | None = None,
    **options: Any,
) -> Transcription:
    """Return the music of a file, or of an array of samples at `sample_rate` Hz.

    The options are the command line's, such as `method="ost-eg"` or `min_pitch="E2"`: see
    `Settings`. Anything that cannot be used raises `InputError`.
    """
    if isinstance(audio, str | os.PathLike) and is_notes(Path(audio)):
        return read(audio, **options)
    settings = Settings(**options)
    check_range("threads", threads, 1, 1024, whole=True)
    recording = open_recording(audio, sample_rate, settings)
    with single_threaded_blas():
        piece = _listen(
            recording, settings, threads or min(usable_cores(), _MOST_THREADS), progress
        )
        if settings.bends:
            from ost_transcribe.tracking.bends import with_bends

            piece = with_bends(piece, recording)
        return _finished(piece, settings)


def read(path: str | os.PathLike[str], **options: Any) -> Transcription:
    """Return the music of a MIDI, JAMS, JSON or table file. The options are `transcribe`'s."""
    settings = Settings(**options)
    piece = read_piece(Path(path), columns=settings.columns)
    return _finished(selected(within_limits(piece, settings), settings), settings)


class Hearing:
    """The activations of 16 kHz mono samples, held so that they can be tracked in several ways."""

    def __init__(self, samples: Floats, settings: Settings, *, live: bool = False) -> None:
        self._buffering = LIVE_BUFFERING if live else FILE_BUFFERING
        self._settings, self._dictionary = settings, load_dictionary(settings.dictionary)
        method = make_method(settings, self._dictionary, live=live)
        stream = ActivationStream(method, FILE_BUFFERING, a4_hz=settings.fixed_a4_hz, threads=1)
        self._blocks = [*stream.push(samples), *stream.finish()]
        self._thresholds, self._a4_hz = method.thresholds, stream.a4_hz
        self._duration_s = len(samples) / SAMPLE_RATE_HZ

    def piece(self, thresholds: Thresholds | None = None, **options: Any) -> Piece:
        """Return what `transcribe` would hear with other thresholds or options."""
        settings = replace(self._settings, **options)
        builder = PieceBuilder(
            settings, self._dictionary, thresholds or self._thresholds, self._buffering
        )
        builder.heard_s = self._duration_s
        builder.push(self._blocks)
        builder.flush()
        return _chosen_parts(builder.piece(self._a4_hz), settings, self._dictionary)


def _chosen_parts(piece: Piece, settings: Settings, dictionary: Dictionary) -> Piece:
    """Return the parts that the settings ask for. An instrument's dictionary implies one track."""
    if not dictionary.is_instrument:
        return selected(piece, settings)
    program = dictionary.program if settings.program is None else settings.program
    piece = selected(piece, replace(settings, program=program))
    return piece.map_parts(lambda p: replace(p, one_staff=p.one_staff or dictionary.one_staff))


def _finished(piece: Piece, settings: Settings) -> Transcription:
    piece = transposed(snapped(piece, settings), settings)
    return Transcription.of(replace(piece, lead_sheet=settings.lead_sheet), settings)


def _listen(
    recording: Recording, settings: Settings, threads: int, progress: Progress | None
) -> Piece:
    transcriber = Transcriber(replace(settings, bends=False), threads=threads)
    done_s = 0.0
    for chunk in recording.chunks():
        transcriber.push(chunk)
        done_s += len(chunk) / SAMPLE_RATE_HZ
        if progress:
            progress(done_s, recording.expected_duration_s)
    piece = transcriber.as_heard()
    warnings = (*recording.warnings, *piece.warnings)
    return replace(piece, source=recording.path, sound=recording, warnings=warnings)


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
        method = make_method(settings, self._dictionary, live=live)
        buffering = LIVE_BUFFERING if live else FILE_BUFFERING
        self._activations = ActivationStream(
            method, buffering, a4_hz=settings.fixed_a4_hz, threads=threads
        )
        self._builder = PieceBuilder(settings, self._dictionary, method.thresholds, buffering)
        self._sample_count = 0
        self._finished = False

    def push(self, samples: ArrayLike) -> list[NoteEvent]:
        """Take the next samples, and return the starts and ends of notes that became known."""
        samples = as_array(samples)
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
        events = self._take(self._resampler.finish()) + self._builder.push(
            self._activations.finish()
        )
        return events + self._builder.flush()

    def finish(self) -> Transcription:
        """End the input, and return all the music."""
        return _finished(self.as_heard(), self._settings)

    def as_heard(self) -> Piece:
        """End the input, and return the parts before any analysis."""
        self.flush()
        piece = self._builder.piece(self._activations.a4_hz)
        return _chosen_parts(piece, self._settings, self._dictionary)

    def _take(self, samples: Floats) -> list[NoteEvent]:
        self._sample_count += len(samples)
        self._builder.heard_s = self._sample_count / SAMPLE_RATE_HZ
        return self._builder.push(self._activations.push(samples))
