"""One note at a time, for an instrument that can play no more."""

import math
from dataclasses import replace

from ost_transcribe.tracking.tracker import TrackedNote

_TOGETHER_S = 0.06
_CLEARLY_WEAKER_DB = 6.0


def keep_one_line(notes: list[TrackedNote]) -> list[TrackedNote]:
    """Return notes that never overlap.

    Of notes that start together the strongest stays. A later note ends the one before it, unless
    it is clearly weaker and lies wholly within it, as a stray overtone does.
    """
    line: list[TrackedNote] = []
    for note in sorted(notes, key=lambda note: (note.onset_s, note.pitch)):
        if line and note.onset_s < line[-1].offset_s:
            held = line[-1]
            lead_db = _salience_db(held) - _salience_db(note)
            if note.onset_s - held.onset_s < _TOGETHER_S:
                line[-1] = held if lead_db >= 0 else note
                continue
            doubt_db = 20 * math.log10(held.confidence / note.confidence)
            weaker = doubt_db + held.loudness_db - note.loudness_db > _CLEARLY_WEAKER_DB
            if weaker and note.offset_s <= held.offset_s:
                continue
            line[-1] = replace(held, offset_s=note.onset_s)
        line.append(note)
    return line


def _salience_db(note: TrackedNote) -> float:
    return note.loudness_db + 20 * math.log10(note.confidence * min(note.duration_s, 0.5))
