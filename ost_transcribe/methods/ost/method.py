"""The paper's four methods: unmix each frame, then read notes from the activations by rule."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import decibels
from ost_transcribe.methods.activations import Activations, Thresholds
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.ost.evidence import HISTORY_FRAMES, LOOKAHEAD_FRAMES, Evidence
from ost_transcribe.methods.ost.recipes import Recipe
from ost_transcribe.methods.ost.unmixing import BINS_HZ, ost_spectra
from ost_transcribe.methods.windows import shifted
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT

_ABOVE_RUMBLE = BINS_HZ > 75


class OstMethod:
    """`cue_weights`, from calibration, correct the log odds of each possible onset."""

    history_frames = HISTORY_FRAMES
    lookahead_frames = LOOKAHEAD_FRAMES

    def __init__(
        self,
        dictionary: Dictionary,
        recipe: Recipe,
        pitches: range,
        cue_weights: Floats | None = None,
    ) -> None:
        self._dictionary, self._recipe, self._cue_weights = dictionary, recipe, cue_weights
        self._rows = range(pitches.start - LOWEST_PITCH, pitches.stop - LOWEST_PITCH)
        self.thresholds: Thresholds = {"onset": recipe.onset, "frame": recipe.frame, "offset": 1.0}

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        spectra = ost_spectra(frames)
        return spectra, decibels(spectra[:, _ABOVE_RUMBLE].max(axis=1))

    def evidence(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Evidence:
        return Evidence(spectra, level_db, a4_hz, self._dictionary, self._recipe, self._rows)

    def activate(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Activations:
        evidence = self.evidence(spectra, level_db, a4_hz)
        gains = evidence.candidates.astype(np.float32)
        if self._cue_weights is not None:
            gains[evidence.candidates] = np.exp(np.clip(evidence.cues() @ self._cue_weights, -8, 8))
        # A peak keeps the frames beside it, from which the tracker times it.
        onset_odds = evidence.onset_odds * shifted(gains, range(-1, 2)).max(axis=0)
        named = {
            "onset": onset_odds / (1 + onset_odds),
            "frame": 1 - 1 / (1 + evidence.frame_odds),
            "offset": np.zeros_like(onset_odds),
            "loudness_db": decibels(evidence.amplitude),
        }
        padding = (0, 0), (self._rows.start, PITCH_COUNT - self._rows.stop)
        return {name: np.pad(values, padding).astype(np.float32) for name, values in named.items()}

    def free_memory(self) -> None:
        pass
