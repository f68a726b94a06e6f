"""From what a caller gives to a recording."""

import os
from pathlib import Path

from numpy.typing import ArrayLike

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.recording import ArrayRecording, Recording
from ost_transcribe.errors import InputError
from ost_transcribe.settings import Settings


def open_recording(
    audio: str | os.PathLike[str] | ArrayLike, sample_rate: int | None, settings: Settings
) -> Recording:
    if isinstance(audio, str | os.PathLike):
        return FileRecording(
            Path(audio),
            start_s=settings.start,
            end_s=settings.end,
            audio_track=settings.audio_track,
        )
    if settings.audio_track not in (None, 1):
        raise InputError(f"an array of samples has no audio track {settings.audio_track}")
    return ArrayRecording(audio, sample_rate, start_s=settings.start, end_s=settings.end)
