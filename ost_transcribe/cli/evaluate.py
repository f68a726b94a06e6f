"""`ost-transcribe evaluate`"""

import json
from pathlib import Path
from typing import Any

import click

from ost_transcribe.cli.console import progress_bar, say
from ost_transcribe.cli.options import (
    bars_options,
    detection_options,
    excerpt_options,
    force_option,
    instrument_options,
    reading_options,
    tolerance_options,
)
from ost_transcribe.cli.sections import SectionedCommand
from ost_transcribe.errors import InputError
from ost_transcribe.system.output import PICTURE_SUFFIXES, check_suffix, check_writable


@click.command(cls=SectionedCommand)
@click.argument("reference", type=Path)
@click.argument("estimate", type=Path, required=False)
@click.argument("other", type=Path, required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON in place of the table.")
@click.option("--csv", type=Path, metavar="FILE", help="Write every score, a row for each file.")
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
@instrument_options
@detection_options
@bars_options
def evaluate(
    reference: Path,
    estimate: Path | None,
    other: Path | None,
    as_json: bool,
    csv: Path | None,
    plot: Path | None,
    report: Path | None,
    force: bool,
    **options: Any,
) -> int:
    """Score notes, beats and chords against ground truth.

    ESTIMATE is notes, or audio to transcribe first. Two folders are paired by name. One folder
    alone has its audio transcribed and scored against the references beside it. With OTHER, two
    systems are compared file by file.

    \b
      ost-transcribe evaluate song.notes.csv song.mp3
      ost-transcribe evaluate recordings --csv scores.csv
      ost-transcribe evaluate references system-a system-b
    """
    from ost_transcribe.cli import score_tables
    from ost_transcribe.evaluation import compare

    if other and (plot or report):
        raise InputError("--plot and --report show one system; evaluate each on its own")
    inputs = [path for path in (reference, estimate, other) if path]
    for path, suffixes in ((csv, (".csv",)), (plot, PICTURE_SUFFIXES), (report, (".html",))):
        if path:
            check_suffix(path, suffixes)
            check_writable(path, force=force, inputs=inputs)
    if csv and csv.exists():
        compare.check_not_read(csv, inputs)
    with progress_bar("files") as progress:
        result = compare.evaluate(*inputs, progress=progress, **options)
    if as_json:
        click.echo(json.dumps(result.to_dict(), indent=2))
    else:
        click.echo(score_tables.describe(result, options))
    if csv:
        result.save_csv(csv, force=force)
    if plot:
        result.save_plot(plot, force=force)
    if report:
        result.save_report(report, force=force)
    for warning in result.warnings:
        say(f"warning: {warning}")
    for line in result.left_out:
        say(line)
    return int(bool(result.failures))
