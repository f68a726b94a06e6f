"""Small signal helpers for the renderer."""

import numpy as np
import scipy.fft
import scipy.signal

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance


def to_samples(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE_HZ)


def times_s(length: int) -> Floats:
    return np.arange(length, dtype=np.float32) / SAMPLE_RATE_HZ


def rms(sound: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(sound, dtype=np.float32)))) + 1e-9


def active_rms(sound: Floats) -> float:
    """Return the RMS while there is sound, however long the rests are."""
    powers = np.square(sound[: len(sound) // 1600 * 1600]).reshape(-1, 1600).mean(axis=1)
    return float(np.sqrt(powers[powers >= 0.01 * powers.max()].mean())) + 1e-9


def decay(times: Floats, time_constant_s: Floats | float) -> Floats:
    """Return exp(-t / constant), held above the denormal numbers, which are very slow."""
    return np.exp(-np.minimum(times / time_constant_s, 16))


def add_at(mix: Floats, sound: Floats, time_s: float) -> None:
    """Add as much of `sound` as falls inside `mix`."""
    start = to_samples(time_s)
    inside = sound[max(-start, 0) : max(len(mix) - start, 0)]
    mix[max(start, 0) :][: len(inside)] += inside


def low_pass(sound: Floats, cutoff_hz: float) -> Floats:
    pole = np.exp(-2 * np.pi * cutoff_hz / SAMPLE_RATE_HZ)
    return scipy.signal.lfilter([1 - pole], [1, -pole], sound + 1e-12).astype(np.float32)


def equalise(sound: Floats, at_hz: Floats, gains_db: Floats) -> Floats:
    """Return `sound` through a zero-phase filter with these gains, interpolated."""
    size = scipy.fft.next_fast_len(len(sound), real=True)
    gains = np.interp(scipy.fft.rfftfreq(size, 1 / SAMPLE_RATE_HZ), at_hz, 10 ** (gains_db / 20))
    return scipy.fft.irfft(scipy.fft.rfft(sound, size) * gains.astype(np.float32), size)[
        : len(sound)
    ]


def band_of_noise(chance: Chance, length: int, centre_hz: float, octaves: float) -> Floats:
    """Return noise of unit RMS in a bell-shaped band."""
    at_hz = np.geomspace(10, SAMPLE_RATE_HZ / 2, 80)
    gains_db = -6 * (np.log2(at_hz / centre_hz) / octaves) ** 2 + 3 * chance.wander(80, 3)
    noise = equalise(chance.noise(length), at_hz, np.maximum(gains_db, -70))
    return noise / rms(noise)
