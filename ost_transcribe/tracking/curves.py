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


class Curves:
    """Beside the activations of whole frames, it has these with a last axis for the two lines:

    line_row, line_deviation  the likeliest pitch, as a row and the semitones above it
    line_salience             how sure that pitch is
    line_loudness_db
    """

    def __init__(self) -> None:
        self._blocks: dict[str, list[Floats]] = defaultdict(list)

    def push(self, activations: Activations) -> None:
        curves = {name: activations[name] for name in _KEPT}
        bass = activations["instrument_frame"][..., PITCHED_INSTRUMENTS.index(BASS)]
        voice = _strongest(activations["lead_frame"], activations["lead_deviation"], activations)
        for name, values in _strongest(bass, None, activations).items():
            curves[name] = np.column_stack([voice[name], values])
        # The rows hear a change of pitch better, and the stream a new syllable.
        by_rows = np.minimum(activations["lead_onset"].sum(axis=1), 1)
        voice_onset, bass_onset = curves["line_onset"].T
        curves["line_onset"] = np.column_stack([(voice_onset + by_rows) / 2, bass_onset])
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


def _strongest(frame: Floats, deviation: Floats | None, activations: Activations) -> Activations:
    times, row = np.arange(len(frame)), frame.argmax(axis=1)
    around = times[:, None], (row[:, None] + _NEIGHBOURS).clip(0, PITCH_COUNT - 1)
    salience = frame[around].sum(axis=1)
    sharp = np.zeros(len(frame))
    if deviation is not None:
        sharp = (frame[around] * (_NEIGHBOURS + deviation[around])).sum(axis=1) / (salience + 1e-9)
    return {
        "line_row": row,
        "line_deviation": sharp,
        "line_salience": salience,
        "line_loudness_db": activations["loudness_db"][times, row],
    }
