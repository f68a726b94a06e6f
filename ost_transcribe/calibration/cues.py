"""Learning which of an OST variant's possible onsets are real on this instrument."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import HOP_S, centred_frames
from ost_transcribe.calibration.segments import Segment
from ost_transcribe.evaluation.matching import match_nearby
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.methods.dictionary import ONSET_CUES, Dictionary
from ost_transcribe.methods.ost.method import OstMethod
from ost_transcribe.methods.ost.recipes import RECIPES
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH

_ACCEPTED_CHANCE = 0.38  # the best threshold for an F-measure is half of that F-measure
_RIDGE = 5.0


@dataclass(frozen=True)
class Candidates:
    cues: Floats
    log_odds: Floats
    """That each is real, as the uncalibrated method sees it."""
    real: Floats


def find_candidates(segment: Segment, dictionary: Dictionary, method: str) -> Candidates:
    recipe = RECIPES[method]
    variant = OstMethod(dictionary, recipe, range(LOWEST_PITCH, HIGHEST_PITCH + 1))
    spectra, peaks_db = variant.analyse(centred_frames(segment.samples), segment.a4_hz)
    evidence = variant.evidence(spectra, LevelFollower().follow(peaks_db), segment.a4_hz)
    frames, rows = np.nonzero(evidence.candidates)
    found = np.column_stack([frames * HOP_S, frames * HOP_S, rows + LOWEST_PITCH])
    truth = np.array([(note.onset_s, note.offset_s, note.pitch) for note in segment.notes])
    reach = {"reach_s": Tolerances.onset_tolerance, "reach_cents": Tolerances.pitch_tolerance}
    real = np.isin(np.arange(len(found)), match_nearby(truth, found, **reach)[:, 1])
    to_chance = _odds(_ACCEPTED_CHANCE) / _odds(recipe.onset)
    log_odds = np.log(evidence.onset_odds[frames, rows] * to_chance)
    own = np.array([segment.owns(time_s) for time_s in found[:, 0]], bool)
    return Candidates(evidence.cues()[own], log_odds[own], real[own].astype(float))


def fit_cue_weights(parts: list[Candidates]) -> Floats:
    """Return the correction to the log odds by logistic regression, drawn towards none at all."""
    weights = np.zeros(len(ONSET_CUES))
    if not parts:
        return weights
    cues, log_odds, real = map(
        np.concatenate, zip(*((p.cues, p.log_odds, p.real) for p in parts), strict=True)
    )

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = log_odds + cues @ weights
        loss = np.sum(np.logaddexp(0, logits) - real * logits) + _RIDGE / 2 * weights @ weights
        return loss, cues.T @ (expit(logits) - real) + _RIDGE * weights

    return minimize(loss_and_gradient, weights, jac=True, method="L-BFGS-B").x.round(3)


def _odds(chance: float) -> float:
    return chance / (1 - chance)
