"""Spoils a table of notes in the ways that transcription and bare note files do."""

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import (
    KEY_UP,
    OFFSET,
    ONSET,
    PITCH,
    ROLE,
    ROLES,
    VELOCITY,
)
from ost_transcribe.arrays import Floats
from ost_transcribe.music.instruments import DRUM_KIT, DRUMS, UNNAMED, VOICE
from training.bars.playing import PLACE
from training.chance import Chance

_DRUMS, _UNNAMED, _VOICE = map(ROLES.index, (DRUMS, UNNAMED, VOICE))
_DRUM_KEYS = [drum.key for drum in DRUM_KIT]


def misheard(notes: Floats, chance: Chance, *, severity: float) -> Floats:
    """Return the notes with some missed, added and moved. A `severity` of 1 is a dense mix.

    An added note's place in beats is NaN, unless it starts with a true one.
    """
    if severity:
        notes = _without_some(notes, chance, severity)
        notes = np.concatenate([notes, _false_notes(notes, chance, severity)])
        _blur(notes, chance, severity)
    pitched = notes[:, ROLE] != _DRUMS
    if chance.happens(0.35):
        notes[pitched, ROLE] = _UNNAMED
    elif severity:
        confused = pitched & (chance.random(len(notes)) < chance.uniform(0, 0.3 * severity))
        notes[confused, ROLE] = chance.integers(1, _DRUMS, confused.sum())
    if chance.happens(0.15):
        notes[:, VELOCITY] = 80
    if chance.happens(0.4 if severity else 0.2):  # the pedal is heard only as longer notes
        notes[:, KEY_UP] = notes[:, OFFSET]
    notes[:, PITCH] = notes[:, PITCH].clip(0, 127)
    notes[:, VELOCITY] = notes[:, VELOCITY].clip(1, 127)
    return notes[np.argsort(notes[:, ONSET], kind="stable")]


def _without_some(notes: Floats, chance: Chance, severity: float) -> Floats:
    """Quiet and short notes go first, and some parts and drums are heard worse than others."""
    roles, pitches = notes[:, ROLE].astype(int), notes[:, PITCH].astype(int)
    risk = severity * chance.uniform(0.05, 0.7, len(ROLES))[roles]
    of_drum = severity * chance.random(128) ** 3 * np.where(np.arange(128) < 41, 0.5, 1)
    risk = np.where(roles == _DRUMS, of_drum[pitches.clip(0, 127)], risk)
    risk *= np.exp((notes[:, VELOCITY].mean() - notes[:, VELOCITY]) / 50)
    risk *= np.exp(0.4 * chance.wander(len(notes), 40))
    kept = chance.random(len(notes)) > np.minimum(risk, 0.92)
    kept[0] = True
    return notes[kept]


def _false_notes(notes: Floats, chance: Chance, severity: float) -> Floats:
    """Return overtones, held notes struck again with others, and notes from nowhere."""
    count = int(len(notes) * severity * chance.uniform(0, 0.35))
    false = notes[chance.integers(len(notes), size=count)]
    others = notes[chance.integers(len(notes), size=count)]
    kind = chance.choice(3, count, p=chance.dirichlet((2, 3, 1.5)))
    pitched = false[:, ROLE] != _DRUMS
    false[:, PITCH] += pitched * chance.choice((12, -12, 19, 7, 1, -1), count)
    borrowed = (kind == 1) | ~pitched
    false[borrowed, PITCH:PLACE] = others[borrowed, PITCH:PLACE]
    if chance.happens(0.15):  # consonants and picks are taken for drums
        hits = chance.random(count) < 0.3
        false[hits, ROLE], false[hits, PITCH] = _DRUMS, chance.choice(_DRUM_KEYS, hits.sum())
    false[:, ONSET] += (kind == 2) * chance.uniform(0.04, 0.5, count)
    false[kind == 2, PLACE] = np.nan
    false[:, KEY_UP] = false[:, OFFSET] = false[:, ONSET] + 0.05 + chance.exponential(0.15, count)
    false[:, VELOCITY] -= chance.uniform(0, 25)
    return false


def _blur(notes: Floats, chance: Chance, severity: float) -> None:
    count = len(notes)
    spread_s = np.where(
        notes[:, ROLE] == _DRUMS, 0.004, 0.003 + chance.uniform(0, 0.016) * severity
    )
    spread_s += (notes[:, ROLE] == _VOICE) * chance.uniform(0.005, 0.035)
    lengths_s = notes[:, [KEY_UP, OFFSET]] - notes[:, [ONSET]]
    lengths_s *= np.exp(chance.normal(-0.2 * severity, 0.15 + 0.4 * severity, (count, 1)))
    notes[:, ONSET] += spread_s * chance.standard_t(5, count)
    notes[:, [KEY_UP, OFFSET]] = notes[:, [ONSET]] + np.maximum(lengths_s, 0.04)
    notes[:, VELOCITY] += chance.normal(0, chance.uniform(2, 6 + 10 * severity), count)
    if chance.happens(0.5):  # drums come out with few degrees of loudness
        drums = notes[:, ROLE] == _DRUMS
        notes[drums, VELOCITY] = 80 + 0.3 * (notes[drums, VELOCITY] - 80)
