"""Latency and CPU use of `live` on input paced in real time, and its memory over hours."""

import json
import subprocess
import sys
import threading
import time
from io import BytesIO
from pathlib import Path

import click
import numpy as np
import psutil

from benchmarks.recordings import Clip, load_clips
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ

_COMMAND = [
    sys.executable,
    "-m",
    "ost_transcribe",
    "live",
    "--stdin",
    "--rate",
    str(SAMPLE_RATE_HZ),
]
_BLOCK_SAMPLES = 160
_START_UP_S = 2


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.option("--hours", default=0.0, help="Also feed this much sound as fast as it is taken.")
def main(recordings: Path, hours: float) -> None:
    clips = load_clips(recordings, "piano-smd/*.flac")
    delays_s, shares = zip(*(_paced(clip) for clip in clips[1::2]), strict=True)
    median_ms, slow_ms = 1000 * np.percentile(np.concatenate(delays_s), [50, 95])
    print(f"latency: median {median_ms:.0f} ms, 95% {slow_ms:.0f} ms; {max(shares):.1%} of a core")
    if hours:
        _print_memory(clips, hours)


def _raw(clip: Clip) -> bytes:
    return (np.clip(clip.samples, -1, 1) * 32767).astype("<i2").tobytes()


def _paced(clip: Clip) -> tuple[list[float], float]:
    """Return how long after each reference onset its event was read, and the share of a core."""
    with subprocess.Popen(
        _COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        assert process.stdin
        lines = process.stdout or BytesIO()
        arrivals: list[tuple[float, bytes]] = []
        reader = threading.Thread(
            target=lambda: arrivals.extend((time.monotonic(), line) for line in lines)
        )
        reader.start()
        time.sleep(_START_UP_S)
        watched, sound = psutil.Process(process.pid), _raw(clip)
        watched.cpu_percent()
        started_s = time.monotonic()
        for end in range(_BLOCK_SAMPLES, len(clip.samples), _BLOCK_SAMPLES):
            time.sleep(max(started_s + end / SAMPLE_RATE_HZ - time.monotonic(), 0))
            process.stdin.write(sound[2 * (end - _BLOCK_SAMPLES) : 2 * end])
        share = watched.cpu_percent() / 100
        process.stdin.close()
        reader.join()
    events = [(time_s - started_s, json.loads(line)) for time_s, line in arrivals]
    return [
        time_s - note.onset_s
        for time_s, event in events
        for note in clip.notes
        if event["event"] == "on"
        and event["pitch"] == note.pitch
        and abs(event["time"] - note.onset_s) < 0.05
    ], share


def _print_memory(clips: list[Clip], hours: float) -> None:
    sound = b"".join(map(_raw, clips))
    repeats = round(hours * 3600 * 2 * SAMPLE_RATE_HZ / len(sound))
    with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stdin
        megabytes = []
        for _ in range(repeats):
            process.stdin.write(sound)
            megabytes.append(psutil.Process(process.pid).memory_info().rss / 1e6)
    print(f"memory: {megabytes[1]:.0f} MB at 5 minutes, {megabytes[-1]:.0f} MB at {hours:g} hours")


if __name__ == "__main__":
    main()
