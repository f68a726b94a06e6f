"""Transcribing one recording."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.recording import ArrayRecording, Recording
from ost_transcribe.errors import InputError
from ost_transcribe.pipeline import Transcriber
from ost_transcribe.processors import single_threaded_blas, usable_cores
from ost_transcribe.settings import Settings
from ost_transcribe.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.transcription import Transcription

Progress = Callable[[float, float | None], None]
"""Called with the seconds of sound done, and the total where the file states one."""

_MOST_THREADS = 4  # past this, decoding cannot keep up


def transcribe(
    audio: str | os.PathLike[str] | ArrayLike,
    sample_rate: int | None = None,
    *,
    progress: Progress | None = None,
    threads: int | None = None,
    **options: Any,
) -> Transcription:
    """Return the notes of a file, or of an array of samples at `sample_rate` Hz.

    The options are the command line's, such as `method="ost-eg"` or `min_pitch="E2"`: see
    `Settings`. Anything that cannot be used raises `InputError`.
    """
    settings = Settings(**options)
    recording = _open(audio, sample_rate, settings)
    transcriber = Transcriber(
        replace(settings, bends=False), threads=threads or min(usable_cores(), _MOST_THREADS)
    )
    done_s = 0.0
    with single_threaded_blas():
        for chunk in recording.chunks():
            transcriber.push(chunk)
            done_s += len(chunk) / SAMPLE_RATE_HZ
            if progress:
                progress(done_s, recording.expected_duration_s)
        transcription = transcriber.finish()
        notes = transcription.notes
        if settings.bends:
            from ost_transcribe.decode.bends import add_bends

            notes = add_bends(notes, recording.chunks(), settings.start)
    return replace(
        transcription,
        notes=notes,
        source=recording.path,
        sound=recording,
        warnings=(*recording.warnings, *transcription.warnings),
    )


def _open(
    audio: str | os.PathLike[str] | ArrayLike, sample_rate: int | None, settings: Settings
) -> Recording:
    if isinstance(audio, str | os.PathLike):
        return FileRecording(Path(audio), start_s=settings.start, end_s=settings.end)
    if sample_rate is None:
        raise InputError("an array of samples needs its sample_rate")
    return ArrayRecording(audio, sample_rate, start_s=settings.start, end_s=settings.end)
