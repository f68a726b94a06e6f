"""How far a mean over files can be trusted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

_RESAMPLES = 10_000
_DRAWS_AT_ONCE = 1_000_000
_PERCENTILES = (2.5, 97.5)


@dataclass(frozen=True)
class Spread:
    """One file has no spread, so its deviation and interval are None."""

    files: int
    mean: float
    standard_deviation: float | None
    interval: tuple[float, float] | None
    """The 95% percentile bootstrap interval of the mean. The same values always give the same."""

    @classmethod
    def of(cls, values: Sequence[float]) -> "Spread":
        if len(values) == 1:
            return cls(1, values[0], None, None)
        random, batch = np.random.default_rng(0), max(_DRAWS_AT_ONCE // len(values), 1)
        sizes = (min(batch, _RESAMPLES - done) for done in range(0, _RESAMPLES, batch))
        means = [random.choice(values, (size, len(values))).mean(axis=1) for size in sizes]
        low, high = np.percentile(np.concatenate(means), _PERCENTILES).tolist()
        return cls(len(values), float(np.mean(values)), float(np.std(values, ddof=1)), (low, high))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"interval": self.interval and list(self.interval)}
