"""The paper's four methods: unmix each frame, then read notes from the activations by rule."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats
from ost_transcribe.decode.scores import FRAME, LOUDNESS, ONSET, Thresholds
from ost_transcribe.dictionary import Dictionary
from ost_transcribe.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.spectrum import FRAME_SAMPLES, bin_frequencies_hz, decibels, magnitude_spectra
from ost_transcribe.transport.cost import dictionary_cost, paper_cost, with_noise_column
from ost_transcribe.transport.unmix import Unmixer

_BINS = slice(3, 640)  # 23 Hz to 5 kHz
_ABOVE_RUMBLE = slice(7, None)
_NOISE_PEAK_SHARE = 0.05
_SINE_MASS = 2.0  # a sine of amplitude 1 has this much mass under a Hann window


@dataclass(frozen=True)
class Recipe:
    """A variant's weights, in Hz², and how its activations are read."""

    harmonic_penalty: float
    noise_cost: float
    smoothing: float = 0.0
    group_penalty: float = 0.0
    iterations: float = 0
    onset: float = 0.2
    frame: float = 0.1
    level_share: float = 0.5
    """How much a note is judged against the lasting level, and not against its own moment."""
    memory: float = 1.0
    """How many times its recent activation a pitch must exceed to start a note."""


RECIPES = {
    "ost": Recipe(harmonic_penalty=30, noise_cost=1500),
    "ost-e": Recipe(harmonic_penalty=30, noise_cost=1500, smoothing=60),
    "ost-g": Recipe(harmonic_penalty=30, noise_cost=1500, group_penalty=300, iterations=3),
    "ost-eg": Recipe(
        harmonic_penalty=30, noise_cost=1500, smoothing=60, group_penalty=300, iterations=4
    ),
}


def recipe_for(method: str, weights: dict[str, float]) -> Recipe:
    """Return a method's recipe with the user's weights, for the terms that the method has."""
    recipe = RECIPES[method]
    return replace(
        recipe, **{name: value for name, value in weights.items() if getattr(recipe, name)}
    )


def ost_spectra(frames: Floats) -> Floats:
    return magnitude_spectra(frames, window_samples=FRAME_SAMPLES, fft_size=FRAME_SAMPLES)[:, _BINS]


@lru_cache(maxsize=16)
def unmixer_for(dictionary: Dictionary, recipe: Recipe, a4_hz: float, rows: range) -> Unmixer:
    """Return the unmixer from `ost_spectra` to these rows of the dictionary, and noise."""
    bins_hz, penalty = bin_frequencies_hz(FRAME_SAMPLES)[_BINS], recipe.harmonic_penalty
    if dictionary.paper_cost:
        cost = paper_cost(bins_hz, dictionary.fundamentals_hz(a4_hz)[rows], penalty_hz2=penalty)
    else:
        partials_hz, weights = dictionary.partials_hz(a4_hz), dictionary.partial_weights
        cost = dictionary_cost(bins_hz, partials_hz[rows], weights[rows], penalty_hz2=penalty)
    return Unmixer(
        with_noise_column(cost, recipe.noise_cost),
        smoothing_hz2=recipe.smoothing,
        group_penalty_hz2=recipe.group_penalty,
        iterations=int(recipe.iterations),
    )


class PeakScorer:
    """Scores a pitch by its activation, and an onset by a rise that lasts."""

    history_frames = 10
    lookahead_frames = 5

    def __init__(self, dictionary: Dictionary, recipe: Recipe, pitches: range) -> None:
        self._dictionary, self._recipe = dictionary, recipe
        self._rows = range(pitches.start - LOWEST_PITCH, pitches.stop - LOWEST_PITCH)
        self.thresholds = Thresholds(onset=recipe.onset, frame=recipe.frame, offset=1.0)

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        spectra = ost_spectra(frames)
        return spectra, decibels(spectra[:, _ABOVE_RUMBLE].max(axis=1))

    def score(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Floats:
        unmix = unmixer_for(self._dictionary, self._recipe, a4_hz, self._rows)
        amplitudes = unmix(spectra)[:, :-1].astype(np.float32) / _SINE_MASS
        scores = np.zeros((len(spectra), PITCH_COUNT, 4), np.float32)
        tonal = _tonality(spectra)[:, None]
        scores[:, self._rows.start : self._rows.stop] = self._read(amplitudes * tonal, level_db)
        return scores

    def _read(self, amplitudes: Floats, level_db: Floats) -> Floats:
        before = _shifted(amplitudes, range(-8, -2)).max(axis=0)
        after = _shifted(amplitudes, range(2, 6))
        lasting = 0.5 * (after.min(axis=0) + after.mean(axis=0))
        level = 10 ** (_shifted(level_db, range(4, 5))[0, :, None] / 20)
        strongest = np.maximum(lasting.max(axis=1, keepdims=True), 1e-2 * level)
        reference = level**self._recipe.level_share * strongest ** (1 - self._recipe.level_share)

        # Energy that spills into the next semitone is not a note of its own.
        padded = np.pad(lasting, ((0, 0), (1, 1)))
        stands_out = lasting >= np.maximum(padded[:, :-2], padded[:, 2:])
        rise = np.maximum(lasting - self._recipe.memory * before, 0) * stands_out
        # A rise is seen over several frames; the note starts where it is steepest.
        slope = np.maximum(np.diff(_shifted(amplitudes, range(-1, 2, 2)), axis=0)[0], 0)
        steepness = slope / (_shifted(slope, range(-3, 4)).max(axis=0) + 1e-12)
        onset = rise * steepness**2

        scores = np.zeros((*amplitudes.shape, 4), np.float32)
        scores[..., ONSET] = onset / (onset + reference)
        sounding = np.maximum(amplitudes, after[0] * (rise > 0))
        scores[..., FRAME] = sounding / (sounding + reference)
        scores[..., LOUDNESS] = decibels(after.max(axis=0) / 2)
        return scores


def _tonality(spectra: Floats) -> Floats:
    """Return about 1 for frames whose energy lies in peaks, and about 0 for noise."""
    # Under a Hann window a partial has died away three bins from its centre.
    flanks = np.maximum(spectra[:, :-6], spectra[:, 6:])
    power = np.square(spectra[:, 3:-3])
    share = (power * (spectra[:, 3:-3] > 5 * flanks)).sum(axis=1) / (power.sum(axis=1) + 1e-20)
    nearby = _shifted(share, range(-2, 1)).mean(axis=0)
    return np.clip((nearby - _NOISE_PEAK_SHARE) / _NOISE_PEAK_SHARE, 0, 1)


def _shifted(values: Floats, steps: range) -> Floats:
    """Return a view whose first axis holds `values` moved by each number of frames."""
    reach = max(abs(steps[0]), abs(steps[-1]))
    padded = values[np.clip(np.arange(-reach, len(values) + reach), 0, len(values) - 1)]
    windows = np.moveaxis(sliding_window_view(padded, len(values), axis=0), -1, 1)
    return windows[reach + steps.start : reach + steps.stop : steps.step]
