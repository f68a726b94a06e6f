"""Muon for the weight matrices and AdamW for the rest.

Muon (Jordan et al., 2024) orthogonalises each matrix's momentum. PyTorch's own version takes
no convolution kernels and computes in bfloat16, which most CPUs only emulate.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.93
_WEIGHT_DECAY = 0.02
_ADAM_LIKE_RMS = 0.2  # lets both halves share one learning rate


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        # Matrices of one shape are treated together, which saves a GPU most of its calls.
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        others: list[Tensor] = []
        for name, weights in network.named_parameters():
            hidden = weights.ndim > 1 and len(weights) > 8 and "head" not in name
            (by_shape[weights.shape] if hidden else others).append(weights)
        self._groups = list(by_shape.values())
        self._momenta = [torch.zeros_like(torch.stack(group).flatten(2)) for group in self._groups]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self._adam.param_groups[0]["lr"] = learning_rate
        self._adam.step()
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            gradient = torch.stack([matrix.grad for matrix in group]).flatten(2)
            momentum.lerp_(gradient, 1 - _MOMENTUM)
            direction = _orthogonalise(gradient.lerp(momentum, _MOMENTUM))
            scale = _ADAM_LIKE_RMS * max(direction.shape[1:]) ** 0.5
            torch._foreach_mul_(group, 1 - learning_rate * _WEIGHT_DECAY)
            steps = direction.float().view(-1, *group[0].shape).unbind()
            torch._foreach_sub_(group, steps, alpha=learning_rate * scale)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._momenta = state["momenta"]


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Push the singular values towards 1 by Newton-Schulz steps."""
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices
