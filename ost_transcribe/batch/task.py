"""What a worker does. It only computes: the batch's own process records and writes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.batch.fingerprints import program_digest
from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.suffixes import check_length
from ost_transcribe.pipeline import transcribe
from ost_transcribe.settings import Settings


@dataclass
class Result:
    contents: dict[Path, bytes] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    """Why the other outputs could not be made."""
    audio_s: float = 0.0
    warnings: tuple[str, ...] = ()


def make_outputs(
    recording: Path, outputs: Sequence[Path], options: dict[str, Any], program: str
) -> Result:
    if program != program_digest():
        raise InputError(f"{recording}: the worker has another version of ost-transcribe")
    result, fitting = Result(), []
    for output in outputs:
        try:
            check_fits(output, recording, Settings(**options))
            fitting.append(output)
        except InputError as error:
            result.refusals.append(str(error))
    if not fitting:
        return result
    transcription = transcribe(recording, threads=1, **options)
    result.audio_s = transcription.duration_s - transcription.start_s
    result.warnings = transcription.warnings
    for output in fitting:
        try:
            with blame(output):
                result.contents[output] = transcription.encode(output)
        except InputError as error:
            result.refusals.append(str(error))
    return result


def check_fits(output: Path, recording: Path, settings: Settings) -> None:
    """Refuse playback that the recording's header shows to be too long, before the work."""
    if output.suffix.lower() == ".wav":
        sound = FileRecording(recording, end_s=settings.end, audio_track=settings.audio_track)
        check_length(output, start_s=settings.start, end_s=sound.stated_end_s())
