"""Whole songs with known parts, beats and chords, for every network to learn from."""

from dataclasses import dataclass

from ost_transcribe.arrays import Floats
from ost_transcribe.music.chord import Chord
from training.chance import Chance
from training.music.accompaniment import Accompanist
from training.music.drumming import drum_part
from training.music.feel import Feel
from training.music.harmony import Harmony
from training.music.notes import PlayedNote
from training.music.tune import tune

_ROLES = {"strum": 5, "keys": 3.5, "arpeggio": 2, "pad": 2.2, "stabs": 0.9, "lead": 1.5}


@dataclass(frozen=True)
class Song:
    feel: Feel
    parts: list[tuple[str, list[PlayedNote]]]
    """Each part's role: tune, bass, drums, power_chords or one of `_ROLES`."""
    chords: list[Chord]
    harmony: Harmony

    @property
    def beats_s(self) -> Floats:
        return self.feel.step_times_s[: self.feel.steps + 1 : self.feel.steps_per_beat]

    @property
    def downbeats_s(self) -> Floats:
        return self.beats_s[:: self.feel.metre.beats]


def arrange(chance: Chance, duration_s: float, harmony_type: type[Harmony] = Harmony) -> Song:
    """Return a song that lasts a bar or two longer than `duration_s`, played a little loosely."""
    feel = Feel.draw(chance, duration_s)
    harmony = harmony_type(feel, chance)
    accompanist = Accompanist(feel, harmony, chance)
    band, low = chance.happens(0.82), chance.whole(43, 64)
    parts = [("drums", drum_part(feel, chance))] if chance.happens(0.93 if band else 0.1) else []
    if chance.happens(0.95 if band else 0.2):
        parts.append(("bass", accompanist.bass()))
    if chance.happens(0.85):
        parts.append(("tune", tune(feel, harmony, chance, low=low, high=low + 14)))
    roles = _ROLES | {"power_chords": {"rock": 7, "metal": 25}.get(feel.style, 0.6) * band}
    for index in range(chance.weighted({1: 3, 2: 4, 3: 2, 4: 0.7} if band else {1: 3, 2: 1})):
        role = chance.weighted(roles | ({} if index else {"lead": 0}))
        if role == "lead":
            low = chance.whole(52, 72)
            parts.append((role, tune(feel, harmony, chance, low=low, high=low + 17)))
        else:
            parts.append((role, getattr(accompanist, role)()))
    for role, notes in parts:
        _loosen(notes, chance, spread_s=chance.between(0.002, 0.025 if role == "tune" else 0.012))
    times_s = feel.step_times_s
    chords = [
        Chord(float(times_s[c.start]), float(times_s[min(c.end, feel.steps)]), c.label)
        for c in harmony.chords
        if c.start < feel.steps
    ]
    return Song(feel, parts, chords, harmony)


def _loosen(notes: list[PlayedNote], chance: Chance, *, spread_s: float) -> None:
    """Move the notes off the grid. Those of one chord move together."""
    lean_s = chance.normal(0, spread_s)
    errors_s = lean_s + chance.normal(0, spread_s, 4096)
    for note in notes:
        note.onset_s += errors_s[round(25 * note.onset_s) % 4096] + chance.normal(0, spread_s / 4)
        note.offset_s += errors_s[round(25 * note.offset_s) % 4096]
        note.onset_s = max(note.onset_s, 0.0)
        note.offset_s = max(note.offset_s, note.onset_s + 0.04)
