"""The options that several commands share. Their defaults live in `Settings` and `Scoring`."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click

from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.settings import DEFAULT_SENSITIVITY, METHODS, Settings

Command = TypeVar("Command", bound=Callable[..., Any])


def _group(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, apply: apply(inner), decorators[::-1], command)


def _option(name: str, kind: Any, metavar: str | None, text: str) -> Callable[[Command], Command]:
    field = name.removeprefix("--").replace("-", "_")
    default = getattr(Settings, field, getattr(Scoring, field, None))
    return click.option(
        name, type=kind, metavar=metavar, help=text, default=default, show_default=bool(default)
    )


def outputs_option(text: str) -> Callable[[Command], Command]:
    return click.option(
        "-o", "--output", "outputs", multiple=True, type=Path, metavar="FILE", help=text
    )


force_option = click.option("--force", is_flag=True, help="Replace files that already exist.")

detection_options = _group(
    _option("--method", click.Choice(METHODS, case_sensitive=False), None, "How to find notes."),
    _option("--dictionary", str, "NAME|FILE", "The instrument; see `dictionaries`."),
    _option("--model", str, "FILE", "Your own weights for the learned method."),
    _option("--min-pitch", str, "PITCH", "The lowest note to write, such as A0 or 21."),
    _option("--max-pitch", str, "PITCH", "The highest note to write."),
    _option(
        "--sensitivity",
        float,
        "0..1",
        f"Higher finds more notes.  [default: {DEFAULT_SENSITIVITY}]",
    ),
    _option("--min-duration", float, "SECONDS", "Leave out shorter notes."),
    _option("--program", int, "0..127", "The General MIDI sound.  [default: the dictionary's]"),
    _option("--tuning", str, "auto|HZ", "The frequency of A4."),
    _option("--harmonic-penalty", float, "HZ2", "ost methods: the charge for a weak partial."),
    _option("--noise-cost", float, "HZ2", "ost methods: the cost of the noise column."),
    _option("--smoothing", float, "HZ2", "ost-e, ost-eg: the weight of the entropy."),
    _option("--group-penalty", float, "HZ2", "ost-g, ost-eg: the weight of group sparsity."),
    _option("--iterations", int, "N", "ost-g, ost-eg: the number of group steps."),
)

mono_option = click.option("--mono", is_flag=True, help="One note at a time: voice, winds, bass.")

timing_options = _group(
    _option("--tempo", str, "auto|BPM", "Write a tempo map, a metre and a key signature."),
    _option("--metre", str, "3/4", "The time signature, in place of the estimate."),
    _option("--key", str, "F#m", "The key, in place of the estimate."),
    _option("--first-beat", float, "SECONDS", "Where a bar starts."),
    _option("--quantize", str, "16|8t", "Snap the notes to this note value."),
)

musical_options = _group(
    mono_option,
    click.option("--bends", is_flag=True, help="Write pitch bends for slides and vibrato."),
    timing_options,
)

excerpt_options = _group(
    _option("--start", float, "SECONDS", "Begin here. Times still count from the file's start."),
    _option("--end", float, "SECONDS", "Stop here."),
)

reading_options = _group(
    click.option(
        "--pedal/--no-pedal",
        default=Scoring.pedal,
        help="Hold MIDI notes with the sustain pedal.  [default: pedal]",
    ),
    _option(
        "--columns", str, "NAMES", "The columns of tables without a header: onset,hz,duration."
    ),
)

tolerance_options = _group(
    _option("--onset-tolerance", float, "SECONDS", "How far off an onset may be."),
    _option("--pitch-tolerance", float, "CENTS", "How far off a pitch may be."),
    _option("--offset-ratio", float, "SHARE", "How far off an offset may be, by note length."),
    _option("--offset-tolerance", float, "SECONDS", "How far off any offset may be."),
)
