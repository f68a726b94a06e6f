"""Draws training examples: an excerpt, played and misheard, with hints and its right answers."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.analysis.beat_tracking.features import (
    METRES,
    ONSET,
    PERIODS_S,
    PHASES,
    PITCH,
    ROLE,
    ROLES,
    OnsetGroups,
    padded,
)
from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.music.grid import Metre
from ost_transcribe.music.instruments import DRUM_KIT, DRUMS, PIANO, VOICE
from training.bars.mishearing import misheard
from training.bars.passages import LENGTH, START, Library, Passage
from training.bars.playing import PLACE, Performance, play_score, play_to_pulse
from training.bars.songs import arranged_passage
from training.chance import Chance

GROUPS = 192
# Each collection's share of the examples, and the most rubato that it is played with.
_SCORES = {
    "chopin": (10, 1.3),
    "polish": (12, 1.1),
    "polish ensembles": (5, 1.0),
    "mutopia": (13, 0.9),
    "lieder": (11, 1.1),
    "quartets": (15, 1.0),
    "guitar scores": (2, 0.9),
}
_TO_A_PULSE = {"arranged": 21, "bands": 5, "grooves": 4, "guitarists": 4}
_SHARES = {name: share for name, (share, _) in _SCORES.items()} | _TO_A_PULSE
_CHOICES_OF_PARTS = {"all": 56, "tune": 12, "one": 15, "drums": 2, "no drums": 10, "fewer": 5}
_KICK = DRUM_KIT[0].key
_ON_BEAT_S, _ON_BEAT = 0.07, 0.1
_DRUMS, _PIANO, _VOICE = map(ROLES.index, (DRUMS, PIANO, VOICE))


class Examples:
    def __init__(self, library: Library, chance: Chance, *, openings: float = 0.35) -> None:
        """`openings` is the share of the excerpts that start where their passage does."""
        self._library, self._chance, self._openings = library, chance, openings
        self._odds = {
            name: np.cumsum([len(passage.notes) ** 0.6 for passage in passages])
            for name, passages in library.items()
        }
        self._songs: deque[Passage] = deque(maxlen=100)

    def draw(self) -> dict[str, Any]:
        """Return the network's inputs and targets, padded to `GROUPS`."""
        chance = self._chance
        performance = self.perform()
        hints = chance.weighted({"": 42, "tempo metre": 36, "tempo": 16, "metre": 6})
        if "tempo" in hints and chance.happens(0.08):
            performance = _counted_otherwise(performance, chance)
        groups = OnsetGroups(performance.notes)
        most = chance.whole(12, GROUPS) if chance.happens(0.12) else GROUPS
        if len(groups.firsts) > most:
            groups = OnsetGroups(performance.notes[: groups.firsts[most]])
        targets, periods_s = _targets(groups, performance)
        rough = chance.one_of((0.02, 0.05, 0.12)) * chance.wander(len(periods_s), 150)
        if chance.happens(0.5):
            periods_s[:] = np.median(periods_s)
        inputs = groups.network_inputs(
            periods_s * np.exp(rough) if "tempo" in hints else None,
            performance.metre if "metre" in hints else None,
        )
        return padded(inputs | targets, GROUPS)

    def perform(self) -> Performance:
        """Return an excerpt as a transcription of its performance might be."""
        chance = self._chance
        name = chance.weighted({name: _SHARES[name] for name in (*self._library, "arranged")})
        passage = self._passage(name)
        notes = _some_parts(passage.notes, name, chance)
        notes = _excerpt(notes, passage.metre, chance, openings=self._openings)
        notes[:, PITCH] += (notes[:, ROLE] != _DRUMS) * chance.whole(-5, 5)
        if name in _SCORES:
            # Some are played by a machine, and a few so freely that no pulse is left.
            freedom = chance.weighted({0: 9, _SCORES[name][1]: 89.5, 12: 1.5})
            freedom *= chance.uniform(0.15, 1)
            period_s = _chosen_period_s(passage, chance)
            played = play_score(notes, passage.metre, period_s, chance, freedom=freedom)
            severity = chance.weighted({0: 5, 0.1: 3, 0.25: 1.5, 0.6: 0.5})
        else:
            period_s = passage.period_s * np.exp(chance.normal(0, 0.08))
            if name == "arranged" and chance.happens(0.35):
                _anticipate(notes, METRES[passage.metre], chance)
            played = play_to_pulse(notes, passage.metre, period_s, chance)
            severity = chance.weighted({0: 1.5, 0.3: 3, 0.7: 3, 1.1: 2.5})
            severity *= 0.5 if name in ("grooves", "guitarists") else 1
        return replace(played, notes=misheard(played.notes, chance, severity=severity))

    def _passage(self, name: str) -> Passage:
        chance = self._chance
        if name != "arranged":
            odds = self._odds[name]
            return self._library[name][np.searchsorted(odds, chance.uniform(0, odds[-1]))]
        if not self._songs or chance.happens(0.3):  # arranging costs more than all the rest
            self._songs.append(arranged_passage(chance))
        return chance.one_of(self._songs)


def _chosen_period_s(passage: Passage, chance: Chance) -> float:
    """Return a beat near the score's. The scores hold few jigs, so some others go as quickly."""
    compound = METRES[passage.metre].units_per_beat == 3
    if compound and chance.happens(0.3):
        gaps = np.diff(np.unique(passage.notes[:, START]))
        if np.quantile(gaps, 0.25) > 0.3:
            return chance.between(0.4, 0.7)
    return float(passage.period_s * np.exp(chance.normal(-0.02, 0.21)))


def _some_parts(notes: Floats, name: str, chance: Chance) -> Floats:
    """Return all the notes, or a lone melody, the drums alone, or all but one instrument."""
    roles = notes[:, ROLE]
    choice = chance.weighted(_CHOICES_OF_PARTS)
    if choice == "tune" and name in ("arranged", "lieder", "polish ensembles"):
        kept = roles == _VOICE
    elif choice == "tune" and name in _SCORES and chance.happens(0.4):
        kept = _top_line(notes)
    elif choice == "fewer":
        kept = roles != chance.choice(roles)
    elif choice == "one" and name in ("arranged", "bands"):
        kept = roles == chance.choice(np.unique(roles))
    else:
        kept = {"drums": roles == _DRUMS, "no drums": roles != _DRUMS}.get(choice, roles >= 0)
    notes = notes[kept] if kept.sum() > 20 else notes
    if name in _SCORES and not (choice == "tune" and _VOICE in roles) and chance.happens(0.7):
        notes = notes.copy()
        notes[:, ROLE] = np.where(name == "guitar scores", notes[:, ROLE], _PIANO)
    return notes


def _top_line(notes: Floats) -> Booleans:
    """Return which notes start above all that sound, of a score in order of start and pitch."""
    nearby = (np.arange(len(notes))[:, None] + np.arange(-8, 6)).clip(0, len(notes) - 1)
    since = notes[:, [START]] - notes[nearby, START]
    sounding = (since >= 0) & (since < notes[nearby, LENGTH] - 0.02)
    return ~(sounding & (notes[nearby, PITCH] > notes[:, [PITCH]])).any(axis=1)


def _excerpt(notes: Floats, metre: int, chance: Chance, *, openings: float) -> Floats:
    """Return about `GROUPS` chords, timed from the bar line before them."""
    firsts = np.flatnonzero(np.diff(notes[:, START], prepend=-1) > 0.05)
    latest = max(len(firsts) - GROUPS, len(firsts) // 6)
    first = 0 if chance.happens(openings) else chance.whole(0, latest)
    end = firsts[first + GROUPS + 30] if first + GROUPS + 30 < len(firsts) else len(notes)
    notes = notes[firsts[first] : end].astype(float)
    notes[:, :2] = np.round(notes[:, :2] * 120) / 120
    notes[:, START] -= notes[0, START] // METRES[metre].beats * METRES[metre].beats
    notes[:, LENGTH] = np.minimum(notes[:, LENGTH], 16)
    return notes


def _anticipate(notes: Floats, metre: Metre, chance: Chance) -> None:
    """Have the band play one beat of every bar or two an eighth early, as pop does."""
    cycle = metre.beats * chance.one_of((1, 2, 2))
    pushed = chance.one_of((0, metre.beats, metre.beats // 2)) % cycle
    early = 1 / 3 if metre.units_per_beat == 3 else chance.one_of((0.5, 0.5, 0.25))
    distances = (notes[:, START] - pushed + 0.1) % cycle
    joins = (notes[:, ROLE] != _DRUMS) | ((notes[:, PITCH] == _KICK) & chance.happens(0.5))
    moved = joins & (distances < 0.2) & (notes[:, START] > 1)
    notes[moved, START] -= early
    notes[moved, LENGTH] += early


def _counted_otherwise(performance: Performance, chance: Chance) -> Performance:
    """Return it with a beat half or twice as long, as a user's hint may ask."""
    metre = METRES[performance.metre]
    if metre.units_per_beat == 3:
        factor, signature = 3.0, "3/8"
    elif metre.beats == 3:
        return performance  # which of its bars would pair up is not known
    elif metre.beats == 4 and chance.happens(0.5):
        factor, signature = 0.5, chance.one_of(("2/2", "2/4"))
    else:
        factor, signature = 2.0, "4/4"
    notes, beats = performance.notes.copy(), np.arange(len(performance.beats_s))
    notes[:, PLACE] *= factor
    beats_s = np.interp(np.arange(0, beats[-1], 1 / factor), beats, performance.beats_s)
    return Performance(notes, beats_s, METRES.index(Metre.parse(signature)))


def _targets(groups: OnsetGroups, performance: Performance) -> tuple[dict[str, Any], Floats]:
    """Return the right answers, and the beat's length as it slowly changes."""
    beats_s, notes, times_s = performance.beats_s, groups.notes, groups.times_s
    heard = np.interp(notes[:, ONSET], beats_s, np.arange(len(beats_s)))
    places = groups.mean(np.where(np.isnan(notes[:, PLACE]), heard, notes[:, PLACE]))
    nearest = np.round(places).astype(int).clip(0, len(beats_s) - 1)
    errors_s = np.abs(times_s - beats_s[nearest])
    errors_s[np.abs(places - nearest) > _ON_BEAT] = np.inf
    errors_s /= np.sqrt(groups.sizes)  # of a chord that came apart, the larger half has the beat
    least_s = np.full(len(beats_s), _ON_BEAT_S)
    np.minimum.at(least_s, nearest, errors_s)
    on_beat = errors_s == least_s[nearest]
    steps = np.round(PHASES * np.where(on_beat, nearest, places)).astype(int)
    usual_s = _median_period_s(beats_s, steps // PHASES, 17)
    changes = np.abs(np.diff(np.log(np.diff(beats_s[: steps.max() // PHASES + 3]))))
    return {
        "rubato": np.full(len(steps), np.log(0.005 + changes.mean()), np.float32),
        "beat": on_beat.astype(np.float32),
        "phase": steps % PHASES,
        "count": steps // PHASES % METRES[performance.metre].beats,
        "period": _period_bins(_median_period_s(beats_s, steps // PHASES, 3)),
        "usual_period": _period_bins(usual_s),
        "metre": np.full(len(steps), performance.metre),
        "heard": np.ones(len(steps), np.float32),
    }, usual_s


def _median_period_s(beats_s: Floats, beats: Integers, width: int) -> Floats:
    windows = sliding_window_view(np.pad(np.diff(beats_s), width // 2, "symmetric"), width)
    return np.sort(windows)[beats.clip(0, len(windows) - 1), width // 2]


def _period_bins(periods_s: Floats) -> Floats:
    places = np.interp(np.log(periods_s), np.log(PERIODS_S), np.arange(len(PERIODS_S)))
    return places.astype(np.float32)
