"""A folder's hits, misses and extras, as a bar for each file."""

import numpy as np
from matplotlib.figure import Figure

from ost_transcribe.errors import printable
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.layers import BLUE, GREEN, ORANGE, PURPLE

_MOST_BARS = 100
_KINDS = (
    ("hit", BLUE, ""),
    ("missed", PURPLE, "///"),
    ("extra", ORANGE, ""),
    ("octave, early or late", GREEN, ".."),
)


def draw_tally(comparisons: dict[str, Comparison]) -> Figure:
    """Draw the worst files first."""
    counts = np.array(list(map(_counts, comparisons.values())))
    shares = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    order = np.argsort(shares[:, 0], kind="stable")[:_MOST_BARS]
    figure = Figure((10, 1.2 + 0.24 * len(order)), layout="constrained")
    axes = figure.subplots()
    lefts = shares.cumsum(axis=1) - shares
    for kind, (label, colour, hatch) in enumerate(_KINDS):
        axes.barh(
            range(len(order)),
            shares[order, kind],
            left=lefts[order, kind],
            color=colour,
            hatch=hatch,
            label=label,
        )
    names = list(comparisons)
    axes.set_yticks(
        range(len(order)), [printable(names[row])[-60:] for row in order], parse_math=False
    )
    axes.set(xlim=(0, 100), ylim=(len(order) - 0.4, -0.6), xlabel="% of notes")
    axes.set_title(
        f"The worst {len(order)} of {len(names)} files" * (len(names) > len(order)), loc="left"
    )
    figure.legend(loc="outside upper right", ncols=len(_KINDS), frameon=False)
    return figure


def _counts(comparison: Comparison) -> list[int]:
    hits, missed, extra = (len(layer.notes) for layer in comparison.layers()[:3])
    return [hits, missed, extra, sum(map(len, comparison.near_misses.values()))]
