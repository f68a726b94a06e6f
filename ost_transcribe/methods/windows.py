"""Views of (frames, columns) arrays from a little earlier, later, higher or lower."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ost_transcribe.arrays import Floats


def shifted(values: Floats, steps: range) -> Floats:
    """Return `values[frame + step]` for each step along a new first axis. The ends repeat."""
    frames = np.arange(steps[0], len(values) + steps[-1])
    padded = values.take(frames, axis=0, mode="clip")
    strides = (steps.step * padded.strides[0], *padded.strides)
    return as_strided(padded, (len(steps), *values.shape), strides, writeable=False)


def moved_up(values: np.ndarray, columns: int) -> np.ndarray:
    """Return `values` moved up by some columns, or down, with zeros moved in."""
    moved = np.zeros_like(values)
    if columns > 0:
        moved[:, columns:] = values[:, :-columns]
    else:
        moved[:, :columns] = values[:, -columns:]
    return moved
