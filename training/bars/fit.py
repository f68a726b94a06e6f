"""Fits the decoder's `Parameters` on performances of the pieces that training kept aside."""

from dataclasses import dataclass, field, replace

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import METRES, OFFSET, ONSET, OnsetGroups
from ost_transcribe.analysis.beat_tracking.network import Activations, activations
from ost_transcribe.analysis.beat_tracking.parameters import Parameters
from ost_transcribe.analysis.beat_tracking.tracker import Tracked, track_beats
from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Hints
from training.bars.examples import Examples
from training.bars.passages import Library
from training.bars.search import middles, search
from training.chance import Chance

_DECODER = {
    "count_weight": (0.1, 2.5),
    "change_cost": (0.2, 5),
    "phase_weight": (0.2, 5),
    "opening_bonus": (1, 30),
    "chance_floor": (0.002, 0.2),
    "phase_blur": (0.75, 3),
    "period_weight": (0.04, 1),
    "straying_cost": (0.2, 10),
    "least_rubato": (0.003, 0.08),
    "uncovered_cost": (1, 16),
    "level_straying_cost": (0.3, 5),
    "level_change_weight": (0.25, 4),
    "click_rubato": (0.02, 0.16),
    "click_margin": (0.15, 1.5),
    "click_drift_s": (0.012, 0.05),
}
_PULSE = {"least_beat_confidence": (0.3, 0.9), "least_locking": (0.1, 0.6)}
_SURE_BARS = {"least_bar_confidence": (0.2, 0.95), "metre_doubt": (0.05, 2)}
_OPENINGS = 0.7
_FEWEST_GROUPS = 40
_TOLERANCE_S = 0.07
_CLICK_MERIT = 0.3
_RIGHT_BARS_F = 0.75
_LOST_PULSE_COST = 5
"""To deny a pulse takes the bars away, whereas invented ones are still warned of."""


@dataclass(frozen=True)
class _Case:
    groups: OnsetGroups
    hints: Hints
    beats_s: Floats
    downbeats_s: Floats
    _heard: dict[tuple[bytes, int | None], Activations] = field(default_factory=dict)

    def track(self, parameters: Parameters) -> Tracked:
        return track_beats(self.groups, self.hints, parameters, self._listen)

    def _listen(
        self, groups: OnsetGroups, periods_s: Floats | None, metre: int | None
    ) -> Activations:
        key = b"" if periods_s is None else periods_s.tobytes(), metre
        if key not in self._heard:
            self._heard[key] = activations(groups, periods_s, metre)
        return self._heard[key]

    def f_measures(self, tracked: Tracked) -> tuple[float, float]:
        times_s, counts = tracked.beats
        return _f_measure(self.beats_s, times_s), _f_measure(self.downbeats_s, times_s[counts == 0])

    def merit(self, parameters: Parameters) -> float:
        tracked = self.track(parameters)
        knows_click = _are_even(tracked.beats.times_s) == _are_even(self.beats_s)
        return sum(self.f_measures(tracked)) + _CLICK_MERIT * knows_click


def fit_parameters(kept_aside: Library, excerpts: int) -> Parameters:
    """Return the parameters for the best beats and bars, and then for the truest warnings."""
    chance = Chance(0)
    examples = Examples(kept_aside, chance, openings=_OPENINGS)
    cases = [_case(examples, hinted=index % 2 == 1) for index in range(excerpts)]
    best = Parameters(**middles(_DECODER | _PULSE | _SURE_BARS))
    best = search(best, _DECODER, lambda p: float(np.mean([case.merit(p) for case in cases])))

    tracks = [case.track(best) for case in cases]
    scores = np.array([case.f_measures(track) for case, track in zip(cases, tracks, strict=True)])
    print("beat and downbeat F:", scores[::2].mean(0), "and with hints:", scores[1::2].mean(0))
    aimless = [_without_pulse(case, chance).track(best) for case in cases[::2]]

    def knows_pulse(parameters: Parameters) -> float:
        kept, invented = (
            np.mean([t.has_pulse(parameters) for t in ts]) for ts in (tracks, aimless)
        )
        return float(_LOST_PULSE_COST * (kept - 1) - invented)

    def knows_bars(parameters: Parameters) -> float:
        sure = [track.has_sure_bars(parameters) for track in tracks]
        return float(np.mean(sure == (scores[:, 1] >= _RIGHT_BARS_F)))

    return search(search(best, _PULSE, knows_pulse, rounds=4), _SURE_BARS, knows_bars, rounds=4)


def _case(examples: Examples, *, hinted: bool) -> _Case:
    while True:
        played = examples.perform()
        groups, metre = OnsetGroups(played.notes), METRES[played.metre]
        first_s, last_s = groups.times_s[[0, -1]]
        beats = np.flatnonzero(
            (played.beats_s > first_s - _TOLERANCE_S) & (played.beats_s <= last_s)
        )
        if len(groups.firsts) >= _FEWEST_GROUPS and len(beats) > 2 * metre.beats:
            beats_s = played.beats_s[beats]
            hints = Hints(near_bpm=60 / float(np.median(np.diff(beats_s))), metre=metre)
            return _Case(
                groups, hints if hinted else Hints(), beats_s, beats_s[beats % metre.beats == 0]
            )


def _without_pulse(case: _Case, chance: Chance) -> _Case:
    """Return the same chords at random times, which are no closer than a hand can play."""
    groups, notes = case.groups, case.groups.notes.copy()
    gaps_s = 0.1 + chance.exponential(chance.between(0.15, 0.6), len(groups.firsts))
    notes[:, ONSET : OFFSET + 1] += np.repeat(np.cumsum(gaps_s) - groups.times_s, groups.sizes)[
        :, None
    ]
    return replace(case, groups=OnsetGroups(notes), _heard={})


def _f_measure(true_s: Floats, found_s: Floats) -> float:
    """Beats are too far apart for one to match two, so no pairing is needed."""
    hits = (np.abs(true_s[:, None] - found_s) <= _TOLERANCE_S).any(axis=1).sum()
    return float(2 * hits / (len(true_s) + len(found_s)))


def _are_even(beats_s: Floats) -> bool:
    return bool(np.ptp(np.diff(beats_s)) < 1e-6)
