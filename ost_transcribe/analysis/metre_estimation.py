"""The time signature of a piece whose beats are known."""

import numpy as np

from ost_transcribe.analysis.accents import Attacks
from ost_transcribe.analysis.bars import find_downbeats
from ost_transcribe.analysis.beats import beat_phases, share_near
from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Metre

_COMPOUND_SHARE = 0.18
_TRIPLE_LEAD = 0.08  # most music is in four


def estimate_metre(beats_s: Floats, strengths: Floats, attacks: Attacks) -> Metre:
    """Return 4/4, 3/4, 6/8 or 9/8. `strengths` are the beats' claims to begin a bar."""
    accents = find_downbeats(strengths, 3)[1] - find_downbeats(strengths, 4)[1]
    patterns = _beat_patterns(beats_s, attacks)
    repeats = sum(_likeness(patterns, 3 * n) - _likeness(patterns, 4 * n) for n in (1, 2)) / 2
    triple = accents + repeats > _TRIPLE_LEAD
    # Swing fills only the last third of a beat, and is written in simple time.
    phases = beat_phases(attacks, beats_s)
    if min(share_near(phases, (third,)) for third in (1 / 3, 2 / 3)) > _COMPOUND_SHARE:
        return Metre(9 if triple else 6, 8)
    return Metre(3 if triple else 4, 4)


def _beat_patterns(beats_s: Floats, attacks: Attacks) -> Floats:
    """Return for each beat what happens on each of its quarters, less the usual."""
    slots = np.round(4 * np.interp(attacks.times_s, beats_s, np.arange(len(beats_s)))).astype(int)
    patterns = np.zeros((4 * len(beats_s), 4))
    patterns[slots] = np.column_stack(
        [np.ones(len(slots)), attacks.weight, attacks.length, attacks.bass]
    )
    patterns = patterns.reshape(len(beats_s), -1)
    return patterns - patterns.mean(axis=0)


def _likeness(patterns: Floats, lag: int) -> float:
    if lag >= len(patterns):
        return 0.0
    return float(np.mean(patterns[lag:] * patterns[:-lag]) / (np.mean(patterns**2) + 0.003))
