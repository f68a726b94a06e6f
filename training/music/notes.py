"""The notes that the renderer plays, and that become the labels."""

from dataclasses import dataclass


@dataclass
class PlayedNote:
    onset_s: float
    offset_s: float
    pitch: float
    velocity: float = 80.0
    release_s: float | None = None
    """On a piano, where the key comes up. The pedal may hold the note on to `offset_s`."""

    @property
    def duration_s(self) -> float:
        return self.offset_s - self.onset_s


def tidy(notes: list[PlayedNote], *, end_s: float, low: int, high: int) -> list[PlayedNote]:
    """Return playable notes in time order: in range, and ended when their key is struck again."""
    kept: list[PlayedNote] = []
    sounding: dict[int, PlayedNote] = {}
    for note in sorted(notes, key=lambda note: note.onset_s):
        key = round(note.pitch)
        if not (low <= key <= high and 0 <= note.onset_s < end_s - 0.05):
            continue
        if earlier := sounding.get(key):
            if note.onset_s - earlier.onset_s < 0.05:
                earlier.offset_s = max(earlier.offset_s, min(note.offset_s, end_s))
                continue
            earlier.offset_s = min(earlier.offset_s, note.onset_s)
        note.offset_s = min(max(note.offset_s, note.onset_s + 0.04), end_s)
        note.velocity = min(max(note.velocity, 12), 127)
        sounding[key] = note
        kept.append(note)
    return kept
