"""The sharp and the regularised Sinkhorn distance (Luise, Rudi, Pontil and Ciliberto, 2018)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.transport.checks import (
    check_equal_mass,
    check_positive,
    cost_matrix,
    histogram_array,
)
from ost_transcribe.transport.newton import solve_by_newton
from ost_transcribe.transport.scaling import solve_by_scaling

DEFAULT_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class SinkhornResult:
    """A solved problem. For many problems, every attribute gains a first axis."""

    sharp: Any
    """<T, cost>, as a float or an array."""
    regularised: Any
    """<T, cost> + reg * sum(T * (log T - 1)), as a float or an array."""
    converged: Any
    """Whether the marginals met the tolerance, as a bool or an array."""
    f: Floats = field(repr=False)
    g: Floats = field(repr=False)
    """The dual potentials: T = exp((f + g - cost) / reg). An empty bin's is minus infinity."""
    cost: Floats = field(repr=False)
    reg: float

    @cached_property
    def plan(self) -> Floats:
        """T, with the shape of the cost. It is formed on first use."""
        return np.exp((self.f[..., :, None] + self.g[..., None, :] - self.cost) / self.reg)


def sinkhorn(
    a: ArrayLike, b: ArrayLike, cost: ArrayLike, reg: float, tolerance: float = DEFAULT_TOLERANCE
) -> SinkhornResult:
    """Minimise <T, cost> + reg * sum(T * (log T - 1)) over plans T with marginals a and b.

    `a` has n bins, `b` has m, and `cost` is (n, m). Either or both may hold many histograms in
    rows. They need equal mass, and may have empty bins. `tolerance` bounds the summed absolute
    error of the marginals, relative to the mass.
    """
    a, b = histogram_array("a", a), histogram_array("b", b)
    cost = cost_matrix(cost, (a.shape[-1], b.shape[-1]), reg)
    check_positive("tolerance", tolerance)
    single = a.ndim == b.ndim == 1
    a, b = _paired_rows(a, b)
    mass = a.sum(axis=1)
    check_equal_mass(mass, b.sum(axis=1))
    a, b = a / mass[:, None], b / b.sum(axis=1, keepdims=True)

    f, g, sharp, converged = solve_by_scaling(a, b, cost, reg, tolerance)
    for row in np.flatnonzero(~converged):
        f[row], g[row], sharp[row], converged[row] = solve_by_newton(
            a[row], b[row], cost, reg, tolerance
        )
    f += reg * np.log(mass)[:, None]
    regularised = mass * (_expected(f, a) + _expected(g, b) - reg)
    if single:
        values = (mass * sharp).item(), regularised.item(), converged.item()
        return SinkhornResult(*values, f[0], g[0], cost, reg)
    return SinkhornResult(mass * sharp, regularised, converged, f, g, cost, reg)


def _paired_rows(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    a, b = np.atleast_2d(a, b)
    count = max(len(a), len(b))
    if {len(a), len(b)} - {1, count}:
        raise InputError(f"a has {len(a)} histograms and b has {len(b)}: the shapes do not pair up")
    return np.broadcast_to(a, (count, a.shape[1])), np.broadcast_to(b, (count, b.shape[1]))


def _expected(potentials: Floats, histograms: Floats) -> Floats:
    return (np.where(np.isfinite(potentials), potentials, 0) * histograms).sum(axis=1)
