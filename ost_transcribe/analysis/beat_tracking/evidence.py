"""The network's probabilities as scores for any beats that might be laid over the notes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import MOST_BEATS, PHASES
from ost_transcribe.analysis.beat_tracking.network import Activations
from ost_transcribe.analysis.beat_tracking.parameters import Parameters
from ost_transcribe.arrays import Floats, Integers


class Beats(NamedTuple):
    times_s: Floats
    counts: Integers
    """Each beat's place in its bar, from 0."""


@dataclass(frozen=True)
class Evidence:
    """A row for each group of onsets. Scores are log chances, less that of the row's best."""

    times_s: Floats
    periods_s: Floats
    """The rough length of the beat."""
    weights: Floats
    """Already applied to `phase` and `count`: a quick run says no more than one long note."""
    beat: Floats
    """The log odds of being a beat."""
    phase: Floats
    count: Floats
    period: Floats
    rubato: float

    @classmethod
    def of(
        cls,
        heard: Activations,
        times_s: Floats,
        periods_s: Floats,
        bar: int,
        parameters: Parameters,
    ) -> "Evidence":
        def against_best(chances: Floats) -> Floats:
            floored = chances + parameters.chance_floor
            return np.log(floored / floored.max(axis=1, keepdims=True))

        weights = np.sqrt(np.minimum(np.diff(times_s, append=np.inf) / periods_s, 1))
        places = np.arange(PHASES)
        distances = (places[:, None] - places + PHASES / 2) % PHASES - PHASES / 2
        phases = heard.phase @ (1 / (1 + (distances / parameters.phase_blur) ** 4))
        counts = heard.beat_in_bar[:, :bar]
        if bar > MOST_BEATS:  # the network knows no such bars, but still hears where they start
            later = np.repeat((1 - counts[:, :1]) / (MOST_BEATS - 1), bar - 1, axis=1)
            counts = np.hstack([counts[:, :1], later])
        return cls(
            times_s=times_s,
            periods_s=periods_s,
            weights=weights,
            beat=np.log((heard.beat + 1e-4) / (1.0001 - heard.beat)),
            phase=weights[:, None] * against_best(phases),
            count=weights[:, None] * against_best(counts),
            period=against_best(heard.period),
            rubato=float(np.median(heard.rubato)),
        )

    @property
    def bar(self) -> int:
        return self.count.shape[1]

    def places(self, beats_s: Floats) -> tuple[Integers, Integers]:
        """Return the beat that each group is in, and which of its `PHASES` it falls on."""
        places = np.interp(self.times_s, beats_s, np.arange(len(beats_s)))
        return np.divmod(np.round(PHASES * places).astype(int), PHASES)

    def fit(self, beats_s: Floats) -> float:
        """Return the mean score of the groups' places between these beats: 0 at best."""
        scores = self.phase[np.arange(len(self.phase)), self.places(beats_s)[1]]
        return float(scores.sum() / self.weights.sum())
