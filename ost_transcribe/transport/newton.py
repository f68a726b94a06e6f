"""Newton's method on the dual, in the log domain: slower for each step, and stable for any reg."""

import math

import numpy as np

from ost_transcribe.arrays import Floats

_COOLING = 4.0
_STAGE_TOLERANCE = 1e-3
_MOST_STEPS = 200
_MOST_HALVINGS = 30


def solve_by_newton(
    a: Floats, b: Floats, cost: Floats, reg: float, tolerance: float
) -> tuple[Floats, Floats, float, bool]:
    """Return f, g, the sharp distance and whether it converged, for one problem of mass 1."""
    rows, columns = a > 0, b > 0
    if rows.sum() < columns.sum():  # the linear systems have the size of g
        g, f, sharp, converged = solve_by_newton(b, a, cost.T, reg, tolerance)
        return f, g, sharp, converged
    f, g = np.full(len(a), -np.inf), np.full(len(b), -np.inf)
    a, b, cost = a[rows], b[columns], cost[np.ix_(rows, columns)]
    potential: Floats = np.zeros(len(b))
    # Newton's method needs a good start, and a larger reg's solution is one.
    stages = int(math.log(max(float(np.ptp(cost)) / (10 * reg), 1), _COOLING))
    for stage in range(stages, -1, -1):
        wanted = _STAGE_TOLERANCE if stage else tolerance
        potential, converged = _ascend(a, b, cost, reg * _COOLING**stage, potential, wanted)
    shares, log_totals = softmax_rows((potential - cost) / reg)
    f[rows], g[columns] = reg * (np.log(a) - log_totals), potential
    return f, g, float(a @ (shares * cost).sum(axis=1)), converged


def softmax_rows(logits: Floats) -> tuple[Floats, Floats]:
    """Return the softmax along the last axis, and the log of what it divides by."""
    largest = logits.max(axis=-1, keepdims=True)
    shifted = logits - largest
    # Shares too small to matter become exact zeros, since denormal numbers are very slow.
    shares = np.exp(shifted, out=np.zeros_like(shifted), where=shifted > -200)
    totals = shares.sum(axis=-1, keepdims=True)
    return shares / totals, (largest + np.log(totals))[..., 0]


def _ascend(
    a: Floats, b: Floats, cost: Floats, reg: float, g: Floats, tolerance: float
) -> tuple[Floats, bool]:
    """Maximise <g, b> + <f(g), a>, where f(g) makes the plan's row sums exact."""

    def evaluate(g: Floats) -> tuple[Floats, float]:
        shares, log_totals = softmax_rows((g - cost) / reg)
        return shares, float(g @ b - reg * (a @ log_totals))

    for _ in range(_MOST_STEPS):
        # A Sinkhorn step first: it mends bins whose mass is wrong by orders of magnitude.
        _, log_totals = softmax_rows((g - cost) / reg)
        _, log_received = softmax_rows((g - cost).T / reg + np.log(a) - log_totals)
        g = g + reg * (np.log(b) - log_received)
        shares, value = evaluate(g)
        received = a @ shares
        error = np.abs(b - received).sum()
        if error < tolerance:
            return g, True
        scale = np.sqrt(np.maximum(received, b))
        weighted = shares * np.sqrt(a)[:, None] / scale
        # The damping vanishes with the error, which keeps the convergence quadratic.
        hessian = np.diag(received / scale**2 + 0.01 * error + 1e-14) - weighted.T @ weighted
        step = reg * np.linalg.solve(hessian, (b - received) / scale) / scale
        for _ in range(_MOST_HALVINGS):
            if evaluate(g + step)[1] >= value - 1e-15 * np.abs(g).max():
                g = g + step
                break
            step /= 2
    return g, False
