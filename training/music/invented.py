"""Random music over a random harmony: the intervals and rhythms that real scores rarely have."""

from collections.abc import Iterator

import numpy as np

from ost_transcribe.music.instruments import GUITAR
from training.chance import Chance
from training.music.notes import PlayedNote

_SCALES = ((0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 11), (0, 3, 5, 7, 10), tuple(range(12)))
_CHORDS = (
    *[(0, 4, 7), (0, 3, 7)] * 3,
    *[(0, 4, 7, 10), (0, 3, 7, 10), (0, 4, 7, 11), (0, 3, 6, 9), (0, 7), (0, 5, 7), (0, 2, 4, 9)],
)
_MELODIC_STEPS = {
    1: 3.5,
    -1: 4,
    2: 1,
    -2: 1,
    3: 0.6,
    -3: 0.5,
    4: 0.3,
    -4: 0.3,
    7: 0.2,
    -7: 0.2,
}


def melody(
    chance: Chance, duration_s: float, *, low: int, high: int, beat_s: float, rests: float = 0.12
) -> list[PlayedNote]:
    """Return one line that mostly moves by step, with repeated notes, leaps and rests."""
    key, scale = chance.whole(0, 11), chance.one_of(_SCALES)
    pitches = [pitch for pitch in range(low, high + 1) if (pitch - key) % 12 in scale]
    index, time_s, notes = chance.whole(0, len(pitches) - 1), chance.uniform(0.05, 0.6), []
    steps = _MELODIC_STEPS | {0: chance.weighted({0.5: 2, 2.2: 6, 15: 1})}
    while time_s < duration_s:
        length_s = beat_s * chance.weighted({0.5: 3, 1: 5, 1.5: 0.7, 2: 1.5, 4: 0.4})
        length_s = max(0.06, length_s * chance.between(0.88, 1.14))
        notes.append(PlayedNote(time_s, time_s + length_s, pitches[index]))
        time_s += length_s + (chance.between(0.1, 0.9) if chance.happens(rests) else 0)
        step = chance.weighted(steps)
        index = index + step if 0 <= index + step < len(pitches) else index - step
        index = int(np.clip(index, 0, len(pitches) - 1))
    return notes


def chorale(
    chance: Chance, duration_s: float, ranges: list[tuple[int, int]]
) -> list[list[PlayedNote]]:
    """Return a line for each range, moving together from chord to chord."""
    beat_s = chance.between(0.3, 1.0)
    pitches = [chance.whole(low, high) for low, high in ranges]
    lines: list[list[PlayedNote]] = [[] for _ in ranges]
    for start_s, end_s, classes in _harmony(chance, duration_s, beat_s):
        breath_s = chance.uniform(0.1, 0.25) * beat_s if chance.happens(0.15) else 0
        for voice, (low, high) in enumerate(ranges):
            tones = [pitch for pitch in range(low, high + 1) if pitch % 12 in classes]
            aim = pitches[voice] + chance.normal(0, 2.2)
            pitch = pitches[voice] = tones[int(np.argmin(np.abs(np.array(tones) - aim)))]
            if chance.happens(0.2):
                middle_s = (start_s + end_s) / 2
                passing = pitch + chance.one_of((-2, -1, 1, 2))
                lines[voice].append(PlayedNote(start_s, middle_s, pitch))
                lines[voice].append(PlayedNote(middle_s, end_s - breath_s, passing))
            else:
                lines[voice].append(PlayedNote(start_s, end_s - breath_s, pitch))
    return lines


def keyboard_textures(chance: Chance, duration_s: float) -> list[PlayedNote]:
    """Return two or three hands' worth of chords, arpeggios, octaves and runs."""
    notes: list[PlayedNote] = []
    harmony = list(_harmony(chance, duration_s, chance.between(0.5, 2.0)))
    step_s = chance.between(0.08, 0.35)
    centres = [chance.whole(26, 55), chance.whole(60, 100), chance.whole(50, 72)]
    for centre in centres[: chance.whole(2, 3)]:
        texture = chance.one_of(("chords", "arpeggio", "octaves", "line"))
        low, high = centre - 8, centre + 10
        if texture in ("octaves", "line"):
            beat_s = step_s * chance.one_of((2, 2, 4))
            line = melody(chance, duration_s, low=low, high=high, beat_s=beat_s)
            notes += line
            if texture == "octaves":
                notes += [PlayedNote(n.onset_s, n.offset_s, n.pitch + 12) for n in line]
            continue
        pulse_s = step_s * (chance.one_of((2, 2, 4, 8)) if texture == "chords" else 1)
        for start_s, end_s, classes in harmony:
            reach = high if texture == "chords" else high + 12
            tones = [pitch for pitch in range(low, reach + 1) if pitch % 12 in classes]
            chord = chance.permutation(tones)[: chance.whole(1, 4)].tolist()
            pattern = tones + tones[-2:0:-1] if chance.happens(0.6) else chord
            for count, time_s in enumerate(np.arange(start_s, end_s - pulse_s / 2, pulse_s)):
                struck = chord if texture == "chords" else [pattern[count % len(pattern)]]
                notes += [PlayedNote(time_s, time_s + pulse_s, pitch) for pitch in struck]
    return notes


def scattered(chance: Chance, duration_s: float) -> list[PlayedNote]:
    """Return lone notes or a slow scale anywhere on the keyboard, and often at its very ends."""
    low, high = chance.one_of(((21, 108), (21, 108), (21, 36), (92, 108), (92, 108)))
    onsets_s = np.arange(chance.uniform(0.05, 0.5), duration_s, chance.between(0.15, 1.2))
    pitches = chance.integers(low, high + 1, len(onsets_s))
    if chance.happens(0.4):
        pitches = low + (pitches[0] + chance.one_of((1, -1)) * np.arange(len(onsets_s))) % (
            high + 1 - low
        )
    lengths_s = np.diff(onsets_s, append=duration_s) * chance.uniform(0.5, 1)
    return [
        PlayedNote(*note)
        for note in zip(onsets_s, onsets_s + lengths_s, pitches.tolist(), strict=True)
    ]


def strumming(chance: Chance, duration_s: float) -> list[PlayedNote]:
    """Return strummed or picked guitar chords. A string stops when it is played again."""
    notes: list[PlayedNote] = []
    pulse_s, sweep_s = chance.between(0.1, 0.4), chance.between(0.002, 0.016)
    picked, damping = chance.happens(0.25), chance.one_of((0, 0, 0.3, 0.8))
    for start_s, end_s, classes in _harmony(chance, duration_s, pulse_s * chance.whole(4, 8)):
        fret = chance.one_of((0, 0, 1, 3, 5, 7, 9))
        shape = [
            next(pitch for pitch in range(string + fret, 128) if pitch % 12 in classes)
            for string in GUITAR.open_strings[chance.whole(0, 2) :]
        ]
        ringing: dict[int, PlayedNote] = {}
        for count, time_s in enumerate(np.arange(start_s, end_s - pulse_s / 2, pulse_s)):
            if count and chance.happens(0.25):
                continue
            strings = list(range(len(shape)))[:: -1 if count % 2 else 1]
            strings = [chance.one_of(strings)] if picked else strings[: chance.whole(2, 8)]
            stop_s = end_s - chance.uniform(0.02, 0.08)
            if chance.happens(damping):
                stop_s = time_s + pulse_s * chance.uniform(0.5, 0.9)
            for order, string in enumerate(strings):
                onset_s = time_s + order * sweep_s
                if string in ringing:
                    ringing[string].offset_s = min(ringing[string].offset_s, onset_s)
                ringing[string] = PlayedNote(onset_s, stop_s, shape[string])
                notes.append(ringing[string])
    return notes


def _harmony(
    chance: Chance, duration_s: float, beat_s: float
) -> Iterator[tuple[float, float, set[int]]]:
    """Yield the start, end and pitch classes of each chord."""
    time_s, root = chance.uniform(0.05, 0.5), chance.whole(0, 11)
    while time_s < duration_s:
        length_s = beat_s * chance.weighted({1: 5, 2: 1})
        yield time_s, time_s + length_s, {(root + step) % 12 for step in chance.one_of(_CHORDS)}
        time_s += length_s
        root += chance.one_of((0, 5, 5, 7, 7, 2, -2, 3, -3, 1))
