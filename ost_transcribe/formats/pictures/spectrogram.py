"""The recording's spectrogram, in pale greys so that the notes over it stand out."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import (
    FRAME_SAMPLES,
    HOP_S,
    HOP_SAMPLES,
    SAMPLE_RATE_HZ,
    decibels,
    split_frames,
)
from ost_transcribe.errors import InputError
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd
from ost_transcribe.music.piece import Piece
from ost_transcribe.music.pitch import PITCH_COUNT

_COLUMNS_PER_ROW = 1500
_RANGE_DB = 55
_FRONT_END = FrontEnd(window_samples=(2048,), fft_sizes=(4096,))


def draw_spectrogram(piece: Piece, rows: list[Axes], row_s: float) -> None:
    """Fill each row with its `row_s` seconds, if there is a recording that can be decoded."""
    stride = max(round(row_s / HOP_S / _COLUMNS_PER_ROW), 1)
    column_s = stride * HOP_S
    bands_db: Floats = np.zeros(0)
    if piece.sound:
        with suppress(InputError):
            bands_db = _bands_db(piece.sound.chunks(SAMPLE_RATE_HZ), stride, piece.tuning_hz)
    pitches = (_FRONT_END.band_pitches[0] - 1 / 6, _FRONT_END.band_pitches[-1] + 1 / 6)
    for row, axes in enumerate(rows):
        first, last = (int((row + side) * row_s / column_s) + side for side in (0, 1))
        if len(columns := bands_db[first:last]):
            edges_s = piece.start_s + (np.array([first, first + len(columns)]) - 0.5) * column_s
            axes.imshow(
                columns.T,
                "Greys",
                origin="lower",
                aspect="auto",
                extent=(*edges_s, *pitches),
                vmin=-_RANGE_DB,
                vmax=0.5 * _RANGE_DB,
            )


def _bands_db(sound: Iterable[Floats], stride: int, a4_hz: float) -> Floats:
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
