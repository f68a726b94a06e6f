"""The piano roll, with its chords above and its drums beneath, in rows of about half a minute."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from ost_transcribe.errors import printable
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.layers import Layer, drum_name, drum_rows, part_layers
from ost_transcribe.formats.pictures.canvas import name_pitches
from ost_transcribe.formats.pictures.spectrogram import draw_spectrogram
from ost_transcribe.music.piece import Piece

_ROW_S = 30.0
_MOST_ROWS = 10
_MOST_BARS_IN_A_ROW = 64
_DRUM_ROW_INCHES = 0.16
_DRUM_HIT_S = 0.05
_LETTERS_IN_A_ROW = 160

_Box = tuple[float, float, float, float]
"""Left, right, bottom and top."""


def draw_notes(piece: Piece) -> Figure:
    return _draw(part_layers(piece), piece)


def draw_comparison(comparison: Comparison) -> Figure:
    return _draw(comparison.layers(), comparison.estimate)


def _draw(layers: list[Layer], piece: Piece) -> Figure:
    pitches = [round(n.pitch) for layer in layers if layer.instrument.pitched for n in layer.notes]
    lowest, highest = min(pitches, default=48) - 3, max(pitches, default=72) + 5
    ends_s = (note.offset_s for layer in layers for note in layer.notes)
    length_s = max(piece.duration_s, piece.start_s + 0.1, *ends_s) - piece.start_s
    count = min(math.ceil(length_s / _ROW_S - 0.1) or 1, _MOST_ROWS)
    row_s, drums = length_s / count, drum_rows(layers)

    heights = [float(np.clip(0.11 * (highest - lowest), 2.5, 6 if count == 1 else 4))]
    heights += [_DRUM_ROW_INCHES * len(drums)] * bool(drums)
    figure = Figure((15, count * (sum(heights) + 0.2) + 0.8), layout="constrained")
    lanes = figure.subplots(count * len(heights), squeeze=False, height_ratios=heights * count)
    rows = lanes.reshape(count, -1)
    draw_spectrogram(piece, list(rows[:, 0]), row_s)
    for row, (roll, *drum_lane) in enumerate(rows):
        for axes in (roll, *drum_lane):
            axes.set_xlim(piece.start_s + row * row_s, piece.start_s + (row + 1) * row_s)
            axes.xaxis.set_major_formatter(FuncFormatter(_clock_time))
            _draw_bar_lines(axes, piece)
        _draw_pitches(roll, layers, lowest, highest)
        _draw_chords(roll, piece)
        for axes in drum_lane:
            _draw_drums(axes, layers, drums)
            roll.set_xticks([])
    title = printable(piece.source.name) if piece.source else ""
    figure.suptitle(title, x=0.01, ha="left", parse_math=False)
    handles = [
        Patch(label=f"{layer.name}: {len(layer.notes):,}", **_style(layer))
        for layer in layers
        if layer.in_legend
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=8, frameon=False)
    return figure


def _draw_pitches(axes: Axes, layers: list[Layer], lowest: int, highest: int) -> None:
    # The first part is the tune, and lies on top. So does whatever is hollow.
    from_the_top = sorted(layers, key=lambda layer: not layer.hollow)
    for layer in reversed(from_the_top):
        below = 0.25 if layer.hollow else 0.42  # which leaves a strip of what it hides
        rows = ((note, round(note.pitch)) for note in layer.notes if layer.instrument.pitched)
        _add(axes, layer, [(n.onset_s, n.offset_s, y - below, y + 0.42) for n, y in rows])
    axes.set(ylim=(lowest - 0.5, highest + 0.5), axisbelow=True)
    axes.grid(axis="y", alpha=0.25)
    name_pitches(axes.yaxis, lowest, highest)


def _draw_drums(axes: Axes, layers: list[Layer], drums: list[str]) -> None:
    for layer in layers:
        if not layer.instrument.pitched:
            hits = ((note.onset_s, drums.index(drum_name(note))) for note in layer.notes)
            _add(axes, layer, [(at_s, at_s + _DRUM_HIT_S, y - 0.4, y + 0.4) for at_s, y in hits])
    axes.set_yticks(range(len(drums)), drums, fontsize=8)
    axes.set_ylim(-0.6, len(drums) - 0.4)


def _draw_bar_lines(axes: Axes, piece: Piece) -> None:
    if piece.grid:
        left_s, right_s = axes.get_xlim()
        bars_s = np.take(piece.grid.beats_s, piece.grid.downbeats)
        bars_s = bars_s[(bars_s >= left_s) & (bars_s <= right_s)]
        if len(bars_s) <= _MOST_BARS_IN_A_ROW:
            whole_height = axes.get_xaxis_transform()
            axes.vlines(bars_s, 0, 1, "#0006", transform=whole_height, linewidth=0.6, zorder=0.8)


def _draw_chords(axes: Axes, piece: Piece) -> None:
    """Name each chord that has room before the next."""
    left_s, right_s = axes.get_xlim()
    letter_s = (right_s - left_s) / _LETTERS_IN_A_ROW
    for chord in piece.chords:
        from_s = max(chord.onset_s, left_s)
        if min(chord.offset_s, right_s) - from_s > letter_s * len(chord.symbol):
            axes.text(from_s, 1.01, chord.symbol, transform=axes.get_xaxis_transform(), va="bottom")


def _add(axes: Axes, layer: Layer, boxes: list[_Box]) -> None:
    left_s, right_s = axes.get_xlim()
    corners = [
        [(left, bottom), (right, bottom), (right, top), (left, top)]
        for left, right, bottom, top in boxes
        if right > left_s and left < right_s
    ]
    axes.add_collection(PolyCollection(corners, **_style(layer)), autolim=False)


def _style(layer: Layer) -> dict[str, Any]:
    if layer.hollow:
        return {"facecolor": "white", "edgecolor": layer.colour, "linewidth": 1.1}
    return {"facecolor": to_rgba(layer.colour, 0.9), "edgecolor": "#00000080", "linewidth": 0.4}


def _clock_time(time_s: float, _position: int | None) -> str:
    minutes, seconds = divmod(round(float(time_s), 2), 60)
    return f"{minutes:.0f}:{'0' * (seconds < 10)}{seconds:g}"
