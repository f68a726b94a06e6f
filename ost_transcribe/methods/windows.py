"""Views of (frames, columns) arrays from a little earlier, later, higher or lower."""

import numpy as np

from ost_transcribe.arrays import Floats


def shifted(values: Floats, steps: range) -> Floats:
    """Return `values[frame + step]` for each step along a new first axis. The ends repeat."""
    frames = np.arange(steps[0], len(values) + steps[-1])
    padded = values.take(frames, axis=0, mode="clip")
    strides = (steps.step * padded.strides[0], *padded.strides)
    padded.flags.writeable = False
    # Live input calls this hundreds of times a second, and `as_strided` is several times slower.
    return np.ndarray((len(steps), *values.shape), padded.dtype, padded.data, 0, strides)


def moved_up(values: np.ndarray, columns: int) -> np.ndarray:
    """Return `values` moved up by some columns, or down, with zeros moved in."""
    moved = np.zeros(values.shape, values.dtype)
    if columns > 0:
        moved[:, columns:] = values[:, :-columns]
    else:
        moved[:, :columns] = values[:, -columns:]
    return moved
