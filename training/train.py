"""The training loop: seeded, and resumable from its last checkpoint."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.batches import draw_batch
from training.chance import Chance
from training.clips import Clip
from training.loss import stage_losses
from training.network import Network
from training.optimiser import Optimiser

_STAGE_WEIGHTS = torch.tensor([0.4, 0.4, 1.0])  # proposal, early, final
_WARM_UP_STEPS = 100
_AVERAGING_DECAY = 0.997
_STEPS_PER_CHECKPOINT = 250


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 0.006
    cooling_share: float = 0.4
    """The rate is flat until this last share of the steps, so that a run can be made longer."""
    seed: int = 0

    def rate_at(self, step: int) -> float:
        cooling = (1 - step / self.steps) / self.cooling_share
        return self.learning_rate * min(1, (step + 1) / _WARM_UP_STEPS, cooling)


def train(network: Network, clips: list[Clip], schedule: Schedule, checkpoint: Path) -> Network:
    """Return the moving average of the weights, which does better than the last ones."""
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last).train()
    optimiser = Optimiser(network)
    decay = min(_AVERAGING_DECAY, 1 - min(10 / schedule.steps, 1))  # a short run forgets sooner
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    first_step = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        first_step = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    recent, started_s = [], time.monotonic()
    for step in range(first_step, schedule.steps):
        losses = stage_losses(
            network, draw_batch(clips, network.front_end, Chance(schedule.seed, step))
        )
        network.zero_grad()
        (losses @ _STAGE_WEIGHTS).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        optimiser.step(schedule.rate_at(step))
        average.update_parameters(network)
        recent.append(losses.detach())
        if (step + 1) % _STEPS_PER_CHECKPOINT == 0 or step + 1 == schedule.steps:
            states = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step + 1, **states}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            means = " ".join(f"{loss:.4f}" for loss in torch.stack(recent).mean(0))
            print(
                f"step {step + 1}: losses {means}, {time.monotonic() - started_s:.0f} s", flush=True
            )
            recent.clear()
    assert isinstance(average.module, Network)
    return average.module.eval()
