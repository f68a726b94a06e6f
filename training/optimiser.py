"""Muon for the weight matrices and AdamW for the rest.

Muon (Jordan et al., 2024) orthogonalises each matrix's momentum. PyTorch's own version takes
no convolution kernels and computes in bfloat16, which most CPUs only emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.93
_WEIGHT_DECAY = 0.02
_ADAM_LIKE_RMS = 0.2  # lets both halves share one learning rate


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        parameters = list(network.parameters())
        self._matrices = [p for p in parameters if p.ndim > 1 and len(p) > 8]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        others = [p for p in parameters if all(p is not m for m in self._matrices)]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonalise(matrix.grad.lerp(momentum, _MOMENTUM).flatten(1))
            scale = _ADAM_LIKE_RMS * max(direction.shape) ** 0.5
            matrix.mul_(1 - learning_rate * _WEIGHT_DECAY)
            matrix.sub_(direction.view(matrix.shape), alpha=learning_rate * scale)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._momenta = state["momenta"]


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push the singular values towards 1 by Newton-Schulz steps."""
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix
