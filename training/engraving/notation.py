"""The network of `ost_transcribe.engraving.network`: its layers, its training and its file."""

import io
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from ost_transcribe.engraving.features import note_features
from ost_transcribe.engraving.network import CLASS_COUNTS, OUTPUT_SIZES
from training.chance import Chance
from training.engraving.examples import Examples
from training.engraving.labels import UNKNOWN, labels_of, pulls_of
from training.optimiser import Optimiser

_WIDTH = 116
_CROP_NOTES, _BATCH = 96, 24
_DRAWN_NOTES = 6 * _CROP_NOTES
_POOL_CROPS, _FRESH_CROPS = 3000, 6
_ALONE_WEIGHT = 0.3
_WARM_UP_STEPS, _REPORT_STEPS = 50, 500
_LOSS_WEIGHTS = dict.fromkeys(("staff", "voice", *CLASS_COUNTS), 1.0) | {
    "staff": 3.0,
    "position": 1.5,
    "length": 0.6,
    "role": 1.5,
}


class Network(nn.Module):
    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(
            nn.Linear(feature_count, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, _WIDTH)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(_WIDTH) for _ in range(2))
        self.recurrences = nn.ModuleList(
            nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True) for _ in range(2)
        )
        self.mixes = nn.ModuleList(nn.Linear(_WIDTH, _WIDTH) for _ in range(2))
        self.heads = nn.Sequential(
            nn.LayerNorm(_WIDTH),
            nn.Linear(_WIDTH, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, sum(OUTPUT_SIZES)),
        )

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.embed(features)
        for norm, recurrence, mix in zip(self.norms, self.recurrences, self.mixes, strict=True):
            hidden = hidden + mix(recurrence(norm(hidden))[0])
        return self.heads(hidden)


def train(examples: Examples, checkpoint: Path, *, steps: int, rate: float, seed: int) -> Network:
    """Train for so many steps, from the checkpoint if there is one, and save it there."""
    torch.manual_seed(seed)
    crops = _crops(examples, Chance(seed, 1))
    pool = zip(*(next(crops) for _ in range(_POOL_CROPS)), strict=True)
    features, labels, pulls = map(torch.stack, pool)
    network = Network(features.shape[-1])
    if checkpoint.exists():
        network.load_state_dict(torch.load(checkpoint))
    optimiser, history = Optimiser(network), []
    weights = torch.tensor(list(_LOSS_WEIGHTS.values()))
    for step in range(1, steps + 1):
        for row in torch.randint(_POOL_CROPS, (_FRESH_CROPS,)):
            features[row], labels[row], pulls[row] = next(crops)
        batch = torch.randint(_POOL_CROPS, (_BATCH,))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(features[batch])
        losses = _losses(*(x.flatten(0, 1) for x in (logits.float(), labels[batch], pulls[batch])))
        network.zero_grad()
        (losses @ weights).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        with torch.autocast("cpu", torch.bfloat16):
            optimiser.step(rate * min(step / _WARM_UP_STEPS, 1, (1 - step / steps) / 0.7))
        history.append(losses.detach())
        if step % _REPORT_STEPS == 0 or step == steps:
            means = zip(_LOSS_WEIGHTS, torch.stack(history).mean(0), strict=True)
            cpu_s = time.process_time()
            print(f"step {step}, {cpu_s:.0f} s:", *(f"{n} {v:.3f}" for n, v in means), flush=True)
            history.clear()
            torch.save(network.state_dict(), checkpoint)
    return network


def _losses(logits: Tensor, labels: Tensor, pulls: Tensor) -> Tensor:
    """The staff and the voice are learned given the true ones before them, and also alone."""
    heads = logits.split(OUTPUT_SIZES, 1)
    losses = []
    for index, head in enumerate(heads[:2]):
        known = labels[:, index] != UNKNOWN
        odds = torch.stack([(head * pulls[:, index]).sum(1), head[:, 0]])[:, known]
        sides = labels[known, index].float().expand_as(odds)
        both = nn.functional.binary_cross_entropy_with_logits(odds, sides, reduction="none")
        losses.append(both[0].mean() + _ALONE_WEIGHT * both[1].mean())
    return torch.stack([*losses, *map(nn.functional.cross_entropy, heads[2:], labels.T[2:])])


def _crops(examples: Examples, chance: Chance) -> Iterator[tuple[Tensor, ...]]:
    while True:
        example = examples.draw(_DRAWN_NOTES)
        played = example.played
        sharps = example.written["sharps"][played.indices.clip(max=len(example.written) - 1)]
        sharps[played.indices >= len(example.written)] = np.median(sharps)
        sharps += chance.weighted({0: 8, 1: 1, -1: 1})  # the estimated key is at times a fifth off
        features = torch.from_numpy(note_features(played, example.timeline, sharps))
        classes = labels_of(example, sharps)
        labels, pulls = torch.from_numpy(classes), torch.from_numpy(pulls_of(classes))
        for start in range(0, len(played) - _CROP_NOTES + 1, _CROP_NOTES):
            crop = slice(start, start + _CROP_NOTES)
            if (labels[crop, 2:] != UNKNOWN).any(0).all():
                yield features[crop].bfloat16(), labels[crop], pulls[crop]


def export(network: Network, path: Path) -> None:
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            torch.zeros(1, 8, network.embed[0].in_features),
            graph,
            input_names=["features"],
            output_names=["logits"],
            dynamic_axes={"features": {1: "notes"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    _store_in_bytes(model.graph)
    onnx.save(model, path)


def _store_in_bytes(graph: onnx.GraphProto) -> None:
    """Keep each matrix as 8-bit multiples of a scale for each row, which loading multiplies out."""
    nodes = []
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.size > 2000:
            scales = abs(weights).max(axis=-1, keepdims=True) / 127
            steps = np.round(weights / scales).astype(np.int8)
            tensor.CopyFrom(numpy_helper.from_array(steps, f"{name}.steps"))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
            nodes += [
                helper.make_node(
                    "Cast", [tensor.name], [f"{name}.cast"], to=onnx.TensorProto.FLOAT
                ),
                helper.make_node("Mul", [f"{name}.cast", f"{name}.scales"], [name]),
            ]
    for node in reversed(nodes):
        graph.node.insert(0, node)
