"""The closed-form gradient against autodiff through POT, and batches against POT's solvers."""

import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import click
import numpy as np
import ot
import torch

from benchmarks.spectra import bin_cost
from benchmarks.tables import print_table
from ost_transcribe.arrays import Floats
from ost_transcribe.system.processors import single_threaded_blas
from ost_transcribe.transport import sharp_gradient, sinkhorn

_REG, _ACCURACY = 0.01, 1e-6
_UNROLLED = (10, 50, 100, 300)  # the last is about as many as autodiff needs for _ACCURACY


@click.command(help=__doc__)
def main() -> None:
    torch.set_num_threads(1)
    with single_threaded_blas(), warnings.catch_warnings(action="ignore"):
        header = ["bins", "closed form", *(f"{n} iterations (error)" for n in _UNROLLED)]
        print_table(header, {str(bins): _gradient_row(bins) for bins in (100, 500, 1000, 2000)})
        batches = {
            f"{bins} bins, reg {reg:g}": _batch_row(bins, reg)
            for bins in (100, 500)
            for reg in (0.1, 0.01)
        }
        print_table(["100 problems", "this library", "ot.sinkhorn2", "ot.solve_batch"], batches)


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least milliseconds of CPU time, over a few runs if they are short."""
    times_ms: list[float] = []
    while len(times_ms) < 5 and sum(times_ms) < 1000:
        started_s = time.process_time()
        result = work()
        times_ms.append(1000 * (time.process_time() - started_s))
    return min(times_ms), result


def _autodiff(a: Floats, b: Floats, cost: Floats, iterations: int) -> Floats:
    source = torch.tensor(a, requires_grad=True)
    ot.sinkhorn2(
        source, torch.tensor(b), torch.tensor(cost), _REG, numItermax=iterations, stopThr=0
    ).backward()
    return (source.grad - source.grad.mean()).numpy()


def _gradient_row(bins: int) -> list[str]:
    (a, b), cost = np.random.default_rng(0).dirichlet(np.ones(bins), 2), bin_cost(bins) / bins**2
    exact = sharp_gradient(a, b, cost, _REG, 1e-13)

    def error(gradient: Floats) -> float:
        return float(np.linalg.norm(gradient - exact) / np.linalg.norm(exact))

    closed_ms, gradient = _timed(partial(sharp_gradient, a, b, cost, _REG))
    assert error(gradient) < _ACCURACY
    runs = [_timed(partial(_autodiff, a, b, cost, n)) for n in _UNROLLED]
    return [
        f"{closed_ms:.1f} ms",
        *(f"{ms:.0f} ms ({error(gradient):.0e})" for ms, gradient in runs),
    ]


def _batch_row(bins: int, reg: float) -> list[str]:
    histograms, cost = (
        np.random.default_rng(0).dirichlet(np.ones(bins), 101),
        bin_cost(bins) / bins**2,
    )
    a, many = histograms[0], histograms[1:]
    stacked = np.broadcast_to(cost, (100, bins, bins)), reg, np.broadcast_to(a, many.shape), many
    ways = [
        lambda: sinkhorn(a, many, cost, reg).sharp,
        lambda: ot.sinkhorn2(a, many.T.copy(), cost, reg, stopThr=1e-9, numItermax=100_000),
        lambda: (
            ot.solve_batch(*stacked, tol=1e-9, max_iter=100_000, method="sinkhorn").value_linear
        ),
    ]
    # POT's other way takes minutes at the larger size.
    runs = [_timed(way) for way in ways[: 3 if bins <= 100 else 2]]
    assert all(np.allclose(distances, runs[0][1], atol=1e-7) for _, distances in runs)
    return [*(f"{ms:.0f} ms" for ms, _ in runs), ""][:3]


if __name__ == "__main__":
    main()
