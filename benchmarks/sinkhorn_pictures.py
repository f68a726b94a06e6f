"""The Sinkhorn poster's experiments, as pictures."""

from pathlib import Path

import click
import numpy as np
import ot
from matplotlib.figure import Figure

from benchmarks.spectra import bin_cost
from benchmarks.tables import print_table
from ost_transcribe.arrays import Floats
from ost_transcribe.formats.layers import BLUE, ORANGE, PURPLE
from ost_transcribe.system.processors import single_threaded_blas
from ost_transcribe.transport import StructuredEstimator, barycenter, sinkhorn

_IMAGE_SIDE = 22
_SPECTRUM_BINS, _SEEN_BINS = 64, 32


@click.command(help=__doc__)
@click.argument("output", type=Path)
def main(output: Path) -> None:
    with single_threaded_blas():
        for name, draw in {
            "barycenters": _barycenters,
            "convergence": _convergence,
            "estimator": _estimator,
        }.items():
            draw().savefig(output / f"sinkhorn-{name}.png", dpi=90)


def _barycenters() -> Figure:
    figure = Figure((11, 2.9), layout="constrained")
    line, example, *panels = figure.subplots(1, 4, width_ratios=(1.7, 1, 1, 1))
    diracs, ellipses = np.eye(21)[[0, 20]], _nested_ellipses(8)
    pixels = np.indices((_IMAGE_SIDE, _IMAGE_SIDE)).reshape(2, -1).T
    line.bar([0, 20], 1, color="#999", label="the two Diracs")
    example.imshow(ellipses[0].reshape(_IMAGE_SIDE, -1), "Greys")
    example.set(title="one of 8 nested ellipses", xticks=[], yticks=[])
    for panel, (name, colour) in zip(
        panels, (("regularised", ORANGE), ("sharp", BLUE)), strict=True
    ):
        sharp = name == "sharp"
        line.bar(
            range(21),
            barycenter(diracs, bin_cost(21), 10, sharp=sharp),
            0.8 - 0.4 * sharp,
            color=colour,
            label=name,
        )
        centre = barycenter(ellipses, ot.dist(pixels), 3, sharp=sharp, max_steps=40)
        panel.imshow(centre.reshape(_IMAGE_SIDE, -1), "Greys")
        panel.set(title=f"{name}, reg = 3", xticks=[], yticks=[])
    line.set(title="barycenters of two Diracs, reg = 10", xticks=[0, 10, 20])
    line.legend(loc=(0.09, 0.6), fontsize=8, frameon=False)
    return figure


def _nested_ellipses(count: int) -> Floats:
    random, angles = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 400)
    images = np.zeros((count, _IMAGE_SIDE, _IMAGE_SIDE))
    for image in images:
        centre = _IMAGE_SIDE / 2 - 0.5 + random.uniform(-1.5, 1.5, (2, 1))
        for radii in (random.uniform(6, 9, (2, 1)), random.uniform(2, 4, (2, 1))):
            rows, columns = np.round(centre + radii * [np.cos(angles), np.sin(angles)]).astype(int)
            image[rows, columns] = 1
    return images.reshape(count, -1) / images.sum(axis=(1, 2))[:, None]


def _convergence() -> Figure:
    random = np.random.default_rng(0)
    (a, b), cost = random.dirichlet(np.ones(10), 2), random.random((10, 10))
    inverses = np.geomspace(1, 1000, 25)
    results = [sinkhorn(a, b, cost, 1 / inverse, 1e-13) for inverse in inverses]
    errors = np.abs(np.array([(r.regularised, r.sharp) for r in results]) - ot.emd2(a, b, cost))
    figure = Figure((5.5, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.loglog(inverses, errors[:, 0], "--", color=ORANGE, label="regularised")
    axes.loglog(inverses, errors[:, 1], color=BLUE, label="sharp")
    axes.set(xlabel="1 / reg", ylabel="error against exact transport")
    axes.legend()
    return figure


def _estimator() -> Figure:
    """Complete the upper half of a harmonic spectrum from its lower half."""
    random, cost = np.random.default_rng(0), bin_cost(_SPECTRUM_BINS - _SEEN_BINS)
    (tests_seen, tests_hidden), sizes = _spectra(random, 24), (5, 10, 20, 40)
    errors: dict[str, list[float]] = {}
    for size in sizes:
        seen, hidden = _spectra(random, size)
        predictors = [
            StructuredEstimator(seen, hidden, cost, 2, bandwidth=0.2, ridge=1e-3, sharp=sharp)
            for sharp in (True, False)
        ]
        trials: dict[str, list[float]] = {}
        for x, truth in zip(tests_seen, tests_hidden, strict=True):
            weights = predictors[0].weights(x)
            guesses = {
                "sharp Sinkhorn": predictors[0].predict(x, max_steps=25),
                "regularised Sinkhorn": predictors[1].predict(x, max_steps=25),
                "Hellinger": np.maximum(weights @ np.sqrt(hidden), 0) ** 2,
                # Kernel dependency estimation: the training output nearest to the prediction.
                "KDE": hidden[np.argmax(np.exp(-ot.dist(hidden) / 0.05) @ weights)],
            }
            for name, guess in guesses.items():
                trials.setdefault(name, []).append(ot.emd2(guess / guess.sum(), truth, cost) ** 0.5)
        for name, distances in trials.items():
            errors.setdefault(name, []).append(float(np.mean(distances)))
    print_table(["loss", *map(str, sizes)], errors)
    figure = Figure((5.5, 3.2), layout="constrained")
    axes = figure.subplots()
    for (name, curve), colour, marker in zip(
        errors.items(), (BLUE, ORANGE, PURPLE, "#555"), "osD^", strict=True
    ):
        axes.plot(sizes, curve, color=colour, marker=marker, label=name)
    axes.set(
        xlabel="training spectra", ylabel="Wasserstein error (bins)", xticks=sizes, ylim=(0, None)
    )
    axes.legend()
    return figure


def _spectra(random: np.random.Generator, count: int) -> tuple[Floats, Floats]:
    numbers = np.arange(1, 9)
    peaks = random.uniform(9, 15, (count, 1)) * numbers
    heights = numbers ** -random.uniform(0.5, 1.5, (count, 1))
    shapes = np.exp(-0.5 * ((np.arange(_SPECTRUM_BINS) - peaks[..., None]) / 0.8) ** 2)
    spectra = (heights[..., None] * shapes).sum(axis=1) + 1e-6
    seen, hidden = (
        half / half.sum(axis=1, keepdims=True) for half in np.hsplit(spectra, [_SEEN_BINS])
    )
    return seen, hidden


if __name__ == "__main__":
    main()
