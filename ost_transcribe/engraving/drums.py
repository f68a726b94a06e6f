"""A drum kit on five lines: the hands' stems up, and the feet's down."""

import numpy as np

from ost_transcribe.arrays import Integers
from ost_transcribe.engraving.notation import Event, Head
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT

_FEET = (35, 36, 44)
# Where General MIDI's keys stand as if in the treble clef, and the shapes of their heads.
_PLACES = {
    (35, 36): ("F", 4, None),
    (38, 40): ("C", 5, None),
    (37, 39): ("C", 5, "x"),
    (42,): ("G", 5, "x"),
    (44,): ("D", 4, "x"),
    (46,): ("G", 5, "circle-x"),
    (41, 43): ("A", 4, None),
    (45, 47): ("D", 5, None),
    (48, 50): ("E", 5, None),
    (51, 59): ("F", 5, "x"),
    (53,): ("F", 5, "diamond"),
    (49, 52, 55, 57): ("A", 5, "x"),
}
_PLACE_OF_KEY = {key: place for keys, place in _PLACES.items() for key in keys}
_OTHER_PERCUSSION = ("B", 4, "triangle")


def drum_voices(keys: Integers, starts: Integers) -> list[list[Event]]:
    """Return the hands and the feet. A stroke lasts until the next, within its beat."""
    feet = np.isin(keys, _FEET)
    return [_voice(keys[limbs], starts[limbs]) for limbs in (~feet, feet)]


def _voice(keys: Integers, starts: Integers) -> list[Event]:
    events: list[Event] = []
    for start, key in sorted(set(zip(starts.tolist(), keys.tolist(), strict=True))):
        if not events or events[-1].start < start:
            if events:
                events[-1].end = min(events[-1].end, start)
            events.append(Event(start, start - start % TICKS_PER_BEAT + TICKS_PER_BEAT, []))
        letter, octave, shape = _PLACE_OF_KEY.get(key, _OTHER_PERCUSSION)
        events[-1].heads.append(Head(key, letter, 0, octave, shape))
    return events
