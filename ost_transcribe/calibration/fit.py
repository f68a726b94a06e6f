"""From measured notes to a dictionary for all 88 pitches."""

from dataclasses import replace

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.calibration.partials import Measurement
from ost_transcribe.methods.dictionary import PITCHES, Dictionary

_MEDIAN_REACH_SEMITONES = 2.0
_TIMBRE_REACH_SEMITONES = 3.0
_LEAST_INHARMONICITY = 1e-5
_WEAKEST_PARTIAL = 2e-3


def fit_dictionary(measurements: list[Measurement], prior: Dictionary) -> Dictionary:
    """Return `prior` with what was measured. Beyond the played pitches, its trends carry on."""
    if not measurements:
        return prior
    pitches = np.array([m.pitch for m in measurements], float)
    reliability = np.array([m.reliability for m in measurements])
    cents = np.array([m.tuning_cents for m in measurements])
    log_prior = np.log(prior.inharmonicity + _LEAST_INHARMONICITY)
    log_measured = np.log([m.inharmonicity + _LEAST_INHARMONICITY for m in measurements])
    stiffer = _robust_curve(
        pitches, log_measured - np.interp(pitches, PITCHES, log_prior), reliability
    )
    histograms = predict_histograms(
        pitches, np.array([m.histogram for m in measurements]), reliability
    )
    return replace(
        prior,
        tuning_cents=np.clip(_robust_curve(pitches, cents, reliability), -50, 50),
        inharmonicity=np.clip(np.exp(log_prior + stiffer) - _LEAST_INHARMONICITY, 0, 0.05),
        partial_weights=as_partial_weights(histograms),
        paper_cost=False,
    )


def predict_histograms(pitches: Floats, histograms: Floats, reliability: Floats) -> Floats:
    """Return each pitch's partials as a plain mean of the takes, the nearest counting most.

    On held-out notes this does better than Sinkhorn barycenters and the structured estimator:
    see docs/dictionaries.md.
    """
    weights = reliability * np.exp(-np.abs(PITCHES[:, None] - pitches) / _TIMBRE_REACH_SEMITONES)
    return weights @ histograms / weights.sum(axis=1, keepdims=True)


def as_partial_weights(histograms: Floats) -> Floats:
    return np.maximum(histograms / histograms.max(axis=1, keepdims=True), _WEAKEST_PARTIAL)


def _robust_curve(pitches: Floats, values: Floats, reliability: Floats) -> Floats:
    """Return a smooth curve through local weighted medians. NaN values do not count."""
    known = np.flatnonzero(np.isfinite(values))
    if not len(known):
        return np.zeros(len(PITCHES))
    order = known[np.argsort(values[known])]
    played = np.unique(pitches[order])
    nearness = np.exp(-0.5 * ((played[:, None] - pitches[order]) / _MEDIAN_REACH_SEMITONES) ** 2)
    reached = np.cumsum(nearness * reliability[order], axis=1)
    medians = values[order][(reached < reached[:, -1:] / 2).sum(axis=1)]
    curve = np.pad(np.interp(PITCHES, played, medians), 2, "edge")
    return np.convolve(curve, np.array([1, 2, 3, 2, 1]) / 9, "valid")
