"""From parts and hints to beats: the network listens once for the level, and once for the beats."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ost_transcribe.analysis.beat_tracking.click import click_beats
from ost_transcribe.analysis.beat_tracking.decoding import decode
from ost_transcribe.analysis.beat_tracking.evidence import Beats, Evidence
from ost_transcribe.analysis.beat_tracking.features import (
    METRES,
    PHASES,
    OnsetGroups,
    nearest_metre,
)
from ost_transcribe.analysis.beat_tracking.level import (
    likeliest_metre,
    metre_chances,
    tempo_curve_s,
    usual_period_s,
)
from ost_transcribe.analysis.beat_tracking.network import Activations, activations
from ost_transcribe.analysis.beat_tracking.parameters import FITTED, Parameters
from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Hints, Metre

_ON_BEAT_S = 0.1
_EVENED_BEATS = 9
_STEADY_RUBATO = 0.02


@dataclass(frozen=True)
class Tracked:
    beats: Beats
    metre: Metre
    locking: float
    """How closely the onsets keep to an even division of the beat, from 0 at chance to 1."""
    beat_confidence: float
    """The network's mean belief that a group lies where these beats put it in its beat."""
    bar_confidence: float
    """The same for its beat in the bar, from 0 at chance to 1."""
    metre_confidence: float
    """Its belief in this metre at this level, before it was told them."""

    def has_pulse(self, parameters: Parameters = FITTED) -> bool:
        confident = self.beat_confidence >= parameters.least_beat_confidence
        return confident or self.locking >= parameters.least_locking

    def has_sure_bars(self, parameters: Parameters = FITTED) -> bool:
        confidence = self.bar_confidence * self.metre_confidence**parameters.metre_doubt
        return bool(confidence >= parameters.least_bar_confidence)


def track_beats(
    groups: OnsetGroups,
    hints: Hints,
    parameters: Parameters = FITTED,
    listen: Callable[[OnsetGroups, Floats | None, int | None], Activations] = activations,
) -> Tracked:
    """Return the beats of two groups or more."""
    known = nearest_metre(hints.metre) if hints.metre else None
    near_s = 60 / hints.near_bpm if hints.near_bpm else None
    if hints.tempo_factor != 1:
        near_s = usual_period_s(listen(groups, None, known)) / hints.tempo_factor
    rough_s = None if near_s is None else np.full(len(groups.firsts), near_s)
    heard = listen(groups, rough_s, known)
    usual_s = near_s or usual_period_s(heard)
    periods_s = tempo_curve_s(groups, heard, usual_s, parameters, given=bool(near_s))
    if hints.metre is None:
        known = likeliest_metre(heard, periods_s)
    metre = hints.metre or METRES[known or 0]
    belief = 1.0 if hints.metre else float(metre_chances(heard, periods_s)[:, known].mean())

    heard = listen(groups, periods_s, known)
    evidence = Evidence.of(heard, groups.times_s, periods_s, metre.beats, parameters)
    steady = evidence.rubato < _STEADY_RUBATO
    # Steady music is counted wrongly throughout or not at all, and free music only here and there.
    beats = decode(evidence, parameters, None if steady else _group_at(groups, hints.downbeat_s))
    beats = click_beats(evidence, beats, parameters, short_bars=hints.metre is None) or beats
    locking = _locking(groups.times_s, beats.times_s)
    confidences = _confidences(heard, evidence, beats)
    if hints.downbeat_s is not None:
        beats = _with_downbeat(beats, hints.downbeat_s, metre.beats)
    return Tracked(beats, metre, locking, *confidences, belief)


def metre_at(groups: OnsetGroups, period_s: float) -> Metre:
    """Return the metre of music whose tempo is known."""
    periods_s = np.full(len(groups.firsts), period_s)
    return METRES[likeliest_metre(activations(groups, periods_s, None), periods_s)]


def _group_at(groups: OnsetGroups, time_s: float | None) -> int | None:
    if time_s is None:
        return None
    distances_s = np.abs(groups.times_s - time_s)
    return int(distances_s.argmin()) if distances_s.min() < _ON_BEAT_S else None


def _with_downbeat(beats: Beats, downbeat_s: float, bar: int) -> Beats:
    """Return the beats counted so that a bar starts on the one nearest to that time."""
    times_s = beats.times_s
    nearest = int(np.abs(times_s - downbeat_s).argmin())
    beyond = round((downbeat_s - times_s[nearest]) / np.median(np.diff(times_s)))
    nearest += beyond * (nearest in (0, len(times_s) - 1))
    if 0 <= nearest < len(times_s) and beats.counts[nearest] == 0:
        return beats
    return Beats(times_s, (np.arange(len(times_s)) - nearest) % bar)


def _locking(times_s: Floats, beats_s: Floats) -> float:
    # Beats that are bent to each note would lock to any notes, so they are evened out first.
    padded_s = np.pad(beats_s, _EVENED_BEATS // 2, "reflect", reflect_type="odd")
    even_s = np.convolve(padded_s, np.ones(_EVENED_BEATS) / _EVENED_BEATS, "valid")
    places = np.interp(times_s, even_s, np.arange(len(even_s)))
    closeness = max(np.cos(2 * np.pi * parts * places).mean() for parts in (1, 2, 3, 4))
    return float(closeness - 1 / np.sqrt(len(places)))


def _confidences(heard: Activations, evidence: Evidence, beats: Beats) -> tuple[float, float]:
    indices, phases = evidence.places(beats.times_s)
    rows, weights = np.arange(len(phases)), evidence.weights
    in_beat = sum(heard.phase[rows, (phases + step) % PHASES] for step in range(-2, 3))
    bar = min(evidence.bar, heard.beat_in_bar.shape[1])
    in_bar = heard.beat_in_bar[rows, beats.counts[indices].clip(max=bar - 1)]
    return (
        float(np.average(in_beat, weights=weights)),
        float(np.average(in_bar, weights=weights) - 1 / bar) / (1 - 1 / bar),
    )
