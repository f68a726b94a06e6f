"""`ost-transcribe evaluate`"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ost_transcribe.cli.console import progress_bar, say
from ost_transcribe.cli.options import (
    detection_options,
    excerpt_options,
    force_option,
    mono_option,
    reading_options,
    tolerance_options,
)
from ost_transcribe.errors import printable
from ost_transcribe.output import PICTURE_SUFFIXES, check_suffix, check_writable

if TYPE_CHECKING:
    from ost_transcribe.evaluation.results import Evaluation


@click.command()
@click.argument("reference", type=Path)
@click.argument("estimate", type=Path, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option(
    "--plot", type=Path, metavar="FILE", help="Draw hits, misses and extras, as .png or .svg."
)
@click.option(
    "--report",
    type=Path,
    metavar="FILE.html",
    help="Write a page to see and hear the errors. It contains the recordings.",
)
@force_option
@reading_options
@tolerance_options
@excerpt_options
@detection_options
@mono_option
def evaluate(
    reference: Path,
    estimate: Path | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Score notes against ground truth.

    ESTIMATE is notes, or audio to transcribe first. Two folders are paired by name. One folder
    alone has its audio transcribed and scored against the references beside it.

    \b
      ost-transcribe evaluate song.notes.csv song.mp3
      ost-transcribe evaluate recordings --json
    """
    from ost_transcribe.evaluation import compare
    from ost_transcribe.evaluation.results import FolderEvaluation

    for path, suffixes in ((plot, PICTURE_SUFFIXES), (report, (".html",))):
        if path:
            check_suffix(path, suffixes)
            check_writable(path, force=force, inputs=[reference, estimate or reference])
    with progress_bar("files") as progress:
        evaluation = compare.evaluate(reference, estimate, progress=progress, **options)
    folder = evaluation if isinstance(evaluation, FolderEvaluation) else None
    if as_json:
        click.echo(json.dumps(evaluation.to_dict(), indent=2))
    else:
        lines = [*(_file_rows(folder.files) if folder else ()), *_summary_rows(evaluation, options)]
        click.echo("\n".join(map(printable, lines)))
    if plot:
        evaluation.save_plot(plot, force=force)
    if report:
        evaluation.save_report(report, force=force)
    for warning in evaluation.warnings:
        say(f"warning: {warning}")
    for path in folder.unpaired if folder else ():
        say(f"no partner, not scored: {path}")
    for failure in folder.failures if folder else ():
        say(f"failed, not scored: {failure}")
    return int(bool(folder and folder.failures))


def _file_rows(files: dict[str, Evaluation]) -> Iterator[str]:
    width = max(map(len, [*files, "F-measure"]))
    yield f"{'F-measure':{width}}   note  +offset  frame   notes  missed  extra  octave  early  late"
    for name, row in files.items():
        scores = f"{row.note.f_measure:7.3f}{row.note_with_offset.f_measure:9.3f}{row.frame.f_measure:7.3f}"
        counts = "{:8}{:8}{:7}{:8}{:7}{:6}".format(row.reference_notes, *astuple(row.errors))
        yield f"{name:{width}}{scores}{counts}"
    yield ""
    yield f"Mean of {len(files)} files:"


def _summary_rows(evaluation: Evaluation, options: dict[str, Any]) -> Iterator[str]:
    onset_ms, offset_ms = 1000 * options["onset_tolerance"], 1000 * options["offset_tolerance"]
    rows = {
        "note": (evaluation.note, f"right pitch, and starts within {onset_ms:g} ms"),
        "note with offset": (
            evaluation.note_with_offset,
            f"also ends within {options['offset_ratio']:.0%} of its length or {offset_ms:g} ms",
        ),
        "frame": (evaluation.frame, "right pitches sounding in each 10 ms"),
    }
    yield f"{'':18}precision  recall  F-measure"
    for name, (measure, meaning) in rows.items():
        yield "{:18}{:9.3f}{:8.3f}{:11.3f}   {}".format(name, *astuple(measure), meaning)
    yield ""
    yield f"{evaluation.reference_notes:,} reference notes, {evaluation.estimated_notes:,} estimated"
    yield "errors: {:,} missed, {:,} extra, {:,} in the wrong octave, {:,} early, {:,} late".format(
        *astuple(evaluation.errors)
    )
