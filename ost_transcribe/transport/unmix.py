"""The four OST variants (Flamary, Févotte, Courty and Emiya, 2016).

Each takes (frames, bins) spectra and a (bins, columns) cost whose last column is noise, and gives
(frames, columns) activations with the same mass in each frame. For a spectrum v of mass 1,
they minimise over plans T with row sums v and column sums h:

    <T, cost> + smoothing * sum(T log T) + group_penalty * sum(sqrt(h + GROUP_FLOOR))

`ost` has neither penalty, `ost-e` the first, `ost-g` the second and `ost-eg` both.
"""

import numpy as np

from ost_transcribe.arrays import Floats

GROUP_FLOOR = 1e-3
_LARGEST_EXPONENT = 300.0  # two such factors multiply without underflow
_SMALLEST_SHARE = 1e-20  # keeps denormal numbers, which are very slow, out of float32


class Unmixer:
    """Moves spectra to columns. A penalty of zero leaves its term out."""

    def __init__(
        self,
        cost: Floats,
        *,
        smoothing_hz2: float = 0.0,
        group_penalty_hz2: float = 0.0,
        iterations: int = 0,
    ) -> None:
        self._cost_by_column = np.ascontiguousarray(cost.T, np.float32)
        self._smoothing_hz2 = smoothing_hz2
        self._group_penalty_hz2 = group_penalty_hz2
        self._iterations = iterations if group_penalty_hz2 else 0
        if smoothing_hz2:
            self._kernel = _boltzmann(cost, smoothing_hz2)
        else:
            self._kernel = np.identity(cost.shape[1])[cost.argmin(axis=1)]
        labelling = self._kernel / self._kernel.sum(axis=1, keepdims=True)
        self._labelling = np.where(labelling > _SMALLEST_SHARE, labelling, 0).astype(np.float32)

    def __call__(self, spectra: Floats) -> Floats:
        activations: Floats = spectra @ self._labelling
        step = self._entropic_step if self._smoothing_hz2 else self._hard_step
        for _ in range(self._iterations):
            activations = step(spectra, self._prices(activations))
        return activations

    def _prices(self, activations: Floats) -> Floats:
        """Return the slope of the group penalty: a weak column is dear."""
        shares = activations / np.maximum(activations.sum(axis=1, keepdims=True), 1e-30)
        prices = self._group_penalty_hz2 / (2 * np.sqrt(shares + GROUP_FLOOR))
        prices[:, -1] = prices.min(axis=1)
        return prices

    def _entropic_step(self, spectra: Floats, prices: Floats) -> Floats:
        """Share each bin in proportion to kernel * weight, without forming any plan."""
        weights = _boltzmann(prices, self._smoothing_hz2)
        return weights * ((spectra / (weights @ self._kernel.T)) @ self._kernel)

    def _hard_step(self, spectra: Floats, prices: Floats) -> Floats:
        """Give each bin wholly to the column whose cost and price are lowest together."""
        frames, columns = prices.shape
        cost = self._cost_by_column
        # In most frames, most columns are priced too high to beat noise at any bin.
        contends = prices - prices[:, -1:] < (cost[-1] - cost).max(axis=1)
        lowest = cost[-1] + prices[:, -1:]
        winners = np.full(lowest.shape, columns - 1, np.int16)
        for column in np.flatnonzero(contends.any(axis=0)):
            rows = np.flatnonzero(contends[:, column])
            offer = cost[column] + prices[rows, column, None]
            standing, winner = lowest[rows], winners[rows]
            winners[rows] = winner + (offer < standing) * (np.int16(column) - winner)
            lowest[rows] = np.minimum(standing, offer)
        cells = winners + columns * np.arange(frames)[:, None]
        masses = np.bincount(cells.ravel(), spectra.ravel(), prices.size)
        return masses.reshape(prices.shape).astype(np.float32)


def _boltzmann(cost: Floats, smoothing_hz2: float) -> Floats:
    """Return exp(-cost / smoothing), scaled so that each row's largest entry is 1."""
    excess = cost.astype(float) - cost.min(axis=1, keepdims=True)
    return np.exp(-np.minimum(excess / smoothing_hz2, _LARGEST_EXPONENT))
