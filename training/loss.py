"""What training minimises."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from ost_transcribe.methods.activations import LOUDNESS, OFFSET, ONSET
from training.batches import Batch
from training.network import Network

ROWS_PER_CROP = 22
_HEAD_WEIGHTS = torch.tensor([5.0, 1.0, 1.5])  # onset, frame, offset
_LOUDNESS_WEIGHT = 1.5


def stage_losses(network: Network, batch: Batch) -> Tensor:
    """Return the proposal's, the early head's and the final head's loss for each frame."""
    crops = len(batch.bands)
    proposal = network.propose(batch.bands, batch.level_db, batch.kernel)
    full_targets = batch.targets.permute(2, 0, 3, 1).flatten(0, 1)
    note_targets = full_targets[..., :OFFSET].contiguous()
    # The rows that hold notes, and then those that most look as if they did.
    priority = proposal.logits.detach().amax((1, 2)) + 20 * note_targets.amax((1, 2))
    rows = priority.topk(ROWS_PER_CROP * crops).indices.sort().values
    targets = full_targets[rows]
    losses = [_detection_loss(proposal.logits.contiguous(), note_targets)]
    for outputs in network.refine(proposal, rows, crops):
        detection = _detection_loss(outputs[..., :LOUDNESS], targets[..., :LOUDNESS])
        losses.append(detection + _LOUDNESS_WEIGHT * _loudness_loss(outputs, targets))
    return torch.stack(losses) / batch.level_db.numel()


def _detection_loss(logits: Tensor, targets: Tensor) -> Tensor:
    weights = _HEAD_WEIGHTS[: logits.shape[-1]]
    return binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _loudness_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    wanted = targets[..., LOUDNESS]
    errors = smooth_l1_loss(outputs[..., LOUDNESS], wanted.nan_to_num(), reduction="none", beta=0.3)
    return (errors * targets[..., ONSET] * wanted.isfinite()).sum()
