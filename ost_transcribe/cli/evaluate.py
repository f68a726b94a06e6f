"""`ost-transcribe evaluate`"""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ost_transcribe.cli.console import counted, progress_bar, say
from ost_transcribe.cli.options import (
    detection_options,
    excerpt_options,
    force_option,
    mono_option,
    reading_options,
    tolerance_options,
)
from ost_transcribe.errors import printable
from ost_transcribe.system.output import PICTURE_SUFFIXES, check_suffix, check_writable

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
    width = max(map(len, files))
    titles = ("note F", "+offset", "frame", "notes", "missed", "extra", "octave", "early", "late")
    yield " " * width + "".join(f"{title:>8}" for title in titles)
    for name, row in files.items():
        measures = (row.note, row.note_with_offset, row.frame)
        scores = "".join(f"{measure.f_measure:8.3f}" for measure in measures)
        counts = "".join(f"{count:8}" for count in (row.reference_notes, *astuple(row.errors)))
        yield f"{name:{width}}{scores}{counts}"
    yield ""
    yield f"Mean of {counted(len(files), 'file')}:"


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
    yield f"{'':16}{'precision':>11}{'recall':>11}{'F-measure':>11}"
    for name, (measure, meaning) in rows.items():
        yield f"{name:16}{''.join(f'{value:11.3f}' for value in astuple(measure))}   {meaning}"
    errors, found = evaluation.errors, evaluation.estimated_notes
    yield ""
    yield f"notes: {evaluation.reference_notes:,} in the reference, {found:,} in the estimate"
    yield (
        f"errors: {errors.missed:,} missed, {errors.extra:,} extra, "
        f"{errors.octave:,} in the wrong octave, {errors.early:,} early, {errors.late:,} late"
    )
