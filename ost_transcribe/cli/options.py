"""The options that several commands share. Their defaults live in `Settings` and `Tolerances`."""

import re
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from ost_transcribe.cli.sections import Section, SectionedOption
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.formats.suffixes import WRITERS
from ost_transcribe.music.instruments import INSTRUMENTS
from ost_transcribe.settings import DEFAULT_SENSITIVITY, METHODS, Settings

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_CLOCK_TIME = re.compile(r"\d+(:[0-5]?\d){1,2}(\.\d*)?")


def _seconds(text: str) -> float:
    """Return a time typed as `65.5`, `1:05.5` or `0:01:05.5`."""
    if _CLOCK_TIME.fullmatch(str(text).strip()):
        return reduce(lambda total, part: 60 * total + float(part), text.split(":"), 0.0)
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a time such as 65.5 or 1:05.5") from None


def _group(*decorators: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, apply: apply(inner), decorators[::-1], command)


def _option(
    names: str, kind: Any, metavar: str | None, text: str, section: Section, **attributes: Any
) -> Decorator:
    """Return an option for the field that its first name spells."""
    field = re.split("[ /]", names)[0].removeprefix("--").replace("-", "_")
    default = getattr(Settings, field, getattr(Tolerances, field, None))
    return click.option(
        *names.split(),
        field,
        cls=SectionedOption,
        section=section,
        type=kind,
        is_flag=kind is bool or None,
        metavar=metavar,
        help=text,
        **{"default": default, "show_default": bool(default), **attributes},
    )


def _section(section: Section, *rows: tuple[str, Any, str | None, str]) -> Decorator:
    return _group(*(_option(*row, section) for row in rows))


def outputs_option(text: str) -> Decorator:
    return click.option(
        "-o", "--output", "outputs", multiple=True, type=Path, metavar="FILE", help=text
    )


def format_option(text: str) -> Decorator:
    names = [suffix[1:] for suffix in WRITERS]
    return click.option(
        "--format",
        "formats",
        multiple=True,
        type=click.Choice(names, case_sensitive=False),
        metavar="SUFFIX",
        help=f"{text}; may be repeated: {', '.join(names)}.  [default: mid]",
    )


force_option = click.option("--force", is_flag=True, help="Replace files that already exist.")

excerpt_options = _section(
    Section.EXCERPT,
    ("--start", _seconds, "TIME", "Begin at 65 or 1:05, say. Times still count from 0."),
    ("--end", _seconds, "TIME", "Stop here."),
    ("--audio-track", int, "N", "In a file with several, the one to hear, counted from 1."),
)

instrument_options = _group(
    _option(
        "--instrument",
        str,
        "NAME",
        f"Say what plays; may be repeated: {', '.join(INSTRUMENTS)}.",
        Section.PARTS,
        multiple=True,
    ),
    _option(
        "--only", str, "NAME", "Keep just this part; may be repeated.", Section.PARTS, multiple=True
    ),
    _section(
        Section.PARTS,
        ("--one-track", bool, None, "Put all pitched notes in one track, with no drums."),
        ("--mono", bool, None, "One track, one note at a time: voice, winds, bass."),
    ),
)


detection_options = _group(
    _section(
        Section.PARTS,
        ("--dictionary", str, "NAME|FILE", "One instrument's sound; see `dictionaries`."),
        ("--program", int, "0..127", "Write one track, with this General MIDI sound."),
    ),
    _section(
        Section.NOTES,
        (
            "--sensitivity",
            float,
            "0..1",
            f"Higher finds more notes.  [default: {DEFAULT_SENSITIVITY}]",
        ),
        ("--min-pitch", str, "PITCH", "The lowest note to write, such as A0 or 21."),
        ("--max-pitch", str, "PITCH", "The highest note to write."),
        ("--min-duration", float, "SECONDS", "Leave out shorter notes."),
        ("--tuning", str, "auto|HZ", "The frequency of A4."),
    ),
    _section(
        Section.METHOD,
        ("--method", click.Choice(METHODS, case_sensitive=False), None, "How to find notes."),
        ("--model", str, "FILE", "Your own weights for the learned method."),
    ),
    _section(
        Section.WEIGHTS,
        ("--harmonic-penalty", float, "HZ2", "ost methods: the charge for a weak partial."),
        ("--noise-cost", float, "HZ2", "ost methods: the cost of the noise column."),
        ("--smoothing", float, "HZ2", "ost-e, ost-eg: the weight of the entropy."),
        ("--group-penalty", float, "HZ2", "ost-g, ost-eg: the weight of group sparsity."),
        ("--iterations", int, "N", "ost-g, ost-eg: the number of group steps."),
    ),
)

bars_options = _section(
    Section.BARS,
    (
        "--tempo",
        str,
        "auto|half|double|BPM",
        "Find the beat, or half or double what is found. A number is a fixed grid.",
    ),
    ("--tempo-near", float, "BPM", "Find the beat near this tempo, and follow the player."),
    ("--metre --meter", str, "3/4", "The time signature, in place of the estimate."),
    ("--key", str, "F#m", "The key, in place of the estimate."),
    ("--first-beat", _seconds, "TIME", "Where a bar starts."),
    ("--quantize --quantise", str, "16|8t", "Move the notes onto this note value."),
)

analysis_options = _group(
    _section(
        Section.NOTES,
        ("--ringing", bool, None, "Write notes as long as they sound, and no pedal."),
        ("--transpose", int, "SEMITONES", "Move the notes up, or with a minus sign down."),
        ("--snap", bool, None, "Move a line's doubtful notes into the key."),
    ),
    bars_options,
    _section(
        Section.CHORDS,
        ("--chords", bool, None, "Name the chords."),
        ("--lead-sheet", bool, None, "Make the score just the tune, with chord symbols."),
        ("--tab", bool, None, "Give guitar and bass notes a string and a fret."),
        ("--open-strings", str, "PITCHES", "Another tuning, from the lowest: D2,A2,D3,G3,B3,E4."),
        ("--capo", int, "FRET", "Where the capo is."),
    ),
)

columns_option = _section(
    Section.READING,
    ("--columns", str, "NAMES", "A table's columns, in place of its header: onset,hz,duration."),
)

recording_options = _group(
    excerpt_options,
    instrument_options,
    detection_options,
    _section(Section.NOTES, ("--bends", bool, None, "Write pitch bends for slides and vibrato.")),
    analysis_options,
)

reading_options = _group(
    _option(
        "--pedal/--no-pedal",
        bool,
        None,
        "Hold MIDI notes with the sustain pedal.  [default: pedal]",
        Section.READING,
        default=True,
    ),
    columns_option,
)

tolerance_options = _section(
    Section.TOLERANCES,
    ("--onset-tolerance", float, "SECONDS", "How far off an onset may be."),
    ("--pitch-tolerance", float, "CENTS", "How far off a pitch may be."),
    ("--offset-ratio", float, "SHARE", "How far off an offset may be, by note length."),
    ("--offset-tolerance", float, "SECONDS", "How far off any offset may be."),
)
