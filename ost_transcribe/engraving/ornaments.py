"""Notes that take no written time: grace notes, and the extra notes of trills and the like."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Booleans, Integers
from ost_transcribe.engraving.network import ORNAMENT, PLAIN
from ost_transcribe.engraving.performance import Performance

_LONGEST_TRILL_STEP_S = 0.2
_LONGEST_GRACE_S = 0.25
_MOST_GRACES = 6


@dataclass(frozen=True)
class Ornaments:
    """By the index of the note that they decorate."""

    graces: dict[int, list[int]]
    signs: dict[int, str]
    timed: Booleans
    """Which notes are left to take written time."""


def find_ornaments(played: Performance, roles: Integers) -> Ornaments:
    """Take the roles guessed for one staff. A note that cannot play its role stays a plain one."""
    timed = np.ones(len(played), bool)
    signs = {}
    for main, extras in _alternations(played, roles).items():
        if len(extras) >= 2:
            below = played.pitches[extras[0]] < played.pitches[main]
            short_sign = "mordent" if below else "inverted-mordent"
            signs[main] = "trill-mark" if len(extras) > 2 else short_sign
            timed[extras] = False
    graces: defaultdict[int, list[int]] = defaultdict(list)
    main, following_s = -1, np.inf
    for index in np.flatnonzero(timed)[::-1].tolist():
        leads_in = following_s - played.onsets_s[index] < _LONGEST_GRACE_S
        fits = leads_in and index not in signs and len(graces[main]) < _MOST_GRACES
        if roles[index] != PLAIN and fits:
            graces[main].insert(0, index)
            timed[index] = False
        main = index if timed[index] else main
        following_s = played.onsets_s[index]
    for main, sign in signs.items():
        steps = (played.pitches[graces[main]] - played.pitches[main]).tolist()
        if sign == "mordent" and steps in ([1], [2]):  # a mordent that is entered from above
            signs[main], graces[main] = "turn", []
    return Ornaments(dict(graces), signs, timed)


def _alternations(played: Performance, roles: Integers) -> dict[int, list[int]]:
    """Return the ornament notes that go to and fro after each plain one."""
    runs: defaultdict[int, list[int]] = defaultdict(list)
    latest: dict[int, tuple[float, int]] = {}  # by pitch: when it was played, and for which note
    rows = zip(played.onsets_s.tolist(), played.pitches.tolist(), roles.tolist(), strict=True)
    for index, (onset_s, pitch, role) in enumerate(rows):
        main = index
        if role == ORNAMENT:
            beside = (latest.get(pitch + step, (-np.inf, index)) for step in (-2, -1, 1, 2))
            before_s, owner = max(beside)
            if onset_s - before_s < _LONGEST_TRILL_STEP_S:
                run = [owner, *runs[owner][-2:]]
                if len(run) < 2 or played.pitches[run[-2]] == pitch:
                    main = owner
                    runs[main].append(index)
        latest[pitch] = onset_s, main
    return runs
