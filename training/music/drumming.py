"""Drum patterns for each style, with ghost notes, fills and crashes."""

from training.chance import Chance
from training.music.feel import Feel
from training.music.notes import PlayedNote

KICK, SIDE_STICK, SNARE, CLAP = 36, 37, 38, 39
CLOSED_HAT, PEDAL_HAT, OPEN_HAT = 42, 44, 46
CRASH, RIDE, RIDE_BELL = 49, 51, 53
TOMS = HIGH_TOM, MID_TOM, LOW_TOM = 48, 45, 43

_Pattern = list[tuple[int, int, float]]
"""The step in the bar, the key and the velocity of each hit."""


def drum_part(feel: Feel, chance: Chance) -> list[PlayedNote]:
    phrase, filling = chance.one_of((2, 2, 4, 4)), chance.one_of((0.1, 0.6, 0.9))
    crashing, strength = chance.one_of((0, 0.3, 0.8)), chance.uniform(0.75, 1.1)
    notes: list[PlayedNote] = []
    patterns: list[_Pattern] = []
    filled = False
    for bar in range(feel.bars):
        if not patterns or (bar % phrase == 0 and chance.happens(0.3)):
            shared = _cymbals(feel, chance) + _snare(feel, chance)
            patterns = [shared + _kick(feel, chance) for _ in range(chance.whole(1, 2))]
        hits = [hit for hit in patterns[bar % len(patterns)] if chance.happens(0.97)]
        if chance.happens(0.9 if filled else crashing / (1 if bar % phrase == 0 else 6)):
            hits = [hit for hit in hits if hit[0] or hit[1] == KICK] + [(0, CRASH, 105)]
        if filled := bar % phrase == phrase - 1 and chance.happens(filling):
            start = chance.one_of(feel.beats)
            hits = [hit for hit in hits if hit[0] < start] + _fill(feel, chance, start)
        for place, key, velocity in hits:
            step = bar * feel.steps_per_bar + place
            notes.append(feel.note(step, step + 1, key, strength * chance.normal(velocity, 6)))
    return notes


def _kick(feel: Feel, chance: Chance) -> _Pattern:
    if feel.style == "disco" or chance.happens(0.2):
        steps = feel.beats
    elif feel.style == "metal" and chance.happens(0.5):
        steps = chance.one_of((feel.eighths, feel.quickest))
    elif feel.style == "reggae" and chance.happens(0.6):
        steps = feel.backbeats
    elif feel.style in ("country", "waltz", "shuffle") and chance.happens(0.7):
        steps = [beat for beat in feel.beats if beat not in feel.backbeats]
    else:
        steps = sorted(set(feel.rhythm(chance, chance.uniform(0.3, 0.7))) - set(feel.backbeats))
    velocity = 55 if feel.style == "jazz" else 100
    return [(step, KICK, velocity + 7 * feel.accent(step)) for step in steps]


def _snare(feel: Feel, chance: Chance) -> _Pattern:
    gentle = feel.style in ("ballad", "reggae", "latin", "waltz")
    key = chance.weighted({SNARE: 8, SIDE_STICK: 5 if gentle else 0.6, CLAP: 0.6})
    steps = feel.backbeats
    if feel.style in ("jazz", "latin"):
        return [(step, key, chance.uniform(45, 90)) for step in feel.rhythm(chance, 0.35)[1:]]
    if chance.happens(0.12):
        steps = chance.one_of((feel.beats, feel.beats[-2:-1], [], [*steps, steps[0] + 2]))
    ghosts = chance.uniform(0.2, 1) * chance.happens(
        0.5 if feel.style in ("funk", "country") else 0.1
    )
    return [(step, key, 105.0) for step in steps] + [
        (step, SNARE, chance.uniform(38, 60))
        for step in feel.quickest
        if step not in steps and chance.happens(ghosts)
    ]


def _cymbals(feel: Feel, chance: Chance) -> _Pattern:
    if feel.style == "jazz":
        steps = feel.beats + [beat + 2 for beat in feel.backbeats]
        return [(s, RIDE, 80.0) for s in steps] + [(s, PEDAL_HAT, 75) for s in feel.backbeats]
    key = chance.weighted({CLOSED_HAT: 8, OPEN_HAT: 1.7, RIDE: 4.5, CRASH: 0.4, LOW_TOM: 1, 0: 4})
    offbeats = [step for step in feel.eighths if step not in feel.beats]
    pulses = (feel.eighths, feel.beats, feel.quickest, offbeats, feel.rhythm(chance, 1.3))
    steps = pulses[1 if key == CRASH else chance.weighted({0: 6, 1: 2.5, 2: 2, 3: 0.6, 4: 1})]
    lean, velocity = chance.uniform(0, 22), chance.uniform(65, 95)
    hits: _Pattern = [(step, key, velocity + lean * feel.accent(step)) for step in steps if key]
    if key == CLOSED_HAT and chance.happens(0.7 if feel.style == "disco" else 0.3):
        opened = offbeats if feel.style == "disco" else [chance.one_of(offbeats)]
        hits = [(step, OPEN_HAT if step in opened else key, v) for step, _, v in hits]
    if chance.happens(0.12):  # the hand that keeps time plays the snare too
        hits = [hit for hit in hits if hit[0] not in feel.backbeats]
    if key == RIDE and chance.happens(0.2):
        hits = [(step, RIDE_BELL if step in feel.beats else key, v) for step, _, v in hits]
    if key in (RIDE, 0) and chance.happens(0.3):
        hits += [(step, PEDAL_HAT, 70) for step in feel.backbeats]
    return hits


def _fill(feel: Feel, chance: Chance, start: int) -> _Pattern:
    pulse = range(feel.steps_per_bar) if chance.happens(0.6) else feel.eighths
    steps = [step for step in pulse if step >= start and chance.happens(0.85)]
    keys = chance.one_of(((SNARE,), (SNARE, *TOMS), TOMS, TOMS[1:], (SNARE, LOW_TOM, KICK)))
    hits: _Pattern = [
        (step, keys[index * len(keys) // len(steps)], chance.uniform(75, 115))
        for index, step in enumerate(steps)
    ]
    if chance.happens(0.25):  # both hands at once
        hits += [(step, LOW_TOM if key == SNARE else SNARE, v) for step, key, v in hits]
    return hits + [(step, KICK, 95) for step in feel.beats if step >= start and chance.happens(0.4)]
