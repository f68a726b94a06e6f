"""Turns exact scores into something that a person might have played."""

from itertools import pairwise

import numpy as np

from training.chance import Chance
from training.music.notes import PlayedNote


def shape_dynamics(notes: list[PlayedNote], chance: Chance, *, spread: float) -> None:
    """Give the notes swells, uneven touch and a melody that stands out."""
    swell = chance.uniform(38, 95) + chance.uniform(2, 14) * chance.wander(1000, 25)
    voicing = chance.uniform(-0.1, 0.5)
    for note in notes:
        touch = chance.normal(0, spread) + voicing * np.clip(note.pitch - 62, -12, 18)
        note.velocity = max(swell[int(10 * note.onset_s)] + touch, chance.uniform(18, 32))


def loosen_timing(notes: list[PlayedNote], chance: Chance, *, spread_s: float) -> None:
    """Spread the chords, and articulate from staccato to overlapping legato."""
    held = chance.weighted({1.05: 3, 0.9: 2, 0.6: 1, 0.35: 0.7})
    for note in notes:
        duration_s = note.duration_s * min(held * chance.between(0.8, 1.2), 1.15)
        note.onset_s = abs(note.onset_s + chance.normal(0, spread_s))
        note.offset_s = note.onset_s + max(duration_s, chance.uniform(0.05, 0.1))


def hold_with_pedal(notes: list[PlayedNote], chance: Chance) -> None:
    """Extend the notes to the next change of the sustain pedal, which follows a note."""
    onsets_s = sorted(note.onset_s for note in notes)
    period_s, share = chance.between(0.5, 2.5), chance.uniform(0.6, 1.2)
    lifts_s = [0.0]
    for onset_s in onsets_s:
        if onset_s - lifts_s[-1] > period_s * chance.uniform(0.7, 1.6):
            lifts_s.append(onset_s + chance.uniform(-0.03, 0.08))
    lifts_s.append(max(onsets_s, default=0) + period_s)
    pressed = chance.random(len(lifts_s) + 1) < share
    for note in notes:
        index = int(np.searchsorted(lifts_s, note.offset_s))
        if (
            0 < index < len(lifts_s)
            and pressed[index]
            and note.offset_s > lifts_s[index - 1] + 0.12
        ):
            note.offset_s = lifts_s[index]


def as_one_line(notes: list[PlayedNote], chance: Chance, *, spread_s: float) -> list[PlayedNote]:
    """Return one note at a time, slurred to the next or parted from it by a small gap."""
    line: list[PlayedNote] = []
    for note in sorted(notes, key=lambda note: (note.onset_s, -note.pitch)):
        onset_s = abs(note.onset_s + chance.normal(0, spread_s))
        if not line or onset_s - line[-1].onset_s > 0.08 + 2 * spread_s:
            line.append(PlayedNote(onset_s, note.offset_s, note.pitch, note.velocity))
    detached = chance.one_of((0.05, 0.3, 0.6, 0.9))
    for note, following in pairwise(line):
        if following.onset_s - note.offset_s < 0.08:
            note.offset_s = following.onset_s
            if chance.happens(detached):
                note.offset_s -= min(chance.between(0.015, 0.14), 0.35 * note.duration_s)
    return line


def let_ring(notes: list[PlayedNote]) -> None:
    """Close the short gaps before repeated notes, as when a string is not damped first."""
    sounding: dict[int, PlayedNote] = {}
    for note in sorted(notes, key=lambda note: note.onset_s):
        earlier = sounding.get(round(note.pitch))
        if earlier and note.onset_s - earlier.offset_s < 0.07:
            earlier.offset_s = note.onset_s
        sounding[round(note.pitch)] = note
