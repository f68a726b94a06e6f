"""The harmonic cost of moving a spectrum's mass from each bin to each pitch, in Hz²."""

import numpy as np

from ost_transcribe.arrays import Floats


def paper_cost(bins_hz: Floats, fundamentals_hz: Floats, *, penalty_hz2: float) -> Floats:
    """Return Flamary et al.'s (bins, pitches) cost.

    c = min over q = 1..ceil(f / fundamental) of (f - q * fundamental)² + q * penalty * [q > 1]
    """
    ratio = bins_hz[:, None] / fundamentals_hz
    # Over q > 1 the cost is a parabola, whose best whole number is the one nearest its vertex.
    vertex = np.round(ratio - penalty_hz2 / (2 * fundamentals_hz**2))
    partial = np.clip(vertex, 2, np.maximum(np.ceil(ratio), 2))
    overtone = (bins_hz[:, None] - partial * fundamentals_hz) ** 2 + partial * penalty_hz2
    return np.minimum((bins_hz[:, None] - fundamentals_hz) ** 2, overtone)


def dictionary_cost(
    bins_hz: Floats, partials_hz: Floats, partial_weights: Floats, *, penalty_hz2: float
) -> Floats:
    """Return the (bins, pitches) cost for (pitches, partials) frequencies and weights.

    c = min over q of (f - partial_q)² + penalty * [q > 1] * (0.8 q - 0.5 log(weight_q))

    The charge has to grow with q, as the paper's does. With the weights alone, a low pitch has a
    cheap partial near every peak and takes the whole chord.
    """
    numbers = np.arange(1, partial_weights.shape[1] + 1)
    charges = penalty_hz2 * (numbers > 1) * (0.8 * numbers - 0.5 * np.log(partial_weights))
    cost = np.full((len(bins_hz), len(partials_hz)), np.inf)
    for partial_hz, charge in zip(partials_hz.T, charges.T, strict=True):
        np.minimum(cost, (bins_hz[:, None] - partial_hz) ** 2 + charge, out=cost)
    return cost


def with_noise_column(cost: Floats, noise_cost_hz2: float) -> Floats:
    """Return the cost with a last column for noise, and with a bin that each pitch wins.

    Low pitches lie closer together than bins do, and some would never get any mass. Such a
    pitch takes the bin that it loses most narrowly, from a column that has others.
    """
    cost = np.column_stack([cost, np.full(len(cost), noise_cost_hz2)])
    for pitch in np.setdiff1d(np.arange(cost.shape[1] - 1), cost.argmin(axis=1)):
        winners, cheapest = cost.argmin(axis=1), cost.min(axis=1)
        can_spare = np.bincount(winners)[winners] > 1
        taken = np.where(can_spare, cost[:, pitch] - cheapest, np.inf).argmin()
        cost[taken, pitch] = cheapest[taken] - 0.01
    return cost
