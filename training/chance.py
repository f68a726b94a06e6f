"""Random draws that the renderer needs everywhere."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Protocol, TypeVar

import numpy as np

from ost_transcribe.arrays import Floats


class Weighted(Protocol):
    @property
    def weight(self) -> float: ...


T = TypeVar("T")
W = TypeVar("W", bound=Weighted)


class Chance(np.random.Generator):
    """A seeded generator with the vocabulary of a renderer."""

    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def between(self, low: float, high: float) -> float:
        """Return a positive number whose logarithm is uniform."""
        return float(np.exp(self.uniform(np.log(low), np.log(high))))

    def whole(self, low: int, high: int) -> int:
        """Return a whole number from `low` to `high`, both included."""
        return int(self.integers(low, high + 1))

    def gain(self, low_db: float, high_db: float) -> float:
        return float(10 ** (self.uniform(low_db, high_db) / 20))

    def one_of(self, options: Sequence[T]) -> T:
        return options[int(self.integers(len(options)))]

    def weighted(self, weights: Mapping[T, float]) -> T:
        reached = list(accumulate(weights.values()))
        return list(weights)[bisect_right(reached, self.random() * reached[-1])]

    def by_weight(self, options: Sequence[W]) -> W:
        return options[self.weighted({index: each.weight for index, each in enumerate(options)})]

    def wander(self, length: int, period: float) -> Floats:
        """Return a smooth curve of about unit spread that changes every `period` steps."""
        knots = self.standard_normal(int(length / period) + 3)
        position = np.arange(length) / period + self.random()
        index = position.astype(int)
        blend = 0.5 - 0.5 * np.cos(np.pi * (position - index))
        return knots[index] * (1 - blend) + knots[index + 1] * blend

    def noise(self, length: int) -> Floats:
        return self.standard_normal(length, dtype=np.float32)
