"""What the Sinkhorn functions demand of their arguments."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError

_MASS_TOLERANCE = 1e-5  # histograms normalised in float32 pass


def finite_array(name: str, values: ArrayLike, *, axes: tuple[int, ...]) -> Floats:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an array of numbers") from None
    if array.ndim not in axes or not array.size:
        wanted = " or ".join(map(str, axes))
        raise InputError(
            f"{name} must have {wanted} axes and not be empty, not the shape {array.shape}"
        )
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinite values")
    return array


def histogram_array(name: str, values: ArrayLike, *, axes: tuple[int, ...] = (1, 2)) -> Floats:
    histograms = finite_array(name, values, axes=axes)
    if (histograms < 0).any():
        raise InputError(f"{name} has negative mass")
    if not histograms.sum(axis=-1).all():
        raise InputError(f"{name} has a histogram with no mass")
    return histograms


def cost_matrix(cost: ArrayLike, shape: tuple[int, int], reg: float) -> Floats:
    matrix = finite_array("cost", cost, axes=(2,))
    if matrix.shape != shape:
        raise InputError(
            f"cost must have the shape {shape} to fit the histograms, not {matrix.shape}"
        )
    check_positive("reg", reg)
    return matrix


def check_positive(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{name} must be a positive number, not {value}")


def check_equal_mass(first: Floats, second: Floats) -> None:
    if (np.abs(first - second) > _MASS_TOLERANCE * first).any():
        raise InputError("the histograms must have the same total mass; divide each by its sum")
