"""Fits engraving's `Parameters` on performances of the scores that training kept aside."""

from pathlib import Path

import numpy as np

from benchmarks.scores import Written, compare, corpus_cases, written_notes
from ost_transcribe.engraving.parameters import Parameters
from training.bars.search import middles, search

_RANGES = {
    "own_side_weight": (0.1, 3),
    "two_voices_chance": (0.25, 0.8),
    "lone_voice_chance": (0.05, 0.5),
    "triplet_change_cost": (0.4, 6),
    "rest_cost": (0.15, 2.5),
    "tie_cost": (0.3, 3),
    "odd_end_cost": (0.2, 8),
}
_MEASURES = "place", "rhythm", "length", "staff"
_EXCERPTS = 100


def fit_parameters(work: Path) -> Parameters:
    cases = list(corpus_cases(work, _EXCERPTS))

    def merit(parameters: Parameters) -> float:
        return float(np.mean([_agreement(t, written_notes(p, parameters)) for _, p, t in cases]))

    return search(Parameters(**middles(_RANGES)), _RANGES, merit, rounds=1)


def _agreement(truth: list[Written], found: list[Written]) -> float:
    """Return an F-measure. The plain shares would not mind a trill that is written out."""
    shares = compare(truth, found)
    recall = float(np.mean([shares[measure] for measure in _MEASURES]))
    return 2 * recall * len(truth) / (len(truth) + len(found))
