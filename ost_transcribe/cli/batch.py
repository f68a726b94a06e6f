"""`ost-transcribe batch`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ost_transcribe.cli.console import counted, progress_bar, say
from ost_transcribe.cli.options import format_option, recording_options
from ost_transcribe.cli.sections import SectionedCommand

if TYPE_CHECKING:
    from ost_transcribe.batch.cluster import ClusterWorkers
    from ost_transcribe.batch.workers import LocalWorkers


@click.command(cls=SectionedCommand)
@click.argument("folder", type=Path)
@click.option("-o", "--output", required=True, type=Path, metavar="FOLDER", help="Where to write.")
@format_option("What to write")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Worker processes.  [default: every core]",
)
@click.option(
    "--force",
    is_flag=True,
    help="Also replace outputs that were edited, or that are not this batch's.",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Work on this Dask cluster, which must see the same files.",
)
@recording_options
def batch(
    folder: Path,
    output: Path,
    formats: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    **options: Any,
) -> int:
    """Transcribe every recording below a folder.

    The output mirrors the tree. Running it again does only what is missing or has changed.

    \b
      ost-transcribe batch recordings -o notes --format mid --format csv
    """
    from ost_transcribe.batch.run import Batch

    started_s = time.perf_counter()
    work = Batch(folder, output, suffixes=[f".{name}" for name in formats or ["mid"]], **options)
    try:
        with _start_workers(scheduler, jobs) as workers, progress_bar("files") as progress:
            report = work.run(workers, slots=workers.slots, progress=progress)
    finally:
        for warning in work.report.warnings:
            say(f"warning: {warning}")
        for failure in sorted(work.report.failures):
            say(f"failed: {failure}")
    facts = [
        f"{report.written:,} written",
        f"{report.up_to_date:,} up to date",
        f"{report.failed:,} failed",
    ]
    if report.written:
        facts.append(f"{report.audio_s / (time.perf_counter() - started_s):.0f}x real time")
    say(f"{counted(report.recordings, 'recording')}: {', '.join(facts)}; output in {output}")
    return int(bool(report.failures))


def _start_workers(scheduler: str | None, jobs: int | None) -> "ClusterWorkers | LocalWorkers":
    if scheduler:
        from ost_transcribe.batch.cluster import ClusterWorkers

        return ClusterWorkers(scheduler)
    from ost_transcribe.batch.workers import LocalWorkers
    from ost_transcribe.system.processors import usable_cores

    return LocalWorkers(jobs or usable_cores())
