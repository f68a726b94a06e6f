"""Choosing the pulse that a musician would call the beat."""

from dataclasses import astuple

import numpy as np

from ost_transcribe.analysis.accents import ON_BEAT_S, Attacks, Harmony
from ost_transcribe.analysis.bars import attack_at, downbeat_strengths
from ost_transcribe.analysis.pulses import USUAL_PERIOD_S, candidate_pulses
from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Metre

# Fitted by softmax regression on guitar performances and on scores with drifting tempo. The
# weights of the bass and of stresses are set by hand, for oom-pah and fast waltzes.
_WEIGHTS = {
    "extreme_tempo": -1.4,
    "extreme_density": -0.2,
    "struck": 1.9,
    "weight": 5.0,
    "length": 2.1,
    "bass": 1.0,
    "bar_repetition": 1.6,
    "drift": -5.3,
    "steady": 1.3,
    "halves": 3.0,
    "off_grid": -16.0,
    "opening": 3.5,
    "stresses_off_beat": -2.0,
}
_FEWEST_ATTACKS = 6
_OPENING_ATTACKS = 400
_STRESS = 0.7
_STEADY_S = 0.022
# A stiff tracker keeps time through syncopation, and a loose one follows rubato. Each comes with
# the evidence of a pulse that it can find in random onsets.
_TRACKERS = ((650.0, 0.34), (40.0, 0.58))
_CLEAR_LEAD = 0.15
_CHANCE_CLOSENESS = 1.4


def find_beats(
    attacks: Attacks, harmony: Harmony, metre: Metre | None, *, insist: bool = False
) -> Floats | None:
    """Return the times of the beats, or None where there is no steady pulse.

    With `insist`, the best guess comes back however weak it is.
    """
    if len(attacks.times_s) < _FEWEST_ATTACKS:
        return None

    lead, beats_s = -np.inf, None
    for inertia, chance_evidence in _TRACKERS:
        pulse_s = _best_pulse(attacks, harmony, metre, inertia)
        if pulse_s is None:
            continue
        margin = _pulse_evidence(pulse_s, attacks) - chance_evidence
        if margin > lead or lead < 0:
            lead, beats_s = margin, pulse_s
        if lead > _CLEAR_LEAD:
            break
    if beats_s is None or (lead < 0 and not insist):
        return None
    # Playing to a click gets one tempo, and not the player's every wobble.
    counts = np.arange(len(beats_s))
    line_s = np.polyval(np.polyfit(counts, beats_s, 1), counts)
    return line_s if np.std(beats_s - line_s) < _STEADY_S else beats_s


def _best_pulse(
    attacks: Attacks, harmony: Harmony, metre: Metre | None, inertia: float
) -> Floats | None:
    def best(heard: Attacks, periods_s: Floats | None) -> Floats | None:
        def merit(beats_s: Floats) -> float:
            traits = _traits(beats_s, heard, harmony, metre)
            return sum(weight * traits[name] for name, weight in _WEIGHTS.items())

        return max(candidate_pulses(heard, inertia, periods_s), key=merit, default=None)

    if len(attacks.times_s) <= _OPENING_ATTACKS:
        return best(attacks, None)
    # The opening settles the tempo, so that a long piece is tracked only once.
    opening_s = best(Attacks(*(column[:_OPENING_ATTACKS] for column in astuple(attacks))), None)
    return None if opening_s is None else best(attacks, np.diff(opening_s).mean(keepdims=True))


def _pulse_evidence(beats_s: Floats, attacks: Attacks) -> float:
    """Return how closely the attacks keep to some division of the beat, less what chance gives."""
    phases = beat_phases(attacks, beats_s)
    closeness = [np.cos(2 * np.pi * parts * phases).mean() for parts in (1, 2, 3, 4, 6)]
    return float(max(closeness) - _CHANCE_CLOSENESS / np.sqrt(len(phases)))


def beat_phases(attacks: Attacks, beats_s: Floats) -> Floats:
    """Return from 0 to 1 where in its beat each attack falls."""
    return np.interp(attacks.times_s, beats_s, np.arange(len(beats_s))) % 1


def _repetition(strengths: Floats, lag: int) -> float:
    return float(strengths[lag:] @ strengths[:-lag] / (strengths @ strengths + 1e-9))


def share_near(phases: Floats, places: tuple[float, ...], reach: float = 0.06) -> float:
    distances = np.abs((phases[:, None] - np.array(places) + 0.5) % 1 - 0.5)
    return float(np.mean(distances.min(axis=1) < reach))


def _traits(
    beats_s: Floats, attacks: Attacks, harmony: Harmony, metre: Metre | None
) -> dict[str, float]:
    periods_s = np.diff(beats_s)
    nearest, struck = attack_at(attacks, beats_s)
    phases = beat_phases(attacks, beats_s)
    strengths = downbeat_strengths(beats_s, attacks, harmony)
    stressed = attacks.length + attacks.bass > _STRESS
    drift = float(np.log(periods_s).std())
    return {
        "extreme_tempo": np.log2(USUAL_PERIOD_S / np.median(periods_s)) ** 2,
        "extreme_density": np.log2(len(phases) / (2 * len(beats_s))) ** 2,
        "struck": float(struck.mean()),
        "weight": float(np.mean(struck * attacks.weight[nearest])),
        "length": float(np.mean(struck * attacks.length[nearest])),
        "bass": float(np.mean(struck * attacks.bass[nearest])),
        "bar_repetition": max(
            _repetition(strengths, n) for n in ([metre.beats] if metre else [2, 3, 4])
        ),
        "drift": drift,
        "steady": drift < 0.025,
        "halves": share_near(phases, (0, 1 / 2)),
        "off_grid": min(np.abs((phases * parts + 0.5) % 1 - 0.5).mean() for parts in (2, 3, 4)),
        "stresses_off_beat": 1 - share_near(np.append(phases[stressed], 0), (0,), 0.15),
        "opening": abs(beats_s[0] - attacks.times_s[0]) < ON_BEAT_S,
    }
