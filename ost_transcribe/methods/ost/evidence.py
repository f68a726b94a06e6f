"""What the OST variants' activations say about notes, for a stretch of frames."""

from functools import cached_property, lru_cache

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.methods.dictionary import ONSET_CUES, PITCHES, Dictionary
from ost_transcribe.methods.ost.recipes import Recipe
from ost_transcribe.methods.ost.unmixing import BINS_HZ, unmixer_for
from ost_transcribe.methods.windows import moved_up, shifted

HISTORY_FRAMES, LOOKAHEAD_FRAMES = 15, 11
SINE_MASS = 2.0  # a sine of amplitude 1 has this much mass under a Hann window

_NOISE_PEAK_SHARE = 0.05
_NOVELTY_PARTIALS = 8
_OVERTONE_STEPS = (12, 19, 24, 28)
_FAINTEST_CANDIDATE = 0.04
_FAINTEST_PARTIAL = 1e-4


class Evidence:
    """Arrays of shape (frames, pitches), for the dictionary's `rows`."""

    def __init__(
        self,
        spectra: Floats,
        level_db: Floats,
        a4_hz: float,
        dictionary: Dictionary,
        recipe: Recipe,
        rows: range,
    ) -> None:
        self._spectra, self._recipe, self._rows = spectra, recipe, rows
        self._dictionary, self._a4_hz = dictionary, a4_hz
        unmixed = unmixer_for(dictionary, recipe, a4_hz, rows)(spectra)[:, :-1]
        self._activations = unmixed.astype(np.float32) * _tonality(spectra)[:, None]
        self._spectral_flux = _spectral_flux(spectra)
        self._novelty = self._spectral_flux @ _partial_bins(dictionary, a4_hz, rows)
        self._before = shifted(self._activations, range(-8, -2)).max(axis=0)
        self._after = shifted(self._activations, range(2, 7))
        self._lasting = 0.5 * (self._after.min(axis=0) + self._after.mean(axis=0))
        self._from_below = np.max([moved_up(self._lasting, n) for n in _OVERTONE_STEPS], axis=0)
        self._level = SINE_MASS * 10 ** (shifted(level_db, range(4, 5))[0, :, None] / 20)
        strongest = np.maximum(self._lasting.max(axis=1, keepdims=True), 1e-2 * self._level)
        self._reference = self._level**recipe.level_share * strongest ** (1 - recipe.level_share)

    @cached_property
    def onset_odds(self) -> Floats:
        """A rise in activation that lasts, and that comes with new energy in the spectrum."""
        recipe, lasting = self._recipe, self._lasting
        rise = (
            lasting - recipe.past_weight * self._before - recipe.overtone_weight * self._from_below
        )
        # Energy that spills into the next semitone is not a note of its own.
        stands_out = lasting >= np.maximum(moved_up(lasting, 1), moved_up(lasting, -1))
        rise = np.maximum(rise, 0) * stands_out
        # Transport can hand old energy from pitch to pitch, so a rise alone proves little.
        strength = rise ** (1 - recipe.novelty_share) * self._novelty**recipe.novelty_share
        return strength / self._reference

    @cached_property
    def candidates(self) -> Booleans:
        """Peak picking: the frames where an onset is likelier than in any other within 80 ms."""
        nearby = shifted(self.onset_odds, range(-4, 5)).max(axis=0)
        return (self.onset_odds >= nearby) & (self.onset_odds > _FAINTEST_CANDIDATE)

    @property
    def frame_odds(self) -> Floats:
        attack = self._after[0] * (self._lasting > 2 * self._before)
        return np.maximum(self._activations, attack) / self._reference

    @property
    def amplitude(self) -> Floats:
        return self._after.max(axis=0) / (2 * SINE_MASS)

    def cues(self) -> Floats:
        """Return the (candidates, ONSET_CUES) facts from which calibration learns to judge."""
        frames, rows = at = np.nonzero(self.candidates)
        level, lasting = self._level[frames, 0], self._lasting[at] + 1e-12
        flux = self._spectral_flux.sum(axis=1) + 1e-12
        partials_hz, weights = _partials(self._dictionary, self._a4_hz, self._rows)
        bins = _nearest_bins(partials_hz[rows, 0])
        height = (PITCHES[self._rows][rows] - 61) / 20
        ratios = {
            "onset": self.onset_odds[at],
            "novelty": self._novelty[at] / level,
            "strength": lasting / level,
            "ringing_before": np.minimum(self._before[at] / lasting, 3),
            "lower_note": np.minimum(self._from_below[at] / lasting, 3),
            "attack_noise": (flux / (self._spectra.sum(axis=1) + 1e-12))[frames],
            "attack_timing": (flux / shifted(flux, range(-4, 5)).max(axis=0))[frames],
            "new_fundamental": 5 * self._spectral_flux[frames, bins] / level,
            "fundamental": 2 * shifted(self._spectra, range(3, 4))[0, frames, bins] / level,
            **self._timbre_ratios(frames, partials_hz[rows], weights[rows]),
        }
        cues = {name: np.log(ratio + 0.02) for name, ratio in ratios.items()}
        cues |= {"constant": np.ones(len(rows)), "height": height, "extremity": height**2}
        return np.column_stack([cues[name] for name in ONSET_CUES])

    def _timbre_ratios(
        self, frames: Integers, partials_hz: Floats, weights: Floats
    ) -> dict[str, Floats]:
        """Return how the partials at these onsets compare with the dictionary's."""
        in_range = partials_hz < BINS_HZ[-1]
        weights = weights * in_range
        weights /= weights.sum(axis=1, keepdims=True)
        around = shifted(_widened(self._spectra), range(-4, 4, 7))
        amplitudes = around[:, frames[:, None], _nearest_bins(partials_hz)] * in_range
        before, after = amplitudes / self._level[frames] + _FAINTEST_PARTIAL
        new = np.maximum(after - before, _FAINTEST_PARTIAL)
        return {
            # A geometric mean, which one missing partial pulls down.
            "all_partials": np.exp((weights * np.log(after / (weights + 0.01))).sum(axis=1)),
            "wrong_timbre": 1 - np.sqrt(weights * new / new.sum(axis=1, keepdims=True)).sum(axis=1),
        }


def _partials(dictionary: Dictionary, a4_hz: float, rows: range) -> tuple[Floats, Floats]:
    """Return the (pitches, partials) frequencies and weights that count as evidence."""
    counted = rows, slice(_NOVELTY_PARTIALS)
    return dictionary.partials_hz(a4_hz)[counted], dictionary.partial_weights[counted]


def _nearest_bins(hz: Floats) -> Integers:
    return np.searchsorted((BINS_HZ[:-1] + BINS_HZ[1:]) / 2, hz)


@lru_cache(maxsize=16)
def _partial_bins(dictionary: Dictionary, a4_hz: float, rows: range) -> Floats:
    """Return the (bins, pitches) weight that each bin has as a partial of each pitch."""
    partials_hz, weights = _partials(dictionary, a4_hz, rows)
    reach_hz = 12 + 0.005 * partials_hz
    nearness = np.maximum(1 - np.abs(BINS_HZ[:, None, None] - partials_hz) / reach_hz, 0)
    return (nearness * np.sqrt(weights)).sum(axis=2).astype(np.float32)


def _spectral_flux(spectra: Floats) -> Floats:
    """Return what each bin gains across a frame, other than from the bins beside it."""
    earlier, later = shifted(spectra, range(-1, 2, 2))
    return np.maximum(later - _widened(earlier), 0)


def _widened(spectra: Floats) -> Floats:
    """Return the largest of each bin and the two beside it."""
    return np.maximum(spectra, np.maximum(moved_up(spectra, 1), moved_up(spectra, -1)))


def _tonality(spectra: Floats) -> Floats:
    """Return about 1 for frames whose energy lies in peaks, and about 0 for noise."""
    # A partial lasts, while noise's chance peaks average out.
    spectra = shifted(spectra, range(-1, 6, 3)).mean(axis=0)
    # Under a Hann window a partial has died away three bins from its centre.
    flanks = np.maximum(spectra[:, :-6], spectra[:, 6:])
    power = np.square(spectra[:, 3:-3])
    share = (power * (spectra[:, 3:-3] > 5 * flanks)).sum(axis=1) / (power.sum(axis=1) + 1e-20)
    nearby = shifted(share, range(-2, 1)).mean(axis=0)
    return np.clip((nearby - _NOISE_PEAK_SHARE) / _NOISE_PEAK_SHARE, 0, 1)
