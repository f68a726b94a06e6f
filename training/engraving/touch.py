"""What a pianist does to single lines and chords, which notation has to see through.

Each function changes `rows`, the played notes, which lie in the order of the written `notes`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ost_transcribe.analysis.beat_tracking.features import KEY_UP, OFFSET, ONSET, VELOCITY
from ost_transcribe.arrays import Floats
from training.chance import Chance


def part_the_lines(rows: Floats, notes: NDArray[Any], chance: Chance) -> None:
    """Give each voice its own weight and touch."""
    lines = 2 * notes["staff"] + (notes["voice"] > 0)
    rows[:, VELOCITY] += (chance.normal((5, -2, -3, -2), 3.5) * chance.uniform(0, 1.4))[lines]
    held_s = rows[:, KEY_UP] - rows[:, ONSET]
    touch = np.where(chance.random(4) < 0.2, chance.uniform(0.45, 0.9, 4), 1)
    shortened_s = held_s * (1 - np.where(held_s < 0.7, touch[lines], 1))
    rows[:, OFFSET] -= shortened_s * (rows[:, OFFSET] == rows[:, KEY_UP])
    rows[:, KEY_UP] -= shortened_s


def roll_chords(rows: Floats, notes: NDArray[Any], chance: Chance) -> None:
    """Break some chords, above all those wider than a hand, so that the top note is on time."""
    across_hands = chance.happens(0.25)
    chords = 2 * notes["start"] + notes["staff"] * (not across_hands)
    timed = notes["end"] > notes["start"]
    names, sizes = np.unique(chords[timed], return_counts=True)
    habit = chance.one_of((0, 0, 0.01, 0.1))
    for name in names[sizes > 2]:
        chord = np.flatnonzero(timed & (chords == name))
        wide = notes["pitch"][chord[-1]] - notes["pitch"][chord[0]] > 14 and not across_hands
        if np.ptp(rows[chord[0], :OFFSET]) > 0.25 and chance.happens(0.6 if wide else habit):
            ranks = np.arange(len(chord)) - chance.uniform(0.3, 1) * (len(chord) - 1)
            rows[chord, ONSET] += ranks * chance.uniform(0.03, 0.09)


def spread_hands(rows: Floats, notes: NDArray[Any], chance: Chance) -> None:
    """Let one hand, most often the left, come early on some chords that last."""
    chords = np.unique(notes["start"], return_inverse=True)[1]
    count = chords.max() + 1
    leads_s = chance.normal(0.04, 0.04, count) * (chance.random(count) < chance.uniform(0, 0.3))
    room_s = np.diff(np.bincount(chords, rows[:, ONSET]) / np.bincount(chords), prepend=-1)
    leads_s = np.clip(leads_s, -0.4 * np.roll(room_s, -1).clip(0), 0.4 * room_s.clip(0))
    rows[:, : OFFSET + 1] -= (leads_s[chords] * notes["staff"])[:, None]


def vary_graces(rows: Floats, notes: NDArray[Any], chance: Chance) -> None:
    """Crush grace notes or take time over them, and often hold them into the next note."""
    graces = notes["end"] == notes["start"]
    pace, legato = chance.between(0.55, 1.7), chance.between(0.6, 1.8)
    for start in np.unique(notes["start"][graces]):
        own = np.flatnonzero(graces & (notes["start"] == start))
        mains = ~graces & (notes["start"] == start) & (notes["staff"] == notes["staff"][own[0]])
        if mains.any():
            main_s = rows[mains, ONSET][-1]
            leads_s = (main_s - rows[own, ONSET]).clip(0.02) * pace * chance.between(0.8, 1.25)
            held_s = legato * leads_s.min() * chance.uniform(0.7, 1.4, len(own))
            rows[own, ONSET] = main_s - leads_s.clip(max=0.9)
            rows[own, KEY_UP] = rows[own, ONSET] + held_s.clip(0.03, 0.4)
            rows[own, OFFSET] = rows[own][:, [KEY_UP, OFFSET]].max(axis=1)


def hold_basses(rows: Floats, notes: NDArray[Any], chance: Chance) -> None:
    """Keep a finger on the lowest notes of the left hand's broken chords, each until the next."""
    left = np.flatnonzero((notes["staff"] == 1) & (notes["end"] > notes["start"]))
    if len(left) < 2:
        return
    pitches, onsets_s = notes["pitch"][left], rows[left, ONSET]
    habit = chance.wander(len(left), 40) > chance.uniform(-1, 0.5)
    for at in np.flatnonzero(habit & (np.diff(onsets_s, append=np.inf) < 0.4)):
        rises = pitches[at + 1 : at + 9] - pitches[at]
        passed = np.argmin((rises > 2) & (rises <= 12))
        if passed > 1:
            until_s = onsets_s[at + passed] + chance.uniform(-0.1, 0.1)
            ends = left[at], slice(KEY_UP, OFFSET + 1)
            rows[ends] = rows[ends].clip(min=until_s)
