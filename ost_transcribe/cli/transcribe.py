"""`ost-transcribe transcribe`"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import click

from ost_transcribe.batch.plan import output_stems
from ost_transcribe.cli.console import progress_bar, say, standard_input
from ost_transcribe.cli.options import (
    columns_option,
    force_option,
    format_option,
    outputs_option,
    recording_options,
)
from ost_transcribe.cli.outputs import check_outputs, option_files, save_each, summary, tuning
from ost_transcribe.cli.sections import SectionedCommand
from ost_transcribe.errors import InputError
from ost_transcribe.formats.suffixes import WRITERS, is_audio, is_notes
from ost_transcribe.settings import Settings, with_implied_options

_PIPED = Path("-")


@click.command(cls=SectionedCommand)
@click.argument(
    "inputs",
    nargs=-1,
    required=True,
    metavar="FILE...",
    type=click.Path(readable=False, allow_dash=True, path_type=Path),
)
@outputs_option("Where to write; may be repeated. The suffix picks the format.")
@format_option("What to write beside each input, in place of -o")
@force_option
@recording_options
@columns_option
def transcribe(
    inputs: tuple[Path, ...],
    outputs: tuple[Path, ...],
    formats: tuple[str, ...],
    force: bool,
    **options: Any,
) -> int:
    """Turn recordings into MIDI, sheet music and more.

    FILE is any audio or video file, or - for standard input. It may also be a file of notes, such
    as MIDI or CSV, to convert or engrave.

    \b
      ost-transcribe song.mp3
      ost-transcribe song.mp3 -o song.pdf --lead-sheet
      ost-transcribe a.wav b.wav --format musicxml --instrument piano
      ost-transcribe mended.mid -o mended.musicxml
    """
    _check_usage(inputs, outputs, formats)
    suffixes = [path.suffix for path in outputs] or [f".{name}" for name in formats or ["mid"]]
    options = with_implied_options(options, suffixes)
    Settings(**options)
    plan = {inputs[0]: outputs} if outputs else _beside(inputs, suffixes)
    protected = [*inputs, *option_files(options)]
    failures = 0
    for given, paths in plan.items():
        try:
            refusals = _transcribe_one(given, paths, protected, force, options)
        except InputError as error:
            refusals = [str(error)]
        for refusal in refusals:
            say(f"error: {refusal}")
        failures += len(refusals)
    return int(failures > 0)


def _check_usage(inputs: Sequence[Path], outputs: Sequence[Path], formats: Sequence[str]) -> None:
    if outputs and formats:
        raise InputError("give -o or --format, not both")
    if outputs and len(inputs) > 1:
        raise InputError("-o names the outputs of one input; for several, give --format instead")
    if _PIPED in inputs and not outputs:
        raise InputError("reading standard input needs -o, to say where the notes go")
    last = inputs[-1]
    is_output_name = last.suffix.lower() in WRITERS and not is_audio(last)
    if len(inputs) > 1 and is_output_name and not os.path.lexists(last):
        raise InputError(f"{last}: no such file; to write it, put -o before it")


def _beside(inputs: Sequence[Path], suffixes: Sequence[str]) -> dict[Path, Sequence[Path]]:
    stems = output_stems({path: str(path) for path in inputs})
    return {path: [Path(stem + s) for s in dict.fromkeys(suffixes)] for path, stem in stems.items()}


def _transcribe_one(
    given: Path,
    outputs: Sequence[Path],
    protected: Sequence[Path],
    force: bool,
    options: dict[str, Any],
) -> list[str]:
    """Write the outputs of one input, and return why any of them were refused."""
    from ost_transcribe import pipeline
    from ost_transcribe.audio.file import check_recording
    from ost_transcribe.batch.task import check_fits

    is_sound = not is_notes(given)
    if is_sound and given != _PIPED:
        check_recording(given)
    check_outputs(outputs, force=force, inputs=protected)
    started_s = time.perf_counter()
    with _spooled_input() if given == _PIPED else nullcontext(given) as path:
        for output in outputs if is_sound else ():
            check_fits(output, path, Settings(**options))
        with progress_bar("s") as progress:
            result = pipeline.transcribe(path, progress=progress, **options)
        refusals = save_each(result, outputs, force=force)
    for warning in result.warnings:
        say(f"warning: {'standard input' if given == _PIPED else given}: {warning}")
    speed = (result.duration_s - result.start_s) / (time.perf_counter() - started_s)
    details = [tuning(result), f"{speed:.0f}x real time"] if is_sound else []
    if written := [output for output in outputs if output not in refusals]:
        say(summary(result, written, *details))
    return list(refusals.values())


@contextmanager
def _spooled_input() -> Iterator[Path]:
    """Yield standard input as a file, since formats such as m4a keep their index at the end."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "standard input")
        with path.open("wb") as file:
            shutil.copyfileobj(standard_input(), file)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), path.name)) from None
