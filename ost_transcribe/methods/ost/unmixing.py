"""Spectra to activations by the OST variants, for one dictionary and tuning."""

from functools import lru_cache

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import FRAME_SAMPLES, bin_frequencies_hz, magnitude_spectra
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.methods.ost.recipes import Recipe
from ost_transcribe.transport.cost import dictionary_cost, paper_cost, with_noise_column
from ost_transcribe.transport.unmix import Unmixer

_BINS = slice(3, 640)  # 23 Hz to 5 kHz
BINS_HZ = bin_frequencies_hz(FRAME_SAMPLES)[_BINS]


def ost_spectra(frames: Floats) -> Floats:
    return magnitude_spectra(frames, window_samples=FRAME_SAMPLES, fft_size=FRAME_SAMPLES)[:, _BINS]


@lru_cache(maxsize=16)
def unmixer_for(dictionary: Dictionary, recipe: Recipe, a4_hz: float, rows: range) -> Unmixer:
    """Return the unmixer from `ost_spectra` to these rows of the dictionary, and noise."""
    penalty = recipe.harmonic_penalty
    if dictionary.paper_cost:
        cost = paper_cost(BINS_HZ, dictionary.fundamentals_hz(a4_hz)[rows], penalty_hz2=penalty)
    else:
        partials_hz, weights = dictionary.partials_hz(a4_hz), dictionary.partial_weights
        cost = dictionary_cost(BINS_HZ, partials_hz[rows], weights[rows], penalty_hz2=penalty)
    return Unmixer(
        with_noise_column(cost, recipe.noise_cost),
        smoothing_hz2=recipe.smoothing,
        group_penalty_hz2=recipe.group_penalty,
        iterations=int(recipe.iterations),
    )
