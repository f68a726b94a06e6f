"""Turns exact scores into something that a person might have played."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np

from ost_transcribe.music.pedal import Pedal
from training.chance import Chance
from training.music.notes import PlayedNote

_DAMPER_FALL_S = 0.01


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


def draw_pedal(notes: list[PlayedNote], chance: Chance) -> Pedal:
    """Return a pedal that is changed just after a note, and likeliest after a low one."""
    period_s, share = chance.between(0.35, 2.5), chance.uniform(0.45, 1.3)
    lowest = np.percentile([note.pitch for note in notes] or [0], 25)
    changes_s = [0.0]
    for note in sorted(notes, key=lambda note: note.onset_s):
        wait_s = period_s * chance.uniform(0.6, 1.3) * (1 if note.pitch <= lowest else 1.6)
        if note.onset_s - changes_s[-1] > wait_s:
            changes_s.append(note.onset_s)
    changes_s.append(max((note.offset_s for note in notes), default=0) + period_s)
    lag_s, pedal = chance.between(0.09, 0.3), []
    for change_s, next_s in pairwise(changes_s):
        down_s, up_s = (
            change_s + lag_s * chance.between(0.7, 1.5),
            next_s + chance.normal(0.01, 0.025),
        )
        if chance.happens(0.2):
            up_s = chance.uniform(min(down_s, up_s), up_s)
        if up_s - down_s > 0.12 and chance.happens(share):
            pedal.append((down_s, up_s))
    return pedal


def hold_with_pedal(notes: list[PlayedNote], pedal: Pedal) -> None:
    """Take the notes' ends for their keys' releases, and let the pedal hold them on."""
    downs_s = [down_s for down_s, _ in pedal]
    for note in notes:
        note.release_s = note.offset_s
        if pressed := bisect_right(downs_s, note.offset_s + _DAMPER_FALL_S):
            note.offset_s = max(note.offset_s, pedal[pressed - 1][1])


def as_one_line(notes: list[PlayedNote], chance: Chance, *, spread_s: float) -> list[PlayedNote]:
    """Return one note at a time, slurred to the next or parted from it by a small gap."""
    line: list[PlayedNote] = []
    for note in sorted(notes, key=lambda note: (note.onset_s, -note.pitch)):
        onset_s = abs(note.onset_s + chance.normal(0, spread_s))
        if not line or onset_s - line[-1].onset_s > 0.055 + 2 * spread_s:
            line.append(PlayedNote(onset_s, note.offset_s, note.pitch, note.velocity))
    detached = chance.one_of((0, 0.05, 0.3, 0.6, 0.9))
    for note, following in pairwise(line):
        if following.onset_s - note.offset_s < 0.06:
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
