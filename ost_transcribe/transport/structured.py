"""Regression whose outputs are histograms, with a Sinkhorn distance as its loss."""

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.transport.barycenters import barycenter
from ost_transcribe.transport.checks import (
    check_positive,
    cost_matrix,
    finite_array,
    histogram_array,
)


class StructuredEstimator:
    """Predicts the barycenter of the training histograms, weighted by kernel ridge regression.

    For `count` examples, the weights at x are (K + ridge * count * I)⁻¹ k(x), with the kernel
    exp(-|x - x'|² / (2 * bandwidth²)). `inputs` is (count,) or (count, features), `histograms`
    is (count, bins), and the other arguments are `barycenter`'s.
    """

    def __init__(
        self,
        inputs: ArrayLike,
        histograms: ArrayLike,
        cost: ArrayLike,
        reg: float,
        *,
        bandwidth: float = 1.0,
        ridge: float = 1e-3,
        sharp: bool = True,
    ) -> None:
        self._histograms = histogram_array("histograms", histograms, axes=(2,))
        count, bins = self._histograms.shape
        self._cost = cost_matrix(cost, (bins, bins), reg)
        self._inputs = finite_array("inputs", inputs, axes=(1, 2))
        if len(self._inputs) != count:
            raise InputError(f"there are {len(self._inputs)} inputs for {count} histograms")
        check_positive("bandwidth", bandwidth)
        check_positive("ridge", ridge)
        self._reg, self._bandwidth, self._sharp = reg, bandwidth, sharp
        gram = np.exp([self._log_kernel(x) for x in self._inputs])
        self._inverse = np.linalg.inv(gram + ridge * count * np.eye(count))

    def weights(self, x: ArrayLike) -> Floats:
        """Return each training example's weight at one input. Some may be negative."""
        return self._inverse @ np.exp(self._log_kernel(x))

    def predict(self, x: ArrayLike, *, max_steps: int = 300) -> Floats:
        """Return the histogram predicted at one input."""
        # Only the weights' ratios matter, and far from the data they would all underflow.
        log_kernel = self._log_kernel(x)
        weights = self._inverse @ np.exp(log_kernel - log_kernel.max())
        return barycenter(
            self._histograms, self._cost, self._reg, weights, self._sharp, max_steps=max_steps
        )

    def _log_kernel(self, x: ArrayLike) -> Floats:
        point = finite_array("x", x, axes=(0, 1)).ravel()
        inputs = self._inputs.reshape(len(self._inputs), -1)
        if len(point) != inputs.shape[1]:
            raise InputError(f"x must have the shape of one input, {self._inputs.shape[1:]}")
        return -0.5 * (((inputs - point) / self._bandwidth) ** 2).sum(axis=1)
