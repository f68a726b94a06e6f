"""Whole-process time and memory of every command, beside Basic Pitch where it does the same."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from benchmarks.tables import print_table
from benchmarks.workloads import Workloads
from ost_transcribe.arrays import Floats
from ost_transcribe.settings import OST_METHODS

_OUT = "{out}"
_API = "import sys, ost_transcribe; ost_transcribe.transcribe(sys.argv[1]).to_pretty_midi()"
_PROGRAM = ("-m", "ost_transcribe")


class _Job(NamedTuple):
    """The inputs are made only when a row is wanted."""

    arguments: Callable[[], list[object]]
    peer_inputs: Callable[[], list[Path]] | None = None
    """For a headline row, the files to give to Basic Pitch."""


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.argument("songs", type=Path)
@click.argument("work", type=Path)
@click.option("--basic-pitch", "peer", type=Path, help="The peer's program.")
@click.option("--baseline", type=Path, help="A checkout of another version, for the headline rows.")
@click.option("--headlines", is_flag=True, help="Only the rows that the peer has too.")
@click.option("--only", default="", help="A pattern that picks rows by their name.")
@click.option("--runs", default=3, show_default=True, help="The median of this many is shown.")
def main(
    recordings: Path,
    songs: Path,
    work: Path,
    peer: Path | None,
    baseline: Path | None,
    headlines: bool,
    only: str,
    runs: int,
) -> None:
    work.mkdir(parents=True, exist_ok=True)
    inputs = Workloads(recordings, songs, work.absolute())
    jobs = _headline_jobs(inputs) | (
        {} if headlines else _other_jobs(inputs, recordings.absolute())
    )
    measure_peer = cache(lambda paths: _measure([peer, _OUT, *paths], runs))
    rows = {}
    for name, job in jobs.items():
        if not re.search(only, name):
            continue
        command = [sys.executable, *job.arguments()]
        wall_s, cpu_s, megabytes = ours = _measure(command, runs)
        rows[name] = row = [f"{wall_s:.2f}", f"{cpu_s:.2f}", f"{megabytes:.0f}", "", "", ""]
        if peer and job.peer_inputs:
            theirs = measure_peer(tuple(job.peer_inputs()))
            row[3] = "{:.1f} / {:.1f} / {:.0f}".format(*theirs)
            row[4] = "{:.1f} / {:.1f}".format(*theirs / ours)
        if baseline and job.peer_inputs:
            row[5] = "{:.2f} / {:.2f}".format(*ours / _measure(command, runs, folder=baseline))
    titles = ["Basic Pitch: wall / CPU / MB", "times as fast: wall / CPU"]
    print_table(["work", "wall s", "CPU s", "MB", *titles, "times the baseline's time"], rows)


def _transcribing(path: Callable[[], Path], *options: str, suffix: str = ".mid") -> _Job:
    return _Job(lambda: [*_PROGRAM, "transcribe", path(), "-o", f"{_OUT}/a{suffix}", *options])


def _batching(folder: Callable[[], Path], *options: str) -> _Job:
    return _Job(lambda: [*_PROGRAM, "batch", folder(), "-o", _OUT, *options])


def _headline_jobs(inputs: Workloads) -> dict[str, _Job]:
    def compared(seconds: int, kind: str, *options: str) -> _Job:
        path = partial(inputs.wav, seconds, kind)
        return _Job(_transcribing(path, *options).arguments, lambda: [path()])

    clips = partial(inputs.folder, 100, 30)
    return {
        "10 min of piano": compared(600, "piano"),
        "10 min of songs": compared(600, "songs"),
        "10 min of songs, with bars": compared(600, "songs", "--tempo", "auto"),
        "batch, 100 x 30 s": _Job(_batching(clips).arguments, lambda: [*clips().iterdir()]),
        "10 s": compared(10, ""),
    }


def _other_jobs(inputs: Workloads, recordings: Path) -> dict[str, _Job]:
    medley, songs = partial(inputs.wav, 600), partial(inputs.wav, 600, "songs")
    return {
        "10 min": _transcribing(medley),
        **{f"10 min, {name}": _transcribing(medley, "--method", name) for name in OST_METHODS},
        "10 min of solo lines": _transcribing(partial(inputs.wav, 600, "solo")),
        "10 min of MP3": _transcribing(partial(inputs.compressed, 600, ".mp3", "libmp3lame")),
        "10 min of m4a": _transcribing(partial(inputs.compressed, 600, ".m4a", "aac")),
        "10 min, from Python": _Job(lambda: ["-c", _API, medley()]),
        **{
            f"10 min of songs, {option}": _transcribing(songs, option)
            for option in ("--bends", "--chords", "--tab")
        },
        **{
            f"10 min of songs to {suffix}": _transcribing(songs, suffix=suffix)
            for suffix in (".musicxml", ".pdf", ".png", ".svg", ".wav", ".html")
        },
        "60 min of songs": _transcribing(partial(inputs.wav, 3600, "songs")),
        "180 min": _transcribing(partial(inputs.wav, 10_800)),
        "batch, 100 x 30 s, --jobs 1": _batching(partial(inputs.folder, 100, 30), "--jobs", "1"),
        "batch, 10,000 x 1 s": _batching(partial(inputs.folder, 10_000, 1)),
        "evaluate, 50,000 notes a side": _Job(
            lambda: [*_PROGRAM, "evaluate", *(inputs.note_table(50_000, n) for n in (1, 2))]
        ),
        "evaluate, the recordings": _Job(lambda: [*_PROGRAM, "evaluate", recordings]),
        "calibrate, 3 pieces of 30 s": _Job(
            lambda: [*_PROGRAM, "calibrate", inputs.takes(3), "-o", f"{_OUT}/a.json"]
        ),
        "--help": _Job(lambda: [*_PROGRAM, "--help"]),
    }


def _measure(command: list[object], runs: int, *, folder: Path | None = None) -> Floats:
    """Return wall seconds, CPU seconds and megabytes. Python prefers the package in `folder`."""
    results = []
    for _ in range(runs):
        out = tempfile.mkdtemp()
        filled = [str(part).replace(_OUT, out) for part in command]
        printed = subprocess.check_output(
            [sys.executable, Path(__file__).with_name("measure.py"), *filled], cwd=folder
        )
        results.append([float(figure) for figure in printed.split()])
        shutil.rmtree(out)
    return np.median(results, axis=0)


if __name__ == "__main__":
    main()
