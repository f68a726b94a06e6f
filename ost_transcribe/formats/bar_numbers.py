"""Bar numbers for the page and for tablature, which count as a score does."""

from bisect import bisect

import numpy as np

from ost_transcribe.music.piece import Piece

EARLY_BEATS = 0.125
"""A note that is played this much before a bar line belongs after it."""


def bar_numbers(piece: Piece) -> range:
    """Return the number of each bar of the grid. The music starts in 1, or with a pickup in 0."""
    if (grid := piece.grid) is None:
        return range(0)
    first_s = min((part.notes[0].onset_s for part in piece.parts if part.notes), default=0)
    beat = int(np.interp(first_s, grid.beats_s, range(len(grid.beats_s))) + EARLY_BEATS)
    bar = bisect(grid.downbeats[1:-1], beat)
    is_pickup = 2 * (grid.downbeats[bar + 1] - beat) <= grid.metre.beats
    return range(1 - is_pickup - bar, len(grid.downbeats) - is_pickup - bar)
