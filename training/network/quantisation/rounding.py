"""Rounding a layer's weights to 8 bits so that its outputs change least."""

import numpy as np

from ost_transcribe.arrays import Floats

# Without VNNI, x86 adds two products of a byte and a weight in 16 bits, and saturates. It cannot if
# no two weights add up to more than this, so that every processor gives the same sums.
_LARGEST_PAIR = 128
_DAMPING = 1e-4


def round_weights(weights: Floats, bias: Floats, moments: Floats) -> tuple[Floats, Floats, Floats]:
    """Return whole weights (outputs, inputs), a scale for each output, and the bias that fits.

    `moments` is the sum of x xᵀ over example inputs x, each with a 1 appended. The strongest input
    is rounded first, and by least squares the later weights and the bias make up for each error.
    """
    scales, limits = _scales_and_limits(np.abs(weights) + 1e-12)
    inputs = np.argsort(-moments.diagonal()[:-1])
    order = np.append(inputs, len(inputs))
    damped = moments + _DAMPING * np.diag(moments.diagonal() + moments[-1, -1])
    remedies = np.linalg.cholesky(np.linalg.inv(damped[np.ix_(order, order)])).T
    rounded = (np.column_stack([weights, bias]).astype(float) / scales[:, None]).T[order]
    for done, limit in enumerate(limits.T[inputs]):
        error = rounded[done] - np.clip(np.round(rounded[done]), -limit, limit)
        rounded[done:] -= np.outer(remedies[done, done:] / remedies[done, done], error)
    return np.round(rounded[np.argsort(inputs)].T), scales, rounded[-1] * scales


def _scales_and_limits(sizes: Floats) -> tuple[Floats, Floats]:
    """An output's largest weight gets its share of the largest pair, and all others the rest."""
    second, largest = np.sort(sizes, axis=1)[:, -2:].T
    scales = np.maximum((largest + second) / _LARGEST_PAIR, largest / np.iinfo(np.int8).max)
    share = np.round(largest / scales)[:, None]
    is_largest = np.arange(sizes.shape[1]) == sizes.argmax(axis=1)[:, None]
    return scales, np.where(is_largest, share, _LARGEST_PAIR - share)
