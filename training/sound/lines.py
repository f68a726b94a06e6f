"""Winds, bowed strings and slides of random timbre."""

from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats
from training.chance import Chance
from training.music.notes import PlayedNote
from training.sound.additive import (
    line_envelope,
    partials_hz,
    sum_partials,
    to_sample_rate,
    unit_power,
)
from training.sound.filters import band_of_noise
from training.sound.pitch_curves import CONTROL_RATE_HZ, CONTROL_SAMPLES, line_curve, smooth, span
from training.sound.sampler import velocity_db


def play_line(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return a wind or bowed instrument of random timbre."""
    steps = length // CONTROL_SAMPLES + 2
    hz = partials_hz(line_curve(notes, chance, steps, sung=False))
    numbers = np.arange(1, len(hz) + 1)[:, None]
    envelope = line_envelope(notes, chance, steps, attack_s=chance.between(0.015, 0.09))
    body_hz = np.geomspace(30, 20_000, 300)
    body_db = chance.uniform(2, 7) * chance.wander(300, 22) + chance.uniform(0, 5) * chance.wander(
        300, 2.5
    )
    body_db -= 10 * np.log10(1 + (chance.between(80, 450) / body_hz) ** 4)
    body_db -= 10 * np.log10(1 + (body_hz / chance.between(700, 4000)) ** chance.uniform(2, 5))
    gains_db = np.interp(hz, body_hz, body_db) - chance.uniform(1, 7) * np.log2(numbers)
    if chance.happens(0.25):  # a cylindrical bore
        gains_db -= chance.uniform(10, 28) * (numbers % 2 == 0) * np.exp(-hz / 1800)
    for note in notes:
        gains_db[:, span(note.onset_s, note.offset_s + 0.05)] += chance.normal(0, 2, numbers.shape)
    unsteadiness_db = chance.uniform(0.3, 2.5)
    gains_db += unsteadiness_db * np.array(
        [chance.wander(steps, chance.between(10, 80)) for _ in hz]
    )
    amplitudes = unit_power(10 ** (gains_db / 20))
    # High partials start late and stop early.
    nearby_peak = smooth(envelope, 0.3) + envelope + 1e-6
    amplitudes *= np.minimum(2 * envelope / nearby_peak + 1e-3, 1) ** (
        chance.uniform(0, 0.5) * np.log2(numbers)
    )
    sound = sum_partials(hz, amplitudes * envelope, chance, length)
    breath = band_of_noise(chance, length, chance.between(800, 4000), 1.5) * chance.gain(-48, -24)
    attacks = 1 + chance.uniform(0, 6) * np.abs(np.gradient(envelope)) / nearby_peak * 20
    return sound + breath * to_sample_rate(envelope * attacks, length)


def slide(chance: Chance, length: int) -> tuple[Floats, list[PlayedNote]]:
    """Return one tone that rests and slides slowly by turns, and a note for each semitone."""
    steps = length // CONTROL_SAMPLES + 2
    times_s, pitches = [0.0], [float(chance.whole(43, 80))]
    while times_s[-1] < steps / CONTROL_RATE_HZ:
        interval = chance.whole(1, 8) * (1 if pitches[-1] < chance.uniform(45, 80) else -1)
        times_s.append(times_s[-1] + chance.uniform(0.15, 0.8))
        times_s.append(times_s[-1] + max(abs(interval) / chance.between(1, 8), 0.4))
        pitches += [pitches[-1], pitches[-1] + interval]
    curve = np.interp(np.arange(steps) / CONTROL_RATE_HZ, times_s, pitches)
    first = chance.whole(10, 100)
    borders = [first, *(first + 1 + np.flatnonzero(np.diff(np.round(curve[first:])))), steps]
    notes = [
        PlayedNote(a / CONTROL_RATE_HZ, b / CONTROL_RATE_HZ, round(curve[a]))
        for a, b in pairwise(borders)
    ]
    hz = partials_hz(curve)[: chance.whole(1, 20)]
    amplitudes = unit_power((hz / hz[0]) ** -chance.uniform(0.7, 2))
    envelope = np.clip((np.arange(steps) - first) / 4, 0, 1) * 10 ** (
        velocity_db(notes[0].velocity) / 20
    )
    return sum_partials(hz, amplitudes * envelope, chance, length), notes
