"""Trains the notation network on crops of played scores."""

import time
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ost_transcribe.engraving.features import note_features, note_places
from ost_transcribe.engraving.network import CLASS_COUNTS, OUTPUT_SIZES
from training.chance import Chance
from training.engraving.corpus import Corpus
from training.engraving.examples import Examples
from training.engraving.labels import UNKNOWN, labels_of, pulls_of
from training.engraving.layers import Network
from training.optimiser import Optimiser

_CROP_NOTES = 192
_DRAWN_NOTES = 3 * _CROP_NOTES
_POOL_BATCHES = 1000
_ALONE_WEIGHT = 0.3
_WARM_UP_STEPS, _REPORT_STEPS = 50, 500
_LOSS_WEIGHTS = dict.fromkeys(("staff", "voice", *CLASS_COUNTS), 1.0) | {
    "staff": 4.0,
    "position": 1.5,
    "length": 0.6,
    "role": 1.5,
}


def train(corpus: Corpus, *, minutes: float, rate: float, seed: int) -> Network:
    """Train for so long, on a GPU if there is one, while the learning rate falls to 0."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_float32_matmul_precision("high" if device == "cuda" else "highest")
    end_s = time.monotonic() + 60 * minutes
    batches = _batches(_Crops(corpus, seed), device)
    network = Network(next(batches)[0].shape[-1]).to(device)
    optimiser, history = Optimiser(network), []
    weights = torch.tensor(list(_LOSS_WEIGHTS.values()), device=device)
    for step, (features, places, labels, pulls) in enumerate(batches, 1):
        share_left = max(end_s - time.monotonic(), 0) / (60 * minutes)
        logits = network(features.float(), places)
        losses = _losses(*(x.flatten(0, 1) for x in (logits, labels.long(), pulls)))
        network.zero_grad()
        (losses @ weights).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step(rate * min(step / _WARM_UP_STEPS, 1, share_left / 0.7))
        history.append(losses.detach())
        if step % _REPORT_STEPS == 0 or not share_left:
            means = zip(_LOSS_WEIGHTS, torch.stack(history).mean(0), strict=True)
            print(f"step {step}:", *(f"{name} {mean:.3f}" for name, mean in means), flush=True)
            history.clear()
        if not share_left:
            break
    return network.cpu()


def _losses(logits: Tensor, labels: Tensor, pulls: Tensor) -> Tensor:
    """The staff and the voice are learned given the true ones before them, and also alone."""
    losses = []
    for index, head in enumerate(logits.split(OUTPUT_SIZES, 1)):
        classes = labels[:, index]
        if index < pulls.shape[1]:
            odds = torch.stack([(head * pulls[:, index]).sum(1), head[:, 0]])
            both = nn.functional.softplus(odds * torch.where(classes == 1, -1, 1))
            each = both[0] + _ALONE_WEIGHT * both[1]
        else:
            each = nn.functional.cross_entropy(head, classes, reduction="none")
        known = classes != UNKNOWN
        losses.append((each * known).sum() / known.sum().clamp(min=1))
    return torch.stack(losses)


class _Crops(IterableDataset):
    """Yields the features, places, labels and pulls of `_CROP_NOTES` notes."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus, self._seed = corpus, seed

    def __iter__(self) -> Iterator[tuple[Tensor, ...]]:
        worker = get_worker_info()
        chance = Chance(self._seed, worker.id if worker else 0)
        examples = Examples(self._corpus, chance)
        while True:
            example = examples.draw(_DRAWN_NOTES)
            played, timeline, written = example.played, example.timeline, example.written
            sharps = written["sharps"][played.indices.clip(max=len(written) - 1)]
            sharps[played.indices >= len(written)] = np.median(sharps)
            sharps += chance.weighted({0: 8, 1: 1, -1: 1})  # the estimate is at times a fifth off
            labels = labels_of(example, sharps)
            arrays = (
                note_features(played, timeline, sharps).astype(np.float16),
                note_places(played, timeline),
                labels.astype(np.int8),
                pulls_of(labels).astype(np.int8),
            )
            if len(played) >= _CROP_NOTES:
                count = round(len(played) / _CROP_NOTES)
                for start in np.linspace(0, len(played) - _CROP_NOTES, count, dtype=int):
                    yield tuple(torch.tensor(x[start : start + _CROP_NOTES]) for x in arrays)


def _batches(crops: _Crops, device: str) -> Iterator[list[Tensor]]:
    """Crops are costly to make, so each is drawn several times from a pool of recent ones."""
    size, fresh, workers = (128, 16, 4) if device == "cuda" else (12, 6, 0)
    pools: list[Tensor] = []
    for count, batch in enumerate(DataLoader(crops, fresh, num_workers=workers)):
        pools = pools or [
            x.new_empty(fresh * _POOL_BATCHES, *x.shape[1:], device=device) for x in batch
        ]
        row = fresh * (count % _POOL_BATCHES)
        for pool, values in zip(pools, batch, strict=True):
            pool[row : row + fresh] = values.to(device)
        if fresh * count >= 10 * size:
            rows = torch.randint(fresh * min(count, _POOL_BATCHES), (size,), device=device)
            yield [pool[rows] for pool in pools]
