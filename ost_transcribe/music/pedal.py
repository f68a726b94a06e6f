"""What the sustain pedal does to notes."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace

from ost_transcribe.music.notes import Note

Pedal = list[tuple[float, float]]
"""The times at which it goes down and comes up again."""


def sustained(
    notes: list[Note], pedal: Sequence[tuple[float, float]], silences_s: Sequence[float] = ()
) -> list[Note]:
    """Return notes that end at their keys' releases as they sound.

    Each is held until the pedal lifts, its key is struck again or one of `silences_s` comes.
    """
    if not pedal:
        return notes
    downs_s, silences_s = [down_s for down_s, _ in pedal], [*silences_s, math.inf]
    next_strikes_s: dict[float, float] = {}
    sounding = []
    for note in sorted(notes, key=lambda note: -note.onset_s):
        release_s = offset_s = note.offset_s
        press = bisect_right(downs_s, release_s) - 1
        lifted_now = press > 0 and pedal[press - 1][1] == release_s
        if press >= 0 and release_s < pedal[press][1] and not lifted_now:
            silence_s = silences_s[bisect_left(silences_s, release_s)]
            offset_s = min(pedal[press][1], next_strikes_s.get(note.pitch, math.inf), silence_s)
        next_strikes_s[note.pitch] = note.onset_s
        if offset_s > note.onset_s:
            held = release_s < offset_s
            sounding.append(replace(note, offset_s=offset_s, release_s=release_s if held else None))
    return sorted(sounding)
