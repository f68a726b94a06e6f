"""`ost-transcribe transcribe`"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from ost_transcribe.cli.console import progress_bar, say
from ost_transcribe.cli.options import (
    columns_option,
    force_option,
    outputs_option,
    recording_options,
)
from ost_transcribe.cli.outputs import check_outputs, option_files, summary
from ost_transcribe.cli.sections import SectionedCommand
from ost_transcribe.errors import InputError
from ost_transcribe.formats.suffixes import is_notes
from ost_transcribe.settings import with_implied_options


@click.command(cls=SectionedCommand)
@click.argument("audio", type=click.Path(readable=False, allow_dash=True, path_type=Path))
@outputs_option(
    "Where to write; may be repeated. The suffix picks the format: .mid, .csv, .json, "
    ".musicxml, .png, .svg, .wav or .html.  "
    "[default: AUDIO's name with .mid]"
)
@force_option
@recording_options
@columns_option
def transcribe(audio: Path, outputs: tuple[Path, ...], force: bool, **options: Any) -> None:
    """Write the notes of one recording.

    AUDIO is any audio or video file, or - for standard input.

    \b
      ost-transcribe transcribe song.mp3
      ost-transcribe transcribe song.mp3 -o notes.mid -o notes.csv --dictionary piano
    """
    from ost_transcribe import pipeline
    from ost_transcribe.audio.file import check_recording

    piped = audio == Path("-")
    if piped and not outputs:
        raise InputError("reading standard input needs -o, to say where the notes go")
    if not piped and not is_notes(audio):
        check_recording(audio)
    outputs = outputs or (audio.with_suffix(".mid"),)
    check_outputs(outputs, force=force, inputs=[audio, *option_files(options)])

    options = with_implied_options(options, (output.suffix for output in outputs))
    started_s = time.perf_counter()
    with _spooled_input() if piped else nullcontext(audio) as path:
        with progress_bar("s") as progress:
            transcription = pipeline.transcribe(path, progress=progress, **options)
        for output in outputs:
            transcription.save(output, force=force)
    for warning in transcription.warnings:
        say(f"warning: {'standard input' if piped else audio}: {warning}")
    speed = (transcription.duration_s - transcription.start_s) / (time.perf_counter() - started_s)
    say(summary(transcription, outputs, f"{speed:.0f}x real time"))


@contextmanager
def _spooled_input() -> Iterator[Path]:
    """Yield standard input as a file, since formats such as m4a keep their index at the end."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard input")
        with path.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
