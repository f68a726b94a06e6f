"""The network's view of sound and of a dictionary: bands a third of a semitone apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import (
    FRAME_SAMPLES,
    SAMPLE_RATE_HZ,
    bin_frequencies_hz,
    decibels,
    magnitude_spectra,
    pitch_to_hz,
)
from ost_transcribe.methods.dictionary import PARTIAL_NUMBERS, PITCHES, Dictionary
from ost_transcribe.music.pitch import LOWEST_PITCH

PARTIAL_GROUPS = np.array(
    [
        PARTIAL_NUMBERS == 1,
        PARTIAL_NUMBERS == 2,
        (PARTIAL_NUMBERS > 2) & (PARTIAL_NUMBERS % 2 == 1),
        (PARTIAL_NUMBERS > 2) & (PARTIAL_NUMBERS % 2 == 0),
    ],
    dtype=np.float32,
)
"""The transport step reports each group's mass apart: odd partials tell a note from its octave."""

_BANDS_PER_PRODUCT = 24
_LOWEST_LEVEL_PITCH = 40  # rumble below E2 must not set the level


@dataclass(frozen=True)
class FrontEnd:
    """The analysis that a network was trained on. It travels in the model file."""

    window_samples: tuple[int, ...] = (2048, 640)
    fft_sizes: tuple[int, ...] = (4096, 1024)
    semitones: int = 98
    bands_per_semitone: int = 3

    @property
    def band_pitches(self) -> Floats:
        """The fractional MIDI number at the middle of each band."""
        steps = np.arange(self.semitones * self.bands_per_semitone) - self.bands_per_semitone // 2
        return LOWEST_PITCH + steps / self.bands_per_semitone

    def band_centres_hz(self, a4_hz: float, tuning_cents: Floats) -> Floats:
        """Return the bands' frequencies, moved with the instrument's tuning."""
        shift_cents = np.interp(self.band_pitches, PITCHES, tuning_cents)
        return pitch_to_hz(self.band_pitches + shift_cents / 100, a4_hz)

    def spacing_hz(self, centres_hz: Floats) -> Floats:
        return centres_hz * (2 ** (1 / (12 * self.bands_per_semitone)) - 1)

    def peaks_db(self, bands: Floats) -> Floats:
        """Return each frame's strongest partial."""
        return decibels(bands[:, 0, self._lowest_level_band :].max(axis=1))

    @cached_property
    def _lowest_level_band(self) -> int:
        return int(np.searchsorted(self.band_pitches, _LOWEST_LEVEL_PITCH))


class BandAnalyser:
    """Turns frames into (frames, windows, bands) magnitudes, for one tuning."""

    def __init__(self, front_end: FrontEnd, centres_hz: Floats) -> None:
        self._front_end = front_end
        self._band_count = len(centres_hz)
        spacing_hz = front_end.spacing_hz(centres_hz)
        self._filters = [
            _triangular_filters(centres_hz, spacing_hz, size) for size in front_end.fft_sizes
        ]

    def __call__(self, frames: Floats) -> Floats:
        bands = np.empty((len(frames), len(self._filters), self._band_count), np.float32)
        windows = zip(self._front_end.window_samples, self._front_end.fft_sizes, strict=True)
        for index, (window_samples, fft_size) in enumerate(windows):
            power = magnitude_spectra(frames, window_samples=window_samples, fft_size=fft_size)
            power *= power
            for band_range, bin_range, weights in self._filters[index]:
                np.matmul(power[:, bin_range], weights, out=bands[:, index, band_range])
        return np.sqrt(bands, out=bands)


def transport_kernel(front_end: FrontEnd, dictionary: Dictionary) -> Floats:
    """Return exp(-cost) from each band to each pitch, with shape (groups, pitches, bands).

    The cost is the dictionary's: squared distance to a partial, less the log of its weight.
    """
    weights = PARTIAL_GROUPS * dictionary.partial_weights.astype(np.float32)[:, None]
    return np.ascontiguousarray((weights @ partial_nearness(front_end, dictionary)).swapaxes(0, 1))


def partial_nearness(front_end: FrontEnd, dictionary: Dictionary) -> Floats:
    """Return exp(-squared distance), with shape (pitches, partials, bands)."""
    centres_hz = front_end.band_centres_hz(440.0, dictionary.tuning_cents).astype(np.float32)
    width_hz = np.maximum(front_end.spacing_hz(centres_hz), SAMPLE_RATE_HZ / FRAME_SAMPLES)
    distance = (dictionary.partials_hz().astype(np.float32)[..., None] - centres_hz) / width_hz
    # The cap keeps denormal numbers, which are very slow, out of the network.
    return np.exp(-np.minimum(distance * distance, 20))


def _triangular_filters(
    centres_hz: Floats, spacing_hz: Floats, fft_size: int
) -> list[tuple[slice, slice, Floats]]:
    """Return the filter bank as small dense blocks, since nearly all of it is zero."""
    bins_hz = bin_frequencies_hz(fft_size)
    width_hz = np.maximum(spacing_hz, bins_hz[1])
    blocks = []
    for first in range(0, len(centres_hz), _BANDS_PER_PRODUCT):
        bands = slice(first, first + _BANDS_PER_PRODUCT)
        centre_hz, reach_hz = centres_hz[bands], width_hz[bands]
        edges_hz = [centre_hz[0] - reach_hz[0], centre_hz[-1] + reach_hz[-1]]
        bins = slice(*np.searchsorted(bins_hz, edges_hz))
        weights = np.maximum(1 - np.abs(bins_hz[bins, None] - centre_hz) / reach_hz, 0)
        blocks.append((bands, bins, weights.astype(np.float32)))
    return blocks
