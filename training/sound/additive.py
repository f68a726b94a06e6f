"""One line as a sum of partials over a continuous pitch curve."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.chance import Chance
from training.music.notes import PlayedNote
from training.sound.pitch_curves import CONTROL_RATE_HZ, CONTROL_SAMPLES, span
from training.sound.sampler import velocity_db


def line_envelope(
    notes: list[PlayedNote], chance: Chance, steps: int, *, attack_s: float
) -> Floats:
    """Return the line's amplitude. It dips between notes, and always before a repeated one."""
    envelope = np.zeros(steps)
    release_s = chance.between(0.01, 0.04)
    previous = None
    for note in notes:
        where = span(note.onset_s - 0.008, note.offset_s + 5 * release_s)
        times = np.arange(len(envelope[where])) / CONTROL_RATE_HZ
        shape = 1 - np.exp(-times / (0.5 * attack_s * chance.between(0.6, 1.6)))
        if previous and note.onset_s - previous.offset_s < 0.01:
            repeated = abs(note.pitch - previous.pitch) < 0.8
            dip = chance.uniform(0.45, 0.95) if repeated else chance.uniform(0, 0.7)
            shape = 1 - dip * (1 - shape)
            before = envelope[span(note.onset_s - chance.uniform(0.03, 0.08), note.onset_s - 0.008)]
            before *= 1 - dip * np.linspace(0, 1, len(before)) ** 2
            envelope[where.start :] = 0
        shape *= np.exp(-np.maximum(times - note.duration_s + release_s, 0) / release_s)
        swell_db = 1.5 * chance.wander(len(times), 60) + chance.normal(-1.5, 3) * times / (
            times.max(initial=0) + 0.2
        )
        shape *= 10 ** ((velocity_db(note.velocity) + swell_db) / 20)
        envelope[where] = np.maximum(envelope[where], shape)
        if note.onset_s - (previous.offset_s if previous else 0) > 0.15 and chance.happens(0.4):
            # A note can creep in before it is heard to start.
            creep = envelope[span(note.onset_s - chance.uniform(0.04, 0.15), note.onset_s + 0.02)]
            rise = (
                shape.max(initial=0)
                * chance.gain(-24, -12)
                * np.linspace(0.1, 1, len(creep)) ** 1.5
            )
            np.maximum(creep, rise, out=creep)
        previous = note
    return envelope


def partials_hz(curve: Floats) -> Floats:
    fundamental_hz = pitch_to_hz(curve)
    count = int(np.clip(7800 / np.percentile(fundamental_hz, 25), 2, 36))
    return np.arange(1, count + 1)[:, None] * fundamental_hz


def unit_power(amplitudes: Floats) -> Floats:
    return amplitudes * np.sqrt(2 / np.sum(amplitudes**2, axis=0))


def sum_partials(hz: Floats, amplitudes: Floats, chance: Chance, length: int) -> Floats:
    cycles = np.cumsum(to_sample_rate(hz[0], length), dtype=float) / SAMPLE_RATE_HZ
    phase = (2 * np.pi * (cycles % 1)).astype(np.float32)
    sound = np.zeros(length, np.float32)
    for number, amplitude in enumerate(
        np.where((hz < 7800) & (amplitudes > 1e-7), amplitudes, 0), 1
    ):
        sound += to_sample_rate(amplitude, length) * np.sin(number * phase + chance.uniform(0, 6))
    return sound


def to_sample_rate(control: Floats, length: int) -> Floats:
    blend = np.arange(CONTROL_SAMPLES, dtype=np.float32) / CONTROL_SAMPLES
    pairs = np.stack([control[:-1], control[1:]], axis=1).astype(np.float32)
    return (pairs @ np.stack([1 - blend, blend])).ravel()[:length]
