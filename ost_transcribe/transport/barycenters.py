"""The histogram that is closest, in weighted Sinkhorn distance, to several others."""

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.transport.checks import (
    check_equal_mass,
    cost_matrix,
    finite_array,
    histogram_array,
)
from ost_transcribe.transport.distance import sinkhorn
from ost_transcribe.transport.gradients import regularised_gradient_at, sharp_gradient_at
from ost_transcribe.transport.scaling import gibbs_kernel

_BREGMAN_TOLERANCE = 1e-10
_MOST_BREGMAN_ITERATIONS = 20_000
_STARTING_ITERATIONS = 200
_LEAST_SCALING = 1e-230
_LEAST_MASS = 1e-30  # both gradients are finite only inside the simplex


def barycenter(
    histograms: ArrayLike,
    cost: ArrayLike,
    reg: float,
    weights: ArrayLike | None = None,
    sharp: bool = False,
    *,
    max_steps: int = 300,
) -> Floats:
    """Return the y that minimises sum(weights[i] * distance(y, histograms[i])).

    `histograms` is (count, bins), of equal mass, and `cost` is (bins, bins). The regularised
    distance blurs and the sharp one does not. Weights are equal by default, and may be negative.
    A sharp barycenter, or one with a negative weight, is not a convex problem: it is the local
    minimum that at most `max_steps` steps of descent reach.
    """
    histograms = histogram_array("histograms", histograms, axes=(2,))
    count, bins = histograms.shape
    cost = cost_matrix(cost, (bins, bins), reg)
    mass = histograms.sum(axis=1)
    check_equal_mass(mass, mass[:1])
    weights = np.ones(count) if weights is None else finite_array("weights", weights, axes=(1,))
    if len(weights) != count or not weights.any():
        raise InputError(f"weights must have the shape ({count},), and not all be zero")
    histograms, weights = (histograms / mass[:, None])[weights != 0], weights[weights != 0]

    positive = weights > 0
    exact = positive.all() and not sharp
    start = np.full(bins, 1 / bins)
    if positive.any():
        iterations = _MOST_BREGMAN_ITERATIONS if exact else _STARTING_ITERATIONS
        start, converged = _bregman(histograms[positive], cost, reg, weights[positive], iterations)
        if exact and converged:
            return mass[0] * start
    start = 0.999 * start + 0.001 / bins  # descent cannot refill a bin that starts out empty
    weights = weights / np.abs(weights).sum()
    return mass[0] * _descend(
        start, histograms, cost, reg, weights, sharp=sharp, max_steps=max_steps
    )


@np.errstate(all="ignore")
def _bregman(
    histograms: Floats, cost: Floats, reg: float, weights: Floats, iterations: int
) -> tuple[Floats, bool]:
    """Return the regularised barycenter by iterated projections, and whether they converged."""
    kernel = gibbs_kernel(cost - cost.min(), reg)
    weights = weights / weights.sum()
    u, centre, error = np.ones_like(histograms), weights @ histograms, np.inf
    for _ in range(iterations):
        spread = (histograms / (u @ kernel + 1e-300)) @ kernel.T + 1e-300
        if not _LEAST_SCALING < spread.min() <= spread.max() < 1 / _LEAST_SCALING:
            break  # the kernel underflows: only the log domain can go on from here
        centre = np.exp(weights @ np.log(spread))
        error = np.abs(u * spread - centre).sum(axis=1).max()
        if error < _BREGMAN_TOLERANCE:
            break
        u = centre / spread
    return centre / centre.sum(), bool(error < _BREGMAN_TOLERANCE)


def _descend(
    start: Floats,
    histograms: Floats,
    cost: Floats,
    reg: float,
    weights: Floats,
    *,
    sharp: bool,
    max_steps: int,
) -> Floats:
    """Run L-BFGS on the square roots of the masses, which keeps them on the simplex."""
    from scipy.optimize import minimize  # slow to import, and only needed here

    def to_histogram(roots: Floats) -> Floats:
        return (roots**2 + _LEAST_MASS) / (roots**2 + _LEAST_MASS).sum()

    unit = max(float(np.ptp(cost)), reg)

    def objective(roots: Floats) -> tuple[float, Floats]:
        centre = to_histogram(roots)
        solved = sinkhorn(centre, histograms, cost, reg)
        values = solved.sharp if sharp else solved.regularised
        slope = weights @ (sharp_gradient_at if sharp else regularised_gradient_at)(solved)
        return weights @ values / unit, 2 * roots * (slope - slope @ centre) / (
            roots @ roots
        ) / unit

    options = {"maxiter": max_steps, "ftol": 1e-12, "gtol": 1e-8}
    found = minimize(objective, np.sqrt(start), jac=True, method="L-BFGS-B", options=options)
    return to_histogram(found.x)
