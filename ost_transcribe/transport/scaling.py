"""Sinkhorn's matrix scaling: the fast way, for many problems at once, where it is stable."""

from typing import NamedTuple

import numpy as np

from ost_transcribe.arrays import Booleans, Floats

_ITERATIONS_PER_CHECK = 12
_MOST_CHECKS = 200
_CHECKS_PER_NEWTON_SOLVE = 12  # a slow problem goes to Newton's method once that is cheaper
_LARGEST_EXPONENT = 600.0
_LARGEST_LOG_SCALING = 550.0  # past this, the kernel entries that were cut off could matter
_MOST_RELAXATION = 1.95


class Potentials(NamedTuple):
    """The plans exp((f + g - cost) / reg), a row of each array for each problem."""

    f: Floats
    g: Floats
    sharp: Floats
    converged: Booleans


def gibbs_kernel(cost: Floats, reg: float) -> Floats:
    """Return exp(-cost / reg), with exact zeros in place of the very slow denormal numbers."""
    exponents = cost / reg
    return np.exp(-exponents, out=np.zeros_like(exponents), where=exponents < _LARGEST_EXPONENT)


@np.errstate(all="ignore")
def solve_by_scaling(
    a: Floats, b: Floats, cost: Floats, reg: float, tolerance: float
) -> Potentials:
    """Return the potentials of the problems that converge. The others' rows mean nothing."""
    row_shift = cost.min(axis=1, keepdims=True)
    kernel = gibbs_kernel(cost - row_shift, reg)
    all_u, all_v = np.ones_like(a), np.ones_like(b)
    converged = np.zeros(len(a), bool)
    active = np.arange(len(a))
    relaxation: Floats = np.ones((len(a), 1))
    u, v, previous = a, b, np.full(len(a), np.inf)
    for checks in range(_MOST_CHECKS):
        for _ in range(_ITERATIONS_PER_CHECK - 1):
            v = _overshoot(v, b / (u @ kernel + 1e-300), relaxation)
            u = _overshoot(u, a / (v @ kernel.T + 1e-300), relaxation)
        v = _overshoot(v, b / (u @ kernel + 1e-300), relaxation)
        spread = v @ kernel.T
        exact_u = a / (spread + 1e-300)
        errors = np.abs(v * (exact_u @ kernel) - b).sum(axis=1)
        stable = np.log(exact_u.max(axis=1)) + np.log(v.max(axis=1)) < _LARGEST_LOG_SCALING
        done = stable & (errors < tolerance)
        all_u[active[done]], all_v[active[done]], converged[active[done]] = (
            exact_u[done],
            v[done],
            True,
        )

        u = _overshoot(u, exact_u, relaxation)
        relaxation = _best_relaxation(
            relaxation, (errors / previous) ** (1 / _ITERATIONS_PER_CHECK)
        )
        going = stable & ~done
        active, previous = active[going], errors[going]
        a, b, u, v, relaxation = a[going], b[going], u[going], v[going], relaxation[going]
        if not len(active) or checks > _CHECKS_PER_NEWTON_SOLVE * len(active) + min(cost.shape):
            break
    sharp = (all_u * (all_v @ (kernel * cost).T)).sum(axis=1)
    return Potentials(reg * np.log(all_u) + row_shift.T, reg * np.log(all_v), sharp, converged)


def _overshoot(old: Floats, exact: Floats, relaxation: Floats) -> Floats:
    """Return about old * (exact / old) ** relaxation, held back while the two are far apart."""
    factor = exact / (old + 1e-300)
    np.minimum(factor, 1.5, out=factor)
    np.maximum(factor, 1 / 1.5, out=factor)
    factor *= relaxation - 1
    factor += 2 - relaxation
    return np.multiply(factor, exact, out=factor)


def _best_relaxation(relaxation: Floats, observed_rate: Floats) -> Floats:
    """Return Young's optimal over-relaxation, which takes the square root of the iterations."""
    rate = observed_rate[:, None]
    plain_rate = (rate + relaxation - 1) ** 2 / (rate * relaxation**2)
    best = np.minimum(2 / (1 + np.sqrt(1 - plain_rate)), _MOST_RELAXATION)
    return np.where((relaxation - 1 < rate) & (rate < 1), best, relaxation)
