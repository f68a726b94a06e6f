"""The learned method: a network prices the transport step and reads its result."""

from functools import lru_cache

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import FRAME_SAMPLES, decibels
from ost_transcribe.methods.activations import Activations
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd, transport_kernel
from ost_transcribe.methods.learned.model import Model
from ost_transcribe.methods.windows import shifted
from ost_transcribe.music.pitch import PITCH_COUNT, STANDARD_A4_HZ

_SUM_OVER_MEAN_DB = 6.0
_FEWEST_FRAMES = 4


class LearnedMethod:
    def __init__(self, model: Model, dictionary: Dictionary, head_name: str) -> None:
        self._model, self._dictionary, self._head_name = model, dictionary, head_name
        self._front_end = model.settings.front_end
        self._kernel = _kernel(self._front_end, dictionary)
        self._partial_means = (self._kernel.sum(axis=0) / self._kernel.sum(axis=(0, 2))[:, None]).T
        head = model.settings.heads[head_name]
        self.thresholds = head.thresholds
        self.history_frames, self.lookahead_frames = head.history_frames, head.lookahead_frames

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        bands = _analyser(self._front_end, self._dictionary, a4_hz)(frames)
        return bands, self._front_end.peaks_db(bands)

    def activate(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Activations:
        rows, by_row, activations = self._model.run(
            self._head_name, spectra, level_db, self._kernel
        )
        # The network leans towards the loudness of a note's neighbours, and a plain measurement
        # is fooled by shared partials. Their mean follows a pianist better than either.
        partials = shifted(spectra[:, 0], range(2, 3))[0] @ self._partial_means[:, rows]
        by_row["loudness_db"] = (by_row["loudness_db"] + decibels(partials) + _SUM_OVER_MEAN_DB) / 2
        for name, values in by_row.items():
            activations[name] = np.zeros((len(spectra), PITCH_COUNT, *values.shape[2:]), np.float32)
            activations[name][:, rows] = values
        return activations

    def free_memory(self) -> None:
        """onnxruntime does that only after a run, so this is one on a moment of silence."""
        bands, peaks_db = self.analyse(np.zeros((_FEWEST_FRAMES, FRAME_SAMPLES)), STANDARD_A4_HZ)
        self._model.run(self._head_name, bands, peaks_db, self._kernel, frees=True)


_kernel = lru_cache(maxsize=4)(transport_kernel)


@lru_cache(maxsize=64)
def _analyser(front_end: FrontEnd, dictionary: Dictionary, a4_hz: float) -> BandAnalyser:
    return BandAnalyser(front_end, front_end.band_centres_hz(a4_hz, dictionary.tuning_cents))
