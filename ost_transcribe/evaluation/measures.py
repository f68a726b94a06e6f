"""The kinds of figure that scoring gives."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np


@dataclass(frozen=True)
class Measure:
    precision: float
    recall: float
    f_measure: float

    @classmethod
    def from_counts(cls, hits: int, references: int, estimates: int) -> "Measure":
        if not hits:
            return cls(0.0, 0.0, 0.0)
        return cls(hits / estimates, hits / references, 2 * hits / (references + estimates))

    @classmethod
    def mean(cls, measures: Sequence["Measure"]) -> "Measure":
        return cls(*np.mean([astuple(measure) for measure in measures], axis=0).tolist())


Scores = dict[str, Measure | float]
"""By their dotted place in the JSON, such as `instruments.bass.note`."""


@dataclass(frozen=True)
class Mistakes:
    """Counts of notes. An octave, early or late note is not also counted as missed and extra."""

    missed: int = 0
    extra: int = 0
    octave: int = 0
    early: int = 0
    late: int = 0
