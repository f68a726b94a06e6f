"""One note at a time, for an instrument that can play no more."""

import math
from dataclasses import replace

from ost_transcribe.music.notes import Note
from ost_transcribe.tracking.velocity import VELOCITY_PER_DB

_TOGETHER_S = 0.06
_CLEARLY_WEAKER_DB = 6.0


def keep_one_line(notes: list[Note]) -> list[Note]:
    """Return notes that never overlap.

    Of notes that start together the strongest stays. A later note ends the one before it, unless
    it is clearly weaker and lies wholly within it, as a stray overtone does.
    """
    line: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.onset_s, note.pitch)):
        if line and note.onset_s < line[-1].offset_s:
            held = line[-1]
            if note.onset_s - held.onset_s < _TOGETHER_S:
                line[-1] = max(note, held, key=_salience_db)
                continue
            weaker = _strength_db(held) - _strength_db(note) > _CLEARLY_WEAKER_DB
            if weaker and note.offset_s <= held.offset_s:
                continue
            line[-1] = replace(held, offset_s=note.onset_s)
        line.append(note)
    return line


def _strength_db(note: Note) -> float:
    return note.velocity / VELOCITY_PER_DB + 20 * math.log10(note.confidence or 1)


def _salience_db(note: Note) -> float:
    return _strength_db(note) + 20 * math.log10(min(note.duration_s, 0.5) + 1e-6)
