"""What training minimises."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from training.network.batches import Batch
from training.network.model import Network

_LEAST_ROWS, _FRAMES_PER_FURTHER_ROW = 12, 10  # a longer crop holds more pitches
_WEIGHTS = {
    "onset": 5.0,
    "frame": 1.0,
    "offset": 1.5,
    "key": 0.7,
    "loudness": 0.8,
    "source_onset": 2.0,
    "source_frame": 0.5,
    "lead_deviation": 2.5,
    "drum_onset": 7.0,
    "drum_loudness": 0.5,
    "line_onset": 12.0,
    "line_frame": 2.0,
    "pedal": 3.0,
    "pedal_onset": 5.0,
    "speech": 1.5,
}
_LINE_EMPHASIS = (0, 2, 0, 0, 0, 0, 0, 5)  # the bass and the singer of the tune
_EARLIER_STAGE_WEIGHT = 0.35
_MEASURES = {"loudness": 0.3, "drum_loudness": 0.3, "lead_deviation": 0.1}


def losses(network: Network, batch: Batch, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return each output's weighted loss for one frame."""
    proposal = network.propose(batch.bands, batch.level_db, batch.kernel)
    proposed = torch.cat([targets["onset"], targets["frame"]], 2).transpose(1, 2)
    # The rows that hold the lines, then other notes, and then those that most look as if they did.
    emphasis = torch.tensor(_LINE_EMPHASIS, device=proposed.device)[:, None]
    priority = 8 * (targets["source_frame"].nan_to_num() * emphasis).amax((2, 3))
    priority = priority + proposal.logits.detach().amax((1, 3)) + 4 * proposed.amax((1, 3))
    rows = (
        priority.topk(_LEAST_ROWS + proposed.shape[3] // _FRAMES_PER_FURTHER_ROW)
        .indices.sort()
        .values
    )
    outputs = network.refine(proposal, rows)

    chosen = torch.arange(len(rows), device=rows.device)[:, None], rows
    wanted = {n: t[chosen].flatten(0, 1) if t.ndim == 4 else t for n, t in targets.items()}

    def loss(name: str, output: Tensor, target: Tensor) -> Tensor:
        if name in _MEASURES:
            errors = smooth_l1_loss(
                output, target.nan_to_num(), reduction="none", beta=_MEASURES[name]
            )
        else:
            errors = binary_cross_entropy_with_logits(output, target.nan_to_num(), reduction="none")
        if name.startswith("source"):
            errors = errors * emphasis.clamp(min=1)
        return _WEIGHTS[name] * (errors * ~target.isnan()).sum() / batch.level_db.numel()

    earlier = {
        "proposal": sum(
            loss(n, proposal.logits[:, i], proposed[:, i]) for i, n in enumerate(("onset", "frame"))
        ),
        "early": sum(loss(name, output, wanted[name]) for name, output in outputs.early.items()),
        "pooling": loss("source_frame", outputs.first_source_frame, wanted["source_frame"]),
    }
    final = {n: loss(n, output, wanted[n]) for n, output in (outputs.rows | outputs.stream).items()}
    return {name: _EARLIER_STAGE_WEIGHT * value for name, value in earlier.items()} | final
