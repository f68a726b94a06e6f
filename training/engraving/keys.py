"""Fits the network of `ost_transcribe.analysis.key_estimation` on excerpts of scores."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

from ost_transcribe.analysis.key_estimation import (
    SIGNATURES,
    bar_profiles,
    key_features,
    signature_path,
    signature_scores,
)
from ost_transcribe.arrays import Floats, Integers
from training.chance import Chance
from training.engraving.corpus import SHARES, Corpus
from training.optimiser import Optimiser

_EXCERPTS, _BARS_FROM_EACH = 24_000, 8
_STEPS, _BATCH, _RATE = 3000, 128, 0.006
_HIDDEN = 48


def fit_keys(training: Corpus, validation: Corpus, path: Path) -> None:
    chance = Chance(0)
    torch.manual_seed(0)
    features, labels = [], []
    for _ in range(_EXCERPTS):
        rows, signatures = _excerpt(training, chance)
        chosen = chance.integers(len(rows), size=_BARS_FROM_EACH)
        features.append(rows[chosen])
        labels.append(signatures[chosen])
    inputs, targets = (torch.from_numpy(np.concatenate(arrays)) for arrays in (features, labels))
    hidden, output = nn.Linear(inputs[0].numel(), _HIDDEN), nn.Linear(_HIDDEN, 1, bias=False)
    network = nn.Sequential(nn.Dropout(0.05), hidden, nn.ReLU(), output)
    optimiser = Optimiser(network)
    for step in range(_STEPS):
        batch = torch.randint(len(inputs), (_BATCH,))
        turned = torch.stack([inputs[batch].roll(int(-7 * n), 2) for n in SIGNATURES], 1)
        network.zero_grad()
        nn.functional.cross_entropy(network(turned.flatten(2))[..., 0], targets[batch]).backward()
        optimiser.step(_RATE * (1 - step / _STEPS))
    tensors = {"hidden": hidden.weight, "bias": hidden.bias, "output": output.weight[0]}
    weights = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    np.savez(path, **{name: array.astype(np.float16) for name, array in weights.items()})
    _report(weights, validation)


def _excerpt(corpus: Corpus, chance: Chance, *, whole: bool = False) -> tuple[Floats, Integers]:
    """Return the features and the signatures of some bars: often the opening, at times the tune."""
    score = chance.one_of(corpus[chance.weighted(SHARES)])
    notes = score.notes
    bars = np.searchsorted(score.bars["start"], notes["start"] + 1e-3) - 1
    if not whole:
        first = 0 if chance.happens(0.7) else chance.one_of(bars)
        kept = (bars >= first) & (bars < max(first, bars[0]) + chance.between(8, 200))
        tune = kept & (notes["staff"] == 0)
        kept = tune if chance.happens(0.2) and tune.any() else kept
        notes, bars = notes[kept], bars[kept]
    held_s = notes["length"] * 60 / score.bars["quarters_per_minute"][bars]
    held_s *= np.exp(chance.normal(-0.2, 0.4, len(notes)))
    # The bars that are found can be of half or twice the length, and start elsewhere.
    places = np.interp(notes["start"], score.bars["start"], np.arange(len(score.bars)))
    found = places * chance.weighted({1: 3, 2: 2, 0.5: 1}) + chance.weighted({0: 3, 0.5: 1})
    _, firsts, found = np.unique((found + 1e-3) // 1, return_index=True, return_inverse=True)
    features = key_features(*bar_profiles(found, held_s, notes["pitch"].astype(int)))
    return features, (score.bars["sharps"][bars[firsts]].astype(int) - SIGNATURES[0]) % 12


def _report(weights: dict[str, Floats], validation: Corpus) -> None:
    chance = Chance(1)
    excerpts = [_excerpt(validation, chance, whole=index % 2 == 0) for index in range(600)]
    scored = [(signature_scores(features, weights), true) for features, true in excerpts]
    print(f"true changes a piece: {np.mean([np.count_nonzero(np.diff(t)) for _, t in scored]):.2f}")
    for cost in (4, 8, 12, 16, 24, 32, 48, 1000):
        paths = [(signature_path(scores, cost), true) for scores, true in scored]
        right = np.mean([np.mean(path == true) for path, true in paths])
        changes = np.mean([np.count_nonzero(np.diff(path)) for path, _ in paths])
        print(f"change cost {cost}: {right:.3f} of bars right, {changes:.2f} changes a piece")
