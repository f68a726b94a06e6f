"""Sounds that are not notes."""

import numpy as np
import soxr

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance
from training.material.bank import BANK_RATE_HZ, Sample, SampleSet
from training.sound.filters import add_at, band_of_noise, decay, equalise, rms, times_s, to_samples


def steady_noise(chance: Chance, length: int) -> Floats:
    """Return hiss or rumble of unit RMS, which may swell, start or stop."""
    if chance.happens(0.3):
        noise = band_of_noise(chance, length, chance.between(25, 4000), chance.uniform(0.6, 2))
    else:
        at_hz = np.geomspace(10, 8000, 60)
        slope_db = chance.uniform(-7, 0.5) * np.log2(at_hz)
        noise = equalise(
            chance.noise(length), at_hz, slope_db + chance.uniform(0, 3) * chance.wander(60, 5)
        )
    if chance.happens(0.3):
        swell_db = chance.uniform(1, 6) * chance.wander(length // 64 + 1, chance.between(20, 500))
        noise *= np.repeat(10 ** (swell_db / 20), 64)[:length].astype(np.float32)
    return noise / rms(noise)


def mains_hum(chance: Chance, length: int) -> Floats:
    phase = 2 * np.pi * chance.one_of((50, 60)) * times_s(length)
    unevenness_db, slope = chance.one_of((0, 8, 25)), chance.uniform(0.3, 1.5)
    even = chance.one_of((1, 1, 0.1, 4))  # a buzz has the odd partials, and a rectifier the even
    hum = np.zeros(length, np.float32)
    for number in range(1, chance.one_of((2, 4, 7, 13, 25))):
        gain = chance.gain(-unevenness_db, 0) * (1 if number % 2 else even) / number**slope
        hum += gain * np.sin(number * phase + chance.uniform(0, 6))
    return hum / rms(hum)


def knock(chance: Chance, *, longest_s: float = 0.08) -> Floats:
    """Return a click, thump or scrape that starts at about unit RMS."""
    time_constant_s = chance.between(0.0005, longest_s)
    times = times_s(to_samples(6 * time_constant_s) + 64)
    noise = band_of_noise(chance, len(times), chance.between(50, 6000), chance.uniform(0.8, 3))
    return noise * decay(times, time_constant_s)


def knocks(chance: Chance, length: int, at_s: list[float], *, longest_s: float = 0.08) -> Floats:
    sound = np.zeros(length, np.float32)
    kinds = [knock(chance, longest_s=longest_s) for _ in range(5)]
    for time_s in at_s:
        add_at(sound, chance.one_of(kinds) * chance.gain(-15, 0), time_s)
    return sound


def at_sample_rate(sample: Sample) -> Floats:
    return soxr.resample(sample.sound.astype(np.float32), BANK_RATE_HZ, SAMPLE_RATE_HZ)


def strike_samples(noises: SampleSet, chance: Chance, length: int, at_s: list[float]) -> Floats:
    """Return a few of the bank's percussion or key noises, played at these times."""
    sound = np.zeros(length, np.float32)
    kit = [at_sample_rate(chance.one_of(noises.samples)) for _ in range(chance.whole(1, 4))]
    for time_s in at_s:
        add_at(sound, chance.one_of(kit) * chance.gain(-10, 0), time_s)
    return sound
