"""The paper's four methods: unmix each frame, then read notes from the activations by rule."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats
from ost_transcribe.decode.activations import BINS_HZ, ost_spectra, unmixer_for
from ost_transcribe.decode.recipes import Recipe
from ost_transcribe.decode.scores import FRAME, LOUDNESS, ONSET, Thresholds
from ost_transcribe.dictionary import Dictionary
from ost_transcribe.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.spectrum import decibels

_ABOVE_RUMBLE = BINS_HZ > 75
_NOISE_PEAK_SHARE = 0.05
_NOVELTY_PARTIALS = 8
_SINE_MASS = 2.0  # a sine of amplitude 1 has this much mass under a Hann window


class PeakScorer:
    """Scores a pitch by its activation, and an onset by a rise that lasts."""

    history_frames = 15
    lookahead_frames = 11

    def __init__(self, dictionary: Dictionary, recipe: Recipe, pitches: range) -> None:
        self._dictionary, self._recipe = dictionary, recipe
        self._rows = range(pitches.start - LOWEST_PITCH, pitches.stop - LOWEST_PITCH)
        self.thresholds = Thresholds(onset=recipe.onset, frame=recipe.frame, offset=1.0)

    def analyse(self, frames: Floats, a4_hz: float) -> tuple[Floats, Floats]:
        spectra = ost_spectra(frames)
        return spectra, decibels(spectra[:, _ABOVE_RUMBLE].max(axis=1))

    def score(self, spectra: Floats, level_db: Floats, a4_hz: float) -> Floats:
        unmix = unmixer_for(self._dictionary, self._recipe, a4_hz, self._rows)
        partials = _partial_bins(self._dictionary, a4_hz, self._rows)
        activations = unmix(spectra)[:, :-1].astype(np.float32) * _tonality(spectra)[:, None]
        scores = np.zeros((len(spectra), PITCH_COUNT, 4), np.float32)
        rows = slice(self._rows.start, self._rows.stop)
        scores[:, rows] = self._read(activations, _new_energy(spectra) @ partials, level_db)
        return scores

    def _read(self, activations: Floats, novelty: Floats, level_db: Floats) -> Floats:
        recipe = self._recipe
        before = _shifted(activations, range(-8, -2)).max(axis=0)
        after = _shifted(activations, range(2, 7))
        lasting = 0.5 * (after.min(axis=0) + after.mean(axis=0))
        level = _SINE_MASS * 10 ** (_shifted(level_db, range(4, 5))[0, :, None] / 20)
        strongest = np.maximum(lasting.max(axis=1, keepdims=True), 1e-2 * level)
        reference = level**recipe.level_share * strongest ** (1 - recipe.level_share)

        # Energy that spills into the next semitone is not a note of its own.
        stands_out = lasting >= np.maximum(_transposed(lasting, 1), _transposed(lasting, -1))
        from_below = np.maximum.reduce([_transposed(lasting, step) for step in (12, 19, 24, 28)])
        rise = np.maximum(lasting - recipe.memory * before - recipe.overtones * from_below, 0)
        # Transport can hand old energy from pitch to pitch, so a note also needs new energy.
        onset = (rise * stands_out) ** (1 - recipe.novelty_share) * novelty**recipe.novelty_share
        is_best = onset >= _shifted(onset, range(-4, 5)).max(axis=0)
        near_best = _shifted(is_best, range(-1, 2)).any(axis=0)

        scores = np.zeros((*activations.shape, 4), np.float32)
        scores[..., ONSET] = near_best * onset / (onset + reference)
        sounding = np.maximum(activations, after[0] * (lasting > 2 * before))
        scores[..., FRAME] = sounding / (sounding + reference)
        scores[..., LOUDNESS] = decibels(after.max(axis=0) / (2 * _SINE_MASS))
        return scores


@lru_cache(maxsize=16)
def _partial_bins(dictionary: Dictionary, a4_hz: float, rows: range) -> Floats:
    """Return the (bins, pitches) weight that each bin has as a partial of each pitch."""
    partials_hz = dictionary.partials_hz(a4_hz)[rows, :_NOVELTY_PARTIALS]
    reach_hz = 12 + 0.005 * partials_hz
    nearness = np.maximum(1 - np.abs(BINS_HZ[:, None, None] - partials_hz) / reach_hz, 0)
    weights = np.sqrt(dictionary.partial_weights[rows, :_NOVELTY_PARTIALS])
    return (nearness * weights).sum(axis=2).astype(np.float32)


def _new_energy(spectra: Floats) -> Floats:
    """Return what each bin gains across a frame, other than from the bins beside it."""
    earlier, later = _shifted(spectra, range(-1, 2, 2))
    beside = np.maximum(_transposed(earlier, 1), _transposed(earlier, -1))
    return np.maximum(later - np.maximum(earlier, beside), 0)


def _tonality(spectra: Floats) -> Floats:
    """Return about 1 for frames whose energy lies in peaks, and about 0 for noise."""
    # Under a Hann window a partial has died away three bins from its centre.
    flanks = np.maximum(spectra[:, :-6], spectra[:, 6:])
    power = np.square(spectra[:, 3:-3])
    share = (power * (spectra[:, 3:-3] > 5 * flanks)).sum(axis=1) / (power.sum(axis=1) + 1e-20)
    nearby = _shifted(share, range(-2, 1)).mean(axis=0)
    return np.clip((nearby - _NOISE_PEAK_SHARE) / _NOISE_PEAK_SHARE, 0, 1)


def _transposed(values: Floats, steps: int) -> Floats:
    """Return (frames, columns) values moved up by some columns, with zeros moved in."""
    padded = np.pad(values, ((0, 0), (max(steps, 0), max(-steps, 0))))
    return padded[:, max(-steps, 0) :][:, : values.shape[1]]


def _shifted(values: Floats, steps: range) -> Floats:
    """Return a view whose first axis holds `values` moved by each number of frames."""
    reach = max(abs(steps[0]), abs(steps[-1]))
    padded = values[np.clip(np.arange(-reach, len(values) + reach), 0, len(values) - 1)]
    windows = np.moveaxis(sliding_window_view(padded, len(values), axis=0), -1, 1)
    return windows[reach + steps.start : reach + steps.stop : steps.step]
