"""The training loop: seeded, and resumable from its last checkpoint."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from training.half_precision import autocast
from training.network.batches import Pool
from training.network.loss import losses
from training.network.model import Network
from training.network.targets import make_targets
from training.optimiser import Optimiser

_WARM_UP_STEPS = 100
_COOLING_SHARE = 0.5
_AVERAGING_DECAY = 0.997
_STEPS_PER_AVERAGING = {"cpu": 1, "cuda": 10}  # it makes the processor wait for the GPU
_STEPS_PER_CHECKPOINT = 500
_STEPS_PER_REFILL = 20
_FEWEST_COMPILED_STEPS = 5000  # compiling takes minutes


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    crops: int
    crop_frames: int
    minutes: float = math.inf
    """The run cools and ends sooner if its steps would take longer than this."""
    seed: int = 0

    def rate_at(self, step: int, elapsed_s: float) -> float:
        """The rate is flat at first, so that a run can be made longer, and is 0 at the end."""
        left = 1 - max(step / self.steps, elapsed_s / 60 / self.minutes)
        return self.learning_rate * max(
            min(1, (step + 1) / _WARM_UP_STEPS, left / _COOLING_SHARE), 0
        )


def train(
    network: Network, pool: Pool, refill: Callable[[], None], schedule: Schedule, checkpoint: Path
) -> Network:
    """Return the moving average of the weights, which does better than the last ones."""
    device = next(network.parameters()).device
    optimiser = Optimiser(network.to(memory_format=torch.channels_last).train())
    decay = min(_AVERAGING_DECAY, 1 - min(10 / schedule.steps, 1))  # a short run forgets sooner
    stride = _STEPS_PER_AVERAGING[device.type]
    averaging = get_ema_multi_avg_fn(decay**stride)
    average = AveragedModel(network, multi_avg_fn=averaging, use_buffers=True)
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    step = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, device)
        step = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    torch.manual_seed(schedule.seed + step)

    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = torch.backends.cuda.matmul.allow_tf32 = True
    short, options = schedule.steps < _FEWEST_COMPILED_STEPS, {"force_layout_optimization": True}
    measure = losses if short else torch.compile(losses, dynamic=False, options=options)
    recent, started_s = [], time.monotonic()
    while rate := schedule.rate_at(step, time.monotonic() - started_s):
        if step % _STEPS_PER_REFILL == 0 or not pool.added:
            refill()
        batch = pool.draw(schedule.crops, schedule.crop_frames)
        targets = make_targets(batch)
        with autocast(device.type):
            named = measure(network, batch, targets)
        each = torch.stack(list(named.values()))
        network.zero_grad()
        each.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 10.0)
        with autocast(device.type):
            optimiser.step(rate)
        recent.append(each.detach())
        step += 1
        if step % stride == 0:
            average.update_parameters(network)
        if step % _STEPS_PER_CHECKPOINT == 0 or step in (1, 50, schedule.steps):
            means = dict(zip(named, torch.stack(recent).mean(0).tolist(), strict=True))
            if not math.isfinite(total := sum(means.values())):
                raise FloatingPointError(f"the loss diverged before step {step}")
            states = {name: part.state_dict() for name, part in parts.items()}
            torch.save({"step": step, **states}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            listed = " ".join(f"{name} {mean:.3f}" for name, mean in means.items())
            elapsed_s = time.monotonic() - started_s
            print(
                f"step {step}, {elapsed_s:.0f} s, {pool.added} clips: {total:.3f} ({listed})",
                flush=True,
            )
            recent.clear()
    print(f"trained for {step} steps")
    assert isinstance(average.module, Network)
    return average.module.cpu().eval()
