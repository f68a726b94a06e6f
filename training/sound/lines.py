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


def play_line(notes: list[PlayedNote], chance: Chance, length: int, *, bowed: bool) -> Floats:
    """Return a wind or bowed instrument of random timbre."""
    steps = length // CONTROL_SAMPLES + 2
    curve = line_curve(notes, chance, steps, sung=False, vibrato_scale=0.5 if bowed else 0.15)
    hz = partials_hz(curve)
    numbers = np.arange(1, len(hz) + 1)[:, None]
    envelope = line_envelope(
        notes, chance, steps, attack_s=chance.between(0.015, 0.06) * (1 + bowed)
    )
    body_hz = np.geomspace(30, 20_000, 300)
    body_db = chance.uniform(2, 7) * chance.wander(300, 22) + (
        chance.uniform(3, 6) if bowed else chance.uniform(0, 1.5)
    ) * chance.wander(300, 2.5 - bowed)
    body_db -= 10 * np.log10(1 + (chance.between(80, 450) / body_hz) ** 4)
    body_db -= 10 * np.log10(1 + (body_hz / chance.between(700, 4000)) ** chance.uniform(2, 5))
    gains_db = np.interp(hz, body_hz, body_db) - chance.uniform(1, 7) * np.log2(numbers)
    if not bowed and chance.happens(0.35):  # a cylindrical bore
        gains_db -= chance.uniform(10, 28) * (numbers % 2 == 0) * np.exp(-hz / 1800)
    for note in notes:
        gains_db[:, span(note.onset_s, note.offset_s + 0.05)] += chance.normal(0, 2, numbers.shape)
    unsteadiness_db = chance.uniform(0.3, 1.3) * (1 + 1.5 * bowed)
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


def plain_line(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return a dead steady tone that slurs between notes, and only dips before a repeated one."""
    steps = length // CONTROL_SAMPLES + 2
    curve, envelope, dips = np.full(steps, notes[0].pitch, float), np.zeros(steps), np.zeros(steps)
    depth, width_s = chance.uniform(0.28, 0.9), chance.between(0.012, 0.06)
    always_tongued = chance.happens(0.3)
    for previous, note in zip([None, *notes], notes, strict=False):
        where = span(note.onset_s, note.offset_s)
        curve[where.start :], envelope[where] = note.pitch, 10 ** (velocity_db(note.velocity) / 20)
        if previous and (always_tongued or abs(previous.pitch - note.pitch) < 0.5):
            dips[span(note.onset_s - 0.7 * width_s, note.onset_s + 0.3 * width_s)] = depth
    hz = partials_hz(smooth(curve, chance.between(0.008, 0.03)))[: chance.one_of((3, 8, 36, 36))]
    numbers = np.arange(1, len(hz) + 1)[:, None]
    hollow = np.where(numbers % 2, 1, chance.one_of((1, 1, 0.1)))
    amplitudes = unit_power(hollow * numbers ** -chance.uniform(0.8, 2))
    tongued = smooth(envelope * (1 - dips), chance.between(0.008, 0.03))
    return sum_partials(hz, amplitudes * tongued, chance, length)


def slide(chance: Chance, length: int) -> tuple[Floats, list[PlayedNote]]:
    """Return one tone that rests and slides slowly by turns, and a note for each semitone."""
    steps = length // CONTROL_SAMPLES + 2
    times_s, pitches = [0.0], [float(chance.whole(43, 80))]
    widest = chance.one_of((8, 40))
    while times_s[-1] < steps / CONTROL_RATE_HZ:
        interval = chance.whole(1, widest) * (1 if pitches[-1] < chance.uniform(45, 80) else -1)
        times_s.append(times_s[-1] + chance.uniform(0.15, 0.8))
        times_s.append(times_s[-1] + max(abs(interval) / chance.between(1.5, widest / 6 + 7), 0.4))
        pitches += [pitches[-1], min(max(pitches[-1] + interval, 33), 102)]
    curve = np.interp(np.arange(steps) / CONTROL_RATE_HZ, times_s, pitches)
    first = chance.whole(10, 100)
    borders = [first, *(first + 1 + np.flatnonzero(np.diff(np.round(curve[first:])))), steps]
    notes = [
        PlayedNote(a / CONTROL_RATE_HZ, b / CONTROL_RATE_HZ, round(curve[a]))
        for a, b in pairwise(borders)
    ]
    hz = partials_hz(curve)[: chance.one_of((1, 1, 3, 8, 20))]
    amplitudes = unit_power((hz / hz[0]) ** -chance.uniform(0.7, 2))
    envelope = np.clip((np.arange(steps) - first) / 4, 0, 1) * 10 ** (
        velocity_db(notes[0].velocity) / 20
    )
    return sum_partials(hz, amplitudes * envelope, chance, length), notes
