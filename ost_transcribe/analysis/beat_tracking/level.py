"""Which pulse is the beat, and in what metre: decided once, for the whole piece."""

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import (
    GROUPS_PER_BLOCK,
    METRES,
    PERIODS_S,
    OnsetGroups,
)
from ost_transcribe.analysis.beat_tracking.network import Activations
from ost_transcribe.analysis.beat_tracking.parameters import Parameters
from ost_transcribe.arrays import Floats
from ost_transcribe.sequences.viterbi import viterbi

_LOG_PERIODS = np.log(PERIODS_S)
_DISTANCES = np.abs(_LOG_PERIODS[:, None] - _LOG_PERIODS)
_SAME_LEVEL = np.exp(-0.5 * (_DISTANCES / 0.12) ** 4)
_CHANGE_COSTS = np.minimum(60 * _DISTANCES**2 + 4 * _DISTANCES, 14)
_BEAT_VALUES = np.array([metre.quarters_per_beat for metre in METRES])
_SAME_BEAT = _BEAT_VALUES[:, None] == _BEAT_VALUES
_FLOOR = 0.01
_NEAR = 0.2
"""In the logarithm: how far off a user's tempo may be."""


def usual_period_s(heard: Activations) -> float:
    return float(PERIODS_S[(_SAME_LEVEL @ heard.metre_and_period.sum(axis=(0, 1))).argmax()])


def metre_chances(heard: Activations, periods_s: Floats) -> Floats:
    """Return (blocks, `METRES`): the chance of each metre with a beat of about these lengths."""
    bins = np.searchsorted(PERIODS_S[:-1], periods_s[::GROUPS_PER_BLOCK] / 1.035)
    return np.einsum("bmp,bp->bm", heard.metre_and_period, _SAME_LEVEL[bins])


def likeliest_metre(heard: Activations, periods_s: Floats) -> int:
    """Return the index in `METRES` of the metre whose beat has these lengths."""
    shares = metre_chances(heard, periods_s)
    votes = (shares / (shares.sum(axis=1, keepdims=True) + 0.1)).sum(axis=0)
    # The beat's note value is settled first: if it is wrong, so is every note's.
    support = _SAME_BEAT @ votes
    return int((votes * _SAME_BEAT[support.argmax()]).argmax())


def tempo_curve_s(
    groups: OnsetGroups, heard: Activations, usual_s: float, parameters: Parameters, *, given: bool
) -> Floats:
    """Return the beat's length at each group. It leaves `usual_s` only for a lasting change.

    A length that the user has `given` is never left for another level.
    """
    chances = heard.metre_and_period.sum(axis=1)
    straying = np.abs(_LOG_PERIODS - np.log(usual_s))
    scores = np.log(chances + _FLOOR)
    scores -= parameters.level_straying_cost * np.minimum(straying / _NEAR, 2) ** 2
    if given:
        scores -= 10 * (straying > 2 * _NEAR)
    path = viterbi(scores, -parameters.level_change_weight * _CHANGE_COSTS)
    nearby = (chances + 1e-6) * _SAME_LEVEL[path]
    logs = nearby @ _LOG_PERIODS / nearby.sum(axis=1)
    logs = np.convolve(np.pad(logs, 3, "reflect"), np.hanning(9)[1:-1] / 4, "valid")
    blocks = (np.arange(len(groups.firsts)) + 0.5) / GROUPS_PER_BLOCK - 0.5
    return np.exp(np.interp(blocks, np.arange(len(logs)), logs))
