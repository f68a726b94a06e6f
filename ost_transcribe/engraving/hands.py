"""Which staff each note goes on."""

import numpy as np

from ost_transcribe.analysis.accents import group_chords
from ost_transcribe.arrays import Booleans, Floats

_G3, _G4, _MIDDLE_C = 55, 67, 60
_SPLITS = np.arange(52, 73)
_HAND_SPAN = 12
_MOVE_COST = 0.08
_OFF_CENTRE_COST = 0.003
_IDLE_HAND_COST = 0.9


def needs_two_staves(pitches: Floats) -> bool:
    return bool(len(pitches) and pitches.min() < _G3 and pitches.max() > _G4)


def lower_staff(onsets_s: Floats, pitches: Floats) -> Booleans:
    """Return which notes lie below a dividing pitch that moves to keep out of the music's way."""
    chords = np.split(pitches, group_chords(onsets_s)[1:])
    moves = _MOVE_COST * np.abs(_SPLITS[:, None] - _SPLITS)
    totals, origins = np.zeros(len(_SPLITS)), []
    for index, chord in enumerate(chords):
        options = totals + moves
        origins.append(options.argmin(axis=1))
        totals = options.min(axis=1) + _split_costs(chord, chords[max(index - 1, 0)])
    chosen = [int(totals.argmin())]
    for origin in origins[:0:-1]:
        chosen.append(int(origin[chosen[-1]]))
    return pitches < np.repeat(_SPLITS[chosen[::-1]], [len(chord) for chord in chords])


def _split_costs(chord: Floats, previous: Floats) -> Floats:
    below = chord < _SPLITS[:, None]
    costs = _OFF_CENTRE_COST * (_SPLITS - _MIDDLE_C) ** 2
    for hand in (below, ~below):
        span = np.where(hand, chord, 0).max(axis=1) - np.where(hand, chord, 127).min(axis=1)
        costs = costs + 0.5 * np.maximum(span - _HAND_SPAN, 0)
        costs += _IDLE_HAND_COST * (len(chord) == 2) * ~hand.any(axis=1)
    # A line that moves by step, and notes that lie close together, belong to one hand.
    nearby = np.concatenate([chord, previous])
    crossed = below[:, :, None] != (nearby < _SPLITS[:, None])[:, None]
    closeness = np.maximum(5 - np.abs(chord[:, None] - nearby), 0)
    return costs + 0.15 * (crossed * closeness).sum(axis=(1, 2))
