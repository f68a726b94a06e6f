"""The gradients of both Sinkhorn distances in their first histogram, along the simplex."""

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.transport.distance import DEFAULT_TOLERANCE, SinkhornResult, sinkhorn
from ost_transcribe.transport.newton import softmax_rows

_CELLS_AT_ONCE = 1_000_000
_RIDGE = 1e-13  # a small reg cuts the plan into pieces that barely touch


def sharp_gradient(
    a: ArrayLike, b: ArrayLike, cost: ArrayLike, reg: float, tolerance: float = DEFAULT_TOLERANCE
) -> Floats:
    """Return the gradient of the sharp distance in `a`, in closed form. It sums to zero.

    The arguments are `sinkhorn`'s. At an empty bin of `a` it is the slope for adding mass.
    """
    return sharp_gradient_at(sinkhorn(a, b, cost, reg, tolerance))


def regularised_gradient(
    a: ArrayLike, b: ArrayLike, cost: ArrayLike, reg: float, tolerance: float = DEFAULT_TOLERANCE
) -> Floats:
    """Return the gradient of the regularised distance in `a`: the centred dual potential.

    The arguments are `sinkhorn`'s, and `a` must have no empty bin.
    """
    return regularised_gradient_at(sinkhorn(a, b, cost, reg, tolerance))


def regularised_gradient_at(solved: SinkhornResult) -> Floats:
    if not np.isfinite(solved.f).all():
        raise InputError("a has an empty bin, where the regularised gradient is infinite")
    return _centred(solved.f)


def sharp_gradient_at(solved: SinkhornResult) -> Floats:
    """Return the row terms x of the fit that minimises sum(T * (cost - x - y)²), centred.

    The normal equations of that fit are the paper's system H g = f.
    """
    f, g = np.atleast_2d(solved.f, solved.g)
    gradients = np.empty_like(f)
    problems = max(_CELLS_AT_ONCE // solved.cost.size, 1)
    for first in range(0, len(f), problems):
        part = slice(first, first + problems)
        used = np.isfinite(g[part]).any(axis=0)
        cost = solved.cost[:, used]
        shares, log_totals = softmax_rows((g[part, None, used] - cost) / solved.reg)
        plans = shares * np.exp(f[part] / solved.reg + log_totals)[..., None]
        if cost.shape[1] <= cost.shape[0]:
            column_terms = _column_terms(plans, cost)
        else:  # factorise the smaller side
            row_terms = _column_terms(plans.swapaxes(1, 2), cost.T)
            column_terms = (plans * (cost - row_terms[..., None])).sum(axis=1) / _mass(
                plans, axis=1
            )
        gradients[part] = (shares * (cost - column_terms[:, None])).sum(axis=2)
    return _centred(gradients).reshape(solved.f.shape)


def _column_terms(plans: Floats, cost: Floats) -> Floats:
    """Return y of the fit, after eliminating x. The system is scaled to eigenvalues in [0, 1]."""
    row_mass, column_root = _mass(plans, axis=2), np.sqrt(_mass(plans, axis=1))
    charged = plans * cost
    row_means = charged.sum(axis=2) / row_mass
    right = (charged.sum(axis=1) - (row_means[:, None] @ plans)[:, 0]) / column_root
    scaled = plans / np.sqrt(row_mass)[..., None] / column_root[:, None]
    # Moving a constant from x to y changes nothing. The outer product pins it.
    constant = column_root / np.linalg.norm(column_root, axis=1, keepdims=True)
    system = constant[..., None] * constant[:, None] - scaled.swapaxes(1, 2) @ scaled
    system += (1 + _RIDGE) * np.eye(cost.shape[1])
    return np.linalg.solve(system, right[..., None])[..., 0] / column_root


def _mass(plans: Floats, *, axis: int) -> Floats:
    return plans.sum(axis=axis) + 1e-200


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=-1, keepdims=True)
