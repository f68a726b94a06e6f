"""Coordinate search for a few positive parameters, whose merit is costly and has no gradient."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

P = TypeVar("P", bound="DataclassInstance")
Ranges = Mapping[str, tuple[float, float]]


def middles(ranges: Ranges) -> dict[str, float]:
    return {name: _rounded(math.sqrt(low * high)) for name, (low, high) in ranges.items()}


def search(start: P, ranges: Ranges, merit: Callable[[P], float], rounds: int = 2) -> P:
    """Return `start` with the named fields moved in turn, while that gains, in ever finer steps.

    The first steps are a quarter of each range, on a logarithmic scale.
    """
    best, measured = start, cast(Callable[[P], float], cache(merit))
    for turn in range(rounds):
        for name, (low, high) in ranges.items():
            factor = (high / low) ** (0.25 / 2**turn)
            for step in (factor, 1 / factor):
                while True:
                    value = _rounded(min(max(getattr(best, name) * step, low), high))
                    tried = replace(best, **{name: value})
                    if measured(tried) <= measured(best):
                        break
                    best = tried
            print(f"{name} {getattr(best, name)}: {measured(best):.4f}", flush=True)
    return best


def save_parameters(parameters: "DataclassInstance", path: Path) -> None:
    path.write_text(json.dumps(asdict(parameters), indent=2) + "\n")


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
