"""Whole-process time and memory of every command, beside Basic Pitch where it does the same."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import print_table
from benchmarks.workloads import Workloads
from ost_transcribe.arrays import Floats

_Arguments = Callable[[], list[object]]
_OUT = "{out}"
_API = "import sys, ost_transcribe; ost_transcribe.transcribe(sys.argv[1]).to_pretty_midi()"


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.argument("work", type=Path)
@click.option("--basic-pitch", "peer", type=Path, help="The peer's program.")
@click.option("--runs", default=3, show_default=True, help="The median of this many is shown.")
@click.option("--only", default="", help="A pattern that picks rows by their name.")
def main(recordings: Path, work: Path, peer: Path | None, runs: int, only: str) -> None:
    work.mkdir(parents=True, exist_ok=True)
    rows: dict[str, list[str]] = {}
    peer_times: dict[tuple[object, ...], Floats] = {}
    for name, (arguments, peer_inputs) in _jobs(Workloads(recordings, work), recordings).items():
        if not re.search(only, name):
            continue
        given = arguments()
        wall_s, cpu_s, megabytes = _measure(
            [sys.executable, *([] if given[0] == "-c" else ["-m", "ost_transcribe"]), *given], runs
        )
        rows[name] = [f"{wall_s:.2f}", f"{cpu_s:.2f}", f"{megabytes:.0f}", "", ""]
        if peer and peer_inputs:
            inputs = tuple(peer_inputs())
            if inputs not in peer_times:
                peer_times[inputs] = _measure([peer, _OUT, *inputs], runs)
            peer_wall_s, peer_cpu_s, peer_megabytes = peer_times[inputs]
            rows[name][3:] = [
                f"{peer_wall_s:.1f} / {peer_cpu_s:.1f} / {peer_megabytes:.0f}",
                f"{peer_wall_s / wall_s:.1f} / {peer_cpu_s / cpu_s:.1f}",
            ]
    print_table(
        [
            "work",
            "wall s",
            "CPU s",
            "MB",
            "Basic Pitch: wall / CPU / MB",
            "times as fast: wall / CPU",
        ],
        rows,
    )


def _jobs(inputs: Workloads, recordings: Path) -> dict[str, tuple[_Arguments, _Arguments | None]]:
    def transcribing(path: Callable[[], Path], *options: str, suffix: str = ".mid") -> _Arguments:
        return lambda: ["transcribe", path(), "-o", f"{_OUT}/a{suffix}", *options]

    def compared(path: Callable[[], Path], *options: str) -> tuple[_Arguments, _Arguments]:
        return transcribing(path, *options), lambda: [path()]

    def batching(count: int, seconds: int, *options: str) -> _Arguments:
        return lambda: ["batch", inputs.folder(count, seconds), "-o", _OUT, *options]

    def ten() -> Path:
        return inputs.wav(600)

    return {
        "10 min": compared(ten),
        **{
            f"10 min, {m}": compared(ten, "--method", m)
            for m in ("ost", "ost-e", "ost-g", "ost-eg")
        },
        "10 s": compared(lambda: inputs.wav(10)),
        "batch, 100 x 30 s": (batching(100, 30), lambda: [*inputs.folder(100, 30).iterdir()]),
        "batch, 100 x 30 s, --jobs 1": (batching(100, 30, "--jobs", "1"), None),
        "batch, 10,000 x 1 s": (batching(10_000, 1), None),
        "6 min": (transcribing(lambda: inputs.wav(360)), None),
        "60 min": (transcribing(lambda: inputs.wav(3600)), None),
        "180 min": (transcribing(lambda: inputs.wav(10_800)), None),
        "10 min of piano": (transcribing(lambda: inputs.wav(600, "piano")), None),
        "10 min of solo lines": (transcribing(lambda: inputs.wav(600, "solo")), None),
        "10 min of MP3": (transcribing(lambda: inputs.compressed(600, ".mp3", "libmp3lame")), None),
        "10 min of m4a": (transcribing(lambda: inputs.compressed(600, ".m4a", "aac")), None),
        "10 min, from Python": (lambda: ["-c", _API, ten()], None),
        "10 min, --tempo auto": (transcribing(ten, "--tempo", "auto"), None),
        "10 min, --bends": (transcribing(ten, "--bends"), None),
        **{
            f"10 min to {s}": (transcribing(ten, suffix=s), None)
            for s in (".musicxml", ".png", ".svg", ".wav", ".html")
        },
        "evaluate, 50,000 notes a side": (
            lambda: ["evaluate", *(inputs.note_table(50_000, n) for n in (1, 2))],
            None,
        ),
        "evaluate, the 42 recordings": (lambda: ["evaluate", recordings], None),
        "calibrate, 3 pieces of 30 s": (
            lambda: ["calibrate", inputs.takes(3), "-o", f"{_OUT}/a.json"],
            None,
        ),
        "--help": (lambda: ["--help"], None),
    }


def _measure(command: list[object], runs: int) -> Floats:
    results = []
    for _ in range(runs):
        out = tempfile.mkdtemp()
        filled = [str(part).replace(_OUT, out) for part in command]
        printed = subprocess.check_output(
            [sys.executable, Path(__file__).with_name("measure.py"), *filled]
        )
        results.append([float(figure) for figure in printed.split()])
        shutil.rmtree(out)
    return np.median(results, axis=0)


if __name__ == "__main__":
    main()
