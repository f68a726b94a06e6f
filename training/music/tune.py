"""A song's melody: phrases on the beat grid that lean towards the chords' notes."""

from itertools import pairwise

import numpy as np

from training.chance import Chance
from training.music.feel import Feel
from training.music.harmony import Harmony
from training.music.notes import PlayedNote

_SHORTEST_NOTE_S = 0.105


def tune(feel: Feel, harmony: Harmony, chance: Chance, *, low: int, high: int) -> list[PlayedNote]:
    pitches = np.array(harmony.scale(low, high))
    density, repeating = chance.between(0.3, 1.6), chance.between(0.3, 2.5)
    resting, held = chance.one_of((0, 0.1, 0.4)), chance.one_of((1, 1, 1, 0.85))
    phrase_steps = feel.steps_per_bar * (2 if feel.step_s * feel.steps_per_bar > 1.3 else 4)
    rhythms = [_phrase_rhythm(feel, chance, density, phrase_steps) for _ in range(3)]
    pitch, notes = float(chance.one_of(pitches.tolist())), []
    for start in range(0, feel.steps - phrase_steps + feel.steps_per_bar, phrase_steps):
        if chance.happens(resting):
            continue
        for step, end in pairwise(start + step for step in chance.one_of(rhythms)):
            distance = np.abs(pitches - pitch)
            weights = np.where(distance == 0, repeating, np.exp(-(distance - 2).clip(0) / 1.3))
            weights += 0.01 * (distance < 13)
            if feel.accent(step) > 0 or end - step > 2:
                weights *= np.where(np.isin(pitches % 12, list(harmony.at(step).classes)), 3, 1)
            pitch = float(chance.choice(pitches, p=weights / weights.sum()))
            notes.append(feel.note(step, step + held * (end - step), pitch, chance.normal(82, 6)))
    return notes


def _phrase_rhythm(feel: Feel, chance: Chance, density: float, length: int) -> list[int]:
    """Return the steps of a phrase's notes, and last the step where it breathes."""
    first, last = chance.one_of((0, 0, *feel.eighths)), length - chance.whole(1, length // 4)
    final = last - chance.whole(2, max(length // chance.one_of((2, 4, 4)), 2))
    steps: list[int] = []
    for bar in range(0, length, feel.steps_per_bar):
        for place in feel.rhythm(chance, density):
            step = bar + place - (chance.whole(1, 2) if chance.happens(0.15) else 0)
            apart = not steps or (step - steps[-1]) * feel.step_s > _SHORTEST_NOTE_S
            if first <= step <= final and apart:
                steps.append(step)
    return [*steps, last]
