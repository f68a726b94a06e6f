"""The training loop, which can be stopped and run again."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from ost_transcribe.analysis.beat_tracking.features import GROUPS_PER_BLOCK, METRES, PERIODS_S
from training.bars.examples import GROUPS, Examples
from training.bars.network import BeatNetwork, Logits
from training.bars.passages import Library
from training.chance import Chance
from training.half_precision import autocast
from training.optimiser import Optimiser

Batch = dict[str, Tensor]

_WARM_UP_STEPS = 60
_REPORT_STEPS = 250
_LENGTH_STEP = 32
_POOL_BATCHES = 400
_PERIOD_SPREAD_BINS = 0.7


class _Stream(IterableDataset):
    def __init__(self, library: Library, *seed: int) -> None:
        self._library, self._seed = library, seed

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        worker = get_worker_info()
        examples = Examples(self._library, Chance(*self._seed, worker.id if worker else 0))
        while True:
            yield examples.draw()


def train(
    library: Library,
    checkpoint: Path,
    *,
    steps: int,
    rate: float,
    seed: int,
    start_from: Path | None = None,
) -> None:
    """Train until the checkpoint has had `steps`, by when the learning rate has fallen to 0."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # A GPU needs no autocast, which would run its LSTMs in 16 bits without scaling the loss.
    torch.set_float32_matmul_precision("high" if device == "cuda" else "highest")
    network = BeatNetwork().to(device)
    optimiser, step = Optimiser(network), 0
    if checkpoint.exists():
        state = torch.load(checkpoint, device)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
        step = state["step"]
    elif start_from:
        network.load_state_dict(torch.load(start_from, device)["network"])
    history = defaultdict(list)
    for batch in _batches(_Stream(library, seed, step), device):
        step += 1
        share_left = max(1 - step / steps, 0)
        with autocast("cpu"):
            losses = _losses(network(batch["features"], batch["clock"], batch["windows"]), batch)
        network.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        with autocast("cpu"):
            optimiser.step(rate * min(step / _WARM_UP_STEPS, 1, share_left / 0.6))
        for name, loss in losses.items():
            history[name].append(loss.detach())
        if step % _REPORT_STEPS == 0 or not share_left:
            means = (f"{name} {torch.stack(v).mean():.3f}" for name, v in history.items())
            print(f"step {step}:", *means, flush=True)
            history.clear()
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            unfinished = checkpoint.with_suffix(".part")
            torch.save(state | {"step": step}, unfinished)
            unfinished.replace(checkpoint)
        if not share_left:
            return


def _batches(stream: _Stream, device: str) -> Iterator[Batch]:
    """Examples are costly to make, so each is drawn several times from a pool of recent ones.

    Those of a batch are about equally long, so that little of it is padding.
    """
    size, fresh, workers = (128, 24, 5) if device == "cuda" else (24, 10, 0)
    pool, lengths = Batch(), torch.zeros(fresh * _POOL_BATCHES, dtype=torch.long)
    for count, batch in enumerate(DataLoader(stream, fresh, num_workers=workers)):
        row = fresh * (count % _POOL_BATCHES)
        for name, values in batch.items():
            if not count:
                shape = fresh * _POOL_BATCHES, *values.shape[1:]
                pool[name] = torch.empty(shape, dtype=values.dtype, device=device)
            pool[name][row : row + fresh] = values.to(device)
        lengths[row : row + fresh] = (batch["heard"].sum(1) / _LENGTH_STEP).ceil() * _LENGTH_STEP
        if fresh * count >= 8 * size:
            length = int(lengths[torch.multinomial(lengths.float(), 1)])
            alike = torch.nonzero(lengths == length)[:, 0]
            rows = alike[torch.randperm(len(alike))[: size * GROUPS // length]].to(device)
            yield {name: values[rows, :length] for name, values in pool.items()}


def _losses(logits: Logits, batch: Batch) -> Batch:
    def mean(losses: Tensor, weights: Tensor = batch["heard"]) -> Tensor:
        return (losses * weights).sum() / weights.sum()

    def entropy(scores: Tensor, targets: Tensor) -> Tensor:
        if targets.is_floating_point():
            return -(scores.log_softmax(-1) * targets).sum(-1)
        return -scores.log_softmax(-1).gather(-1, targets[..., None])[..., 0]

    def near(bins: Tensor) -> Tensor:
        distances = torch.arange(len(PERIODS_S), device=bins.device) - bins[..., None]
        return (-0.5 * (distances / _PERIOD_SPREAD_BINS) ** 2).softmax(-1)

    middles = slice(GROUPS_PER_BLOCK // 2, None, GROUPS_PER_BLOCK)
    metres = functional.one_hot(batch["metre"][:, middles], len(METRES))
    both = (metres[..., None] * near(batch["usual_period"][:, middles])[..., None, :]).flatten(2)
    beat = functional.binary_cross_entropy_with_logits(logits.beat, batch["beat"], reduction="none")
    return {
        "beat": 2 * mean(beat),
        "phase": mean(entropy(logits.phase, batch["phase"])),
        "count": mean(entropy(logits.count, batch["count"])),
        "period": 0.3 * mean(entropy(logits.period, near(batch["period"]))),
        "rubato": 0.2 * mean((logits.rubato - batch["rubato"]).abs()),
        "metre": 0.5 * mean(entropy(logits.metre_and_period, both), batch["heard"][:, middles]),
    }
