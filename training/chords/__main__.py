"""Trains the chord network on arranged songs: `python -m training.chords -o chords.onnx`."""

from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import nll_loss

from ost_transcribe.analysis.chroma import CHANNELS
from training.chance import Chance
from training.chords.examples import UNLABELLED, Example, example_of, labelled_piece
from training.chords.network import ChordNetwork
from training.optimiser import Optimiser

_BATCH_SONGS = 12
_CROP_SEGMENTS = 48
_LEARNING_RATE = 0.006
_BASS_WEIGHT = 0.3
_REPORT_STEPS = 500


@click.command()
@click.option("-o", "output", type=Path, required=True, help="The ONNX file to write.")
@click.option("--songs", default=12_000, show_default=True, help="How many songs to arrange.")
@click.option("--steps", default=8_000, show_default=True)
def main(output: Path, songs: int, steps: int) -> None:
    examples = [example_of(labelled_piece(Chance(0, song))) for song in range(songs)]
    output.write_bytes(train(examples, steps).to_onnx())


def train(examples: list[Example], steps: int) -> ChordNetwork:
    torch.manual_seed(0)
    network, chance = ChordNetwork().to(memory_format=torch.channels_last), Chance(1)
    optimiser, losses = Optimiser(network), []
    for step in range(1, steps + 1):
        chroma, labels = _batch(examples, chance)
        chords, bass = (scores.transpose(1, 2) for scores in network(chroma))
        loss = nll_loss(chords, labels[..., 0]) + _BASS_WEIGHT * nll_loss(bass, labels[..., 1])
        network.zero_grad()
        loss.backward()
        optimiser.step(_LEARNING_RATE * min(step / 50, 1, 1.5 * (1 - step / steps)))
        losses.append(loss.item())
        if step % _REPORT_STEPS == 0:
            print(f"step {step}: loss {np.mean(losses[-_REPORT_STEPS:]):.3f}", flush=True)
    return network


def _batch(examples: list[Example], chance: Chance) -> tuple[Tensor, Tensor]:
    chroma = np.zeros((_BATCH_SONGS, CHANNELS, _CROP_SEGMENTS, 12), np.float32)
    labels = np.full((_BATCH_SONGS, _CROP_SEGMENTS, 2), UNLABELLED)
    for row in range(_BATCH_SONGS):
        example = chance.one_of(examples)
        length = min(len(example.labels), _CROP_SEGMENTS)
        first = chance.whole(0, len(example.labels) - length)
        chroma[row, :, :length] = example.chroma[:, first : first + length]
        labels[row, :length] = example.labels[first : first + length]
    return torch.from_numpy(chroma), torch.from_numpy(labels)


if __name__ == "__main__":
    main()
