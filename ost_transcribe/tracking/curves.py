"""The few numbers a frame that are kept to the end, for the lines, the drums and the pedal."""

from collections import defaultdict

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import HOP_S
from ost_transcribe.methods.activations import Activations
from ost_transcribe.methods.stream import LEAD_IN_FRAMES
from ost_transcribe.music.instruments import BASS, PITCHED_INSTRUMENTS
from ost_transcribe.music.pitch import PITCH_COUNT

_KEPT = (
    "line_onset",
    "line_frame",
    "drum_onset",
    "drum_loudness_db",
    "pedal",
    "speech",
    "peak_db",
    "tuning_semitones",
)
_NEIGHBOURS = np.arange(-1, 2)
RIVAL_ROWS = 2
"""A pitch further than this from another is a different note, and not a slide or a scoop."""


class Curves:
    """Beside the activations of whole frames, it has these with an axis for the two lines:

    line_row_onset            a note starts in any of the line's rows

    and these with a last axis more, for the likeliest pitch and its best rival:

    line_row, line_deviation  the pitch, as a row and the semitones above it
    line_salience             how sure it is
    line_loudness_db
    """

    def __init__(self) -> None:
        self._blocks: dict[str, list[Floats]] = defaultdict(list)

    def push(self, activations: Activations) -> None:
        curves = {name: activations[name] for name in _KEPT}
        bass = PITCHED_INSTRUMENTS.index(BASS)
        lines = (
            _line(
                activations, *(activations[f"lead_{n}"] for n in ("onset", "frame", "deviation"))
            ),
            _line(
                activations,
                *(activations[f"instrument_{n}"][..., bass] for n in ("onset", "frame")),
            ),
        )
        curves |= {name: np.stack([line[name] for line in lines], axis=1) for name in lines[0]}
        for name, values in curves.items():
            self._blocks[name].append(values.astype(np.float16))

    def __getitem__(self, name: str) -> Floats:
        blocks = self._blocks[name]
        blocks[:] = [np.concatenate(blocks)] if len(blocks) > 1 else blocks
        return blocks[0]

    def __bool__(self) -> bool:
        return bool(self._blocks)


def time_s(frames: Floats | float) -> Floats:
    return (np.asarray(frames) - LEAD_IN_FRAMES) * HOP_S


def frame_at(times_s: Floats | float) -> np.ndarray:
    return np.round(np.asarray(times_s) / HOP_S).astype(int) + LEAD_IN_FRAMES


def _line(
    activations: Activations, onset: Floats, frame: Floats, deviation: Floats | None = None
) -> Activations:
    best = frame.argmax(axis=1)
    far = np.abs(np.arange(PITCH_COUNT, dtype=np.int8) - best.astype(np.int8)[:, None]) > RIVAL_ROWS
    times, rows = np.arange(len(frame))[:, None], np.column_stack([best, (frame * far).argmax(1)])
    around = times[..., None], (rows[..., None] + _NEIGHBOURS).clip(0, PITCH_COUNT - 1)
    salience = frame[around].sum(axis=2)
    sharp = np.zeros(rows.shape)
    if deviation is not None:
        sharp = (frame[around] * (_NEIGHBOURS + deviation[around])).sum(axis=2) / (salience + 1e-9)
    return {
        "line_row_onset": np.minimum(onset.sum(axis=1), 1),
        "line_row": rows,
        "line_deviation": sharp,
        "line_salience": salience,
        "line_loudness_db": activations["loudness_db"][times, rows],
    }
