"""Stores an input and PyTorch's output for it, which the tests replay through the ONNX file."""

from pathlib import Path

import click
import numpy as np
import torch

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import centred_frames
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd, transport_kernel
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from training.network.export import Inference
from training.network.model import Network
from training.network.weights import load_weights


@click.command(help=__doc__)
@click.argument("weights", type=Path)
@click.argument("recording", type=Path)
@click.argument("output", type=Path)
def main(weights: Path, recording: Path, output: Path) -> None:
    front_end, dictionary = FrontEnd(), load_dictionary("general")
    network = load_weights(Network(front_end), weights)
    samples = FileRecording(recording, start_s=0.2, end_s=1.1).samples()
    analyse = BandAnalyser(
        front_end, front_end.band_centres_hz(STANDARD_A4_HZ, dictionary.tuning_cents)
    )
    bands = analyse(centred_frames(samples)).astype(np.float16)
    level_db = LevelFollower().follow(front_end.peaks_db(bands.astype(np.float32)))
    inputs = (bands.astype(np.float32), level_db, transport_kernel(front_end, dictionary))
    with torch.no_grad():
        outputs = Inference(network).eval()(*map(torch.from_numpy, inputs))
    stored = {name: values.numpy().astype(np.float16) for name, values in outputs.items()}
    np.savez_compressed(output, samples=samples, bands=bands, level_db=level_db, **stored)


if __name__ == "__main__":
    main()
