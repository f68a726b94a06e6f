"""Where the recording's A lies, from how its spectral peaks miss the equal-tempered grid."""

from collections.abc import Iterable

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import (
    FRAME_SAMPLES,
    HOP_S,
    SAMPLE_RATE_HZ,
    centred_frames,
    hz_to_pitch,
    magnitude_spectra,
)
from ost_transcribe.music.pitch import STANDARD_A4_HZ

_FRAME_STEP = 8
_BIN_HZ = SAMPLE_RATE_HZ / FRAME_SAMPLES
_BINS = slice(round(90 / _BIN_HZ), round(2500 / _BIN_HZ))
_PEAK_OVER_MEDIAN = 6.0
_MEMORY_S = 60.0
_ADOPTED_AGREEMENT, _ABANDONED_AGREEMENT = 0.5, 0.35
_LEAST_TONAL_FRAMES = 3


class TuningEstimator:
    """The circular mean of the peaks' distance from the grid, over the last minute or so.

    Where the peaks disagree, as in unaccompanied singing, A stays at 440 Hz.
    """

    def __init__(self) -> None:
        self._frames_heard = 0
        self._tonal_frames = 0
        self._phasor = 0j
        self._weight = 0.0
        self._semitones = 0.0

    def listen(self, frames: Floats) -> None:
        sampled = frames[-self._frames_heard % _FRAME_STEP :: _FRAME_STEP]
        self._frames_heard += len(frames)
        phasors = _frame_phasors(sampled) if len(sampled) else np.zeros(0)
        if phasors.any():
            kept = np.exp(-len(sampled) * _FRAME_STEP * HOP_S / _MEMORY_S)
            self._phasor = kept * self._phasor + phasors.sum()
            self._weight = kept * self._weight + np.abs(phasors).sum()
            self._tonal_frames += int(np.count_nonzero(phasors))

    def settle(self) -> float:
        """Adopt what has been heard so far, if it agrees, and return A4 to the nearest cent."""
        agreement = abs(self._phasor) / (self._weight + 1e-30)
        # A few notes can agree by chance, so they have to agree more closely.
        needed = min(_ADOPTED_AGREEMENT + 3 / (self._tonal_frames + 1), 0.9)
        if agreement < _ABANDONED_AGREEMENT:
            self._semitones = 0.0
        elif agreement > needed and self._tonal_frames >= _LEAST_TONAL_FRAMES:
            semitones = float(np.angle(self._phasor)) / (2 * np.pi)
            # Near a quarter tone, stay on one side: crossing would transpose the rest.
            nearest = semitones + round(self._semitones - semitones)
            self._semitones = nearest if abs(nearest) < 0.65 else semitones
        return STANDARD_A4_HZ * 2 ** (round(self._semitones, 2) / 12)


def estimate_a4_hz(sounds: Iterable[Floats]) -> float:
    """Return the one tuning of several whole recordings."""
    estimator = TuningEstimator()
    for samples in sounds:
        estimator.listen(centred_frames(samples))
    return estimator.settle()


def interpolate_peaks(below: Floats, peak: Floats, above: Floats) -> Floats:
    """Return how many bins each peak's true centre lies above it, by a parabola in dB."""
    below, peak, above = (np.log(part + 1e-12) for part in (below, peak, above))
    return 0.5 * (above - below) / np.maximum(2 * peak - below - above, 1e-6)


def _frame_phasors(frames: Floats) -> np.ndarray:
    """Return for each frame a number whose angle is its tuning and whose size is its say."""
    spectra = magnitude_spectra(frames, window_samples=FRAME_SAMPLES, fft_size=FRAME_SAMPLES)
    spectra = spectra[:, _BINS]
    below, middle, above = spectra[:, :-2], spectra[:, 1:-1], spectra[:, 2:]
    median = np.sort(spectra, axis=1)[:, spectra.shape[1] // 2]
    floor = np.maximum(_PEAK_OVER_MEDIAN * median, 0.05 * spectra.max(axis=1))[:, None]
    frame, index = peaks = np.nonzero((middle > below) & (middle >= above) & (middle > floor))
    bins = _BINS.start + 1 + index + interpolate_peaks(below[peaks], middle[peaks], above[peaks])
    phasors = np.zeros(len(frames), complex)
    np.add.at(phasors, frame, middle[peaks] * np.exp(2j * np.pi * hz_to_pitch(bins * _BIN_HZ)))
    return phasors
