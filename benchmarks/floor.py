"""How much of the main path is decoding, FFTs and matrix products, on one thread."""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import print_table
from ost_transcribe import transcribe
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import FRAMES_PER_FFT, centred_frames
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import transport_kernel
from ost_transcribe.methods.learned.method import LearnedMethod
from ost_transcribe.methods.learned.model import IS_FINAL_INPUT, load_model, model_path
from ost_transcribe.methods.stream import FILE_BUFFERING
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from ost_transcribe.system.processors import single_threaded_blas

_PRODUCTS = ("Conv", "Gemm", "MatMul")


@click.command(help=__doc__)
@click.argument("recording", type=Path)
def main(recording: Path) -> None:
    frames = centred_frames(FileRecording(recording).samples())
    with single_threaded_blas():
        parts_s = {
            "decoding and resampling": _cpu_s(FileRecording(recording).samples),
            "FFTs": _cpu_s(lambda: _transform(len(frames))),
            "the network's matrix products": _products_s(frames),
        }
    parts_s["floor"] = sum(parts_s.values())
    parts_s["transcribe()"] = _cpu_s(lambda: transcribe(recording, threads=1))
    print_table(["part", "CPU s"], {name: [f"{spent_s:.2f}"] for name, spent_s in parts_s.items()})


def _cpu_s(work: Callable[[], object]) -> float:
    started_s = time.process_time()
    work()
    return time.process_time() - started_s


def _transform(frame_count: int) -> None:
    for size in load_model(None).settings.front_end.fft_sizes:
        block = np.ones((FRAMES_PER_FFT, size), np.float32)
        for _ in range(frame_count // FRAMES_PER_FFT):
            np.fft.rfft(block, norm="forward")


def _products_s(frames: Floats) -> float:
    """Return their time in onnxruntime's own profile, on blocks that do not overlap."""
    import onnxruntime  # after the package, which turns its telemetry off

    model, dictionary, level = load_model(None), load_dictionary("general"), LevelFollower()
    scorer = LearnedMethod(model, dictionary, "final")
    kernel = transport_kernel(model.settings.front_end, dictionary)
    with tempfile.TemporaryDirectory() as folder:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_profiling = 1, True
        options.profile_file_prefix = str(Path(folder, "profile"))
        session = onnxruntime.InferenceSession(model_path(None), options)
        for block in np.array_split(frames, max(len(frames) // FILE_BUFFERING.block_frames, 1)):
            bands, peaks_db = scorer.analyse(block, STANDARD_A4_HZ)
            inputs = {"bands": bands, "level_db": level.follow(peaks_db), "kernel": kernel}
            session.run(None, inputs | {IS_FINAL_INPUT: np.array(True)})
        events = json.loads(Path(session.end_profiling()).read_text())
    return sum(e["dur"] for e in events if e["args"].get("op_name", "").endswith(_PRODUCTS)) / 1e6


if __name__ == "__main__":
    main()
