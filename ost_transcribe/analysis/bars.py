"""How many beats make a bar, and which of them come first."""

import numpy as np

from ost_transcribe.analysis.accents import ON_BEAT_S, Attacks, Harmony
from ost_transcribe.arrays import Floats, Integers

_ODD_BAR_COST = 6.0
_OPENING_BONUS = 2.0


def attack_at(attacks: Attacks, times_s: Floats) -> tuple[Integers, Floats]:
    """Return the attack nearest to each time, and 1 where it falls on that time or else 0."""
    nearest = np.searchsorted((attacks.times_s[1:] + attacks.times_s[:-1]) / 2, times_s)
    return nearest, (np.abs(attacks.times_s[nearest] - times_s) < ON_BEAT_S).astype(float)


def downbeat_strengths(beats_s: Floats, attacks: Attacks, harmony: Harmony) -> Floats:
    """Return each beat's claim to begin a bar, with a mean of 0: new harmony, bass and length."""
    nearest, struck = attack_at(attacks, beats_s)
    period_s = float(np.median(np.diff(beats_s)))
    accent = 0.6 + 0.7 * attacks.length + 0.3 * attacks.gap + 0.8 * attacks.bass
    strengths = struck * accent[nearest] + 1.8 * harmony.change(beats_s, period_s)
    strengths += 1.8 * harmony.change(beats_s, 2 * period_s)
    return strengths - strengths.mean()


def find_downbeats(strengths: Floats, beats_per_bar: int) -> tuple[Integers, float]:
    """Return the indices of the downbeats, and the mean strength that they gather for each beat.

    A bar of another length costs dearly. It absorbs a fermata, or a beat that was tracked wrongly,
    which would otherwise displace every later bar line.
    """
    lengths = np.arange(max(beats_per_bar - 2, 1), 2 * beats_per_bar)
    costs = (_ODD_BAR_COST * (lengths != beats_per_bar)).tolist()
    best, previous = strengths.tolist(), [-1] * len(strengths)
    best[0] += _OPENING_BONUS
    for beat in range(beats_per_bar, len(best)):
        options = zip((beat - lengths).tolist(), costs, strict=True)
        score, previous[beat] = max(
            (best[start] - cost, start) for start, cost in options if start >= 0
        )
        best[beat] += score
    last = max(range(max(len(best) - beats_per_bar, 0), len(best)), key=best.__getitem__)
    downbeats = [last]
    while previous[downbeats[-1]] >= 0:
        downbeats.append(previous[downbeats[-1]])
    return np.array(downbeats[::-1]), best[last] / len(best)
