"""The piano roll, over the recording's spectrogram where there is one."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import (
    FRAME_SAMPLES,
    HOP_S,
    HOP_SAMPLES,
    SAMPLE_RATE_HZ,
    decibels,
    split_frames,
)
from ost_transcribe.errors import printable
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.pictures.canvas import BLUE, ORANGE, PURPLE, name_pitches
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.music.pitch import PITCH_COUNT

_ROW_S = 30.0
_MOST_ROWS = 10
_COLUMNS_PER_ROW = 1500
_RANGE_DB = 55
_FRONT_END = FrontEnd(window_samples=(2048,), fft_sizes=(4096,))


class _Layer(NamedTuple):
    label: str
    notes: list[Note]
    colour: str
    filled: bool = True


def draw_notes(piece: Piece) -> Figure:
    return _draw([_Layer("notes", piece.notes, BLUE)], piece)


def draw_comparison(comparison: Comparison) -> Figure:
    hits, missed, extra = comparison.sorted_out()
    # Misses are hollow as well, so that colour is never the only sign.
    layers = [
        _Layer("hit", hits, BLUE),
        _Layer("missed", missed, PURPLE, filled=False),
        _Layer("extra", extra, ORANGE),
    ]
    return _draw(layers, comparison.estimate)


def _draw(layers: list[_Layer], piece: Piece) -> Figure:
    notes = [note for layer in layers for note in layer.notes]
    lowest = round(min((note.pitch for note in notes), default=48)) - 3
    highest = round(max((note.pitch for note in notes), default=72)) + 5
    end_s = max([piece.duration_s, piece.start_s + 0.1, *(note.offset_s for note in notes)])
    rows = min(math.ceil((end_s - piece.start_s) / _ROW_S - 0.1) or 1, _MOST_ROWS)
    row_s = (end_s - piece.start_s) / rows
    stride = max(round(row_s / HOP_S / _COLUMNS_PER_ROW), 1)
    spectrogram_db = _spectrogram_db(
        piece.sound.chunks(SAMPLE_RATE_HZ) if piece.sound else [], stride, piece.tuning_hz
    )

    height = np.clip(0.11 * (highest - lowest), 2.5, 6 if rows == 1 else 4)
    figure = Figure((15, rows * height + 0.8), layout="constrained")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        left_s = piece.start_s + row * row_s
        first, last = (int((row + side) * row_s / (stride * HOP_S)) + side for side in (0, 1))
        if len(part := spectrogram_db[first:last]):
            edges_s = piece.start_s + (np.array([first, first + len(part)]) - 0.5) * stride * HOP_S
            extent = (
                *edges_s,
                _FRONT_END.band_pitches[0] - 1 / 6,
                _FRONT_END.band_pitches[-1] + 1 / 6,
            )
            # Pale greys, so that the notes stand out.
            axes.imshow(
                part.T,
                "Greys",
                origin="lower",
                aspect="auto",
                extent=extent,
                vmin=-_RANGE_DB,
                vmax=0.5 * _RANGE_DB,
            )
        for layer in layers:
            boxes = [
                _box(n) for n in layer.notes if n.offset_s > left_s and n.onset_s < left_s + row_s
            ]
            axes.add_collection(PolyCollection(boxes, **_style(layer)))
        axes.set(xlim=(left_s, left_s + row_s), ylim=(lowest - 0.5, highest + 0.5))
        axes.xaxis.set_major_formatter(FuncFormatter(_clock_time))
        axes.grid(axis="y", alpha=0.25)
        axes.set_axisbelow(True)
        name_pitches(axes.yaxis, lowest, highest)
    figure.axes[0].set_title(
        printable(piece.source.name) if piece.source else "", loc="left", parse_math=False
    )
    handles = [
        Patch(label=f"{layer.label}: {len(layer.notes):,}", **_style(layer)) for layer in layers
    ]
    figure.axes[0].legend(
        handles=handles,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=3,
        frameon=False,
        borderaxespad=0,
    )
    return figure


def _style(layer: _Layer) -> dict[str, Any]:
    if layer.filled:
        return {"facecolor": to_rgba(layer.colour, 0.8), "edgecolor": "#00000080", "linewidth": 0.4}
    return {"facecolor": "none", "edgecolor": layer.colour, "linewidth": 1.3}


def _box(note: Note) -> list[tuple[float, float]]:
    low, high = round(note.pitch) - 0.42, round(note.pitch) + 0.42
    return [(note.onset_s, low), (note.offset_s, low), (note.offset_s, high), (note.onset_s, high)]


def _clock_time(time_s: float, _position: int | None) -> str:
    minutes, seconds = divmod(round(float(time_s), 2), 60)
    return f"{minutes:.0f}:{'0' * (seconds < 10)}{seconds:g}"


def _spectrogram_db(sound: Iterable[Floats], stride: int, a4_hz: float) -> Floats:
    """Return every `stride`th frame's bands, in dB below the loudest."""
    analyse = BandAnalyser(_FRONT_END, _FRONT_END.band_centres_hz(a4_hz, np.zeros(PITCH_COUNT)))
    columns = [np.zeros((0, len(_FRONT_END.band_pitches)), np.float32)]
    held, frames_seen = np.zeros(FRAME_SAMPLES // 2, np.float32), 0
    for chunk in sound:
        held = np.concatenate([held, chunk])
        if len(held) >= FRAME_SAMPLES:
            frames = split_frames(held)
            columns.append(analyse(frames[-frames_seen % stride :: stride])[:, 0])
            held, frames_seen = held[len(frames) * HOP_SAMPLES :], frames_seen + len(frames)
    bands = np.concatenate(columns)
    return decibels(bands / bands.max(initial=1e-5))
