"""What a studio does to a track: amplifiers, compression, modulation and echo."""

import numpy as np
import scipy.signal
import soxr

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, decibels
from training.chance import Chance
from training.sound.additive import to_sample_rate
from training.sound.filters import active_rms, equalise, low_pass, times_s, to_samples
from training.sound.pitch_curves import CONTROL_RATE_HZ, CONTROL_SAMPLES, envelope_of

_AT_HZ = np.geomspace(15, 8000, 120)


def tone(sound: Floats, chance: Chance, *, lowest_hz: float, tilt_db: float = 0) -> Floats:
    """Return the sound through an equaliser, with about `tilt_db` more in each higher octave."""
    gains_db = chance.uniform(1, 4.5) * chance.wander(120, 16)
    gains_db += chance.normal(tilt_db, 1.2) * np.log2(_AT_HZ.clip(200) / 500)
    return equalise(sound, _AT_HZ, gains_db - 10 * np.log10(1 + (lowest_hz / _AT_HZ) ** 4))


def overdrive(sound: Floats, chance: Chance, drive_db: float) -> Floats:
    """Return the sound through two clipping stages, oversampled so that it does not alias."""
    tight = sound - chance.uniform(0.5, 1) * low_pass(sound, chance.between(100, 900))
    driven = soxr.resample(tight, 1, 3, "LQ") * (10 ** (drive_db / 20) / active_rms(tight))
    bias = chance.uniform(0, 0.5)
    clipped = np.tanh(chance.uniform(0.7, 2) * (np.tanh(driven + bias) - float(np.tanh(bias))))
    clipped = soxr.resample(clipped, 3, 1, "LQ")[: len(sound)]
    return clipped - low_pass(clipped, 40)


def through_cabinet(sound: Floats, chance: Chance, response: Floats | None) -> Floats:
    """Return the sound through a measured loudspeaker, or else through a random one."""
    if response is not None:
        return scipy.signal.oaconvolve(sound, response)[: len(sound)]
    gains_db = 2.5 * chance.wander(120, 1.5) + 3 * chance.wander(120, 12)
    gains_db += chance.uniform(0, 9) * np.exp(-(np.log2(_AT_HZ / chance.uniform(2000, 3500)) ** 2))
    gains_db -= 10 * np.log10(1 + (_AT_HZ / chance.uniform(3000, 6000)) ** 8 + (85 / _AT_HZ) ** 4)
    return equalise(sound, _AT_HZ, gains_db)


def compress(sound: Floats, chance: Chance, *, most_db: float = 18) -> Floats:
    level_db = decibels(envelope_of(sound))
    over_db = np.maximum(level_db - np.percentile(level_db, 98) + chance.uniform(3, most_db), 0)
    release_db = chance.between(25, 250) / CONTROL_RATE_HZ * np.arange(len(over_db))
    held_db = np.maximum.accumulate(over_db + release_db) - release_db
    pole = np.exp(-1 / (CONTROL_RATE_HZ * chance.between(0.001, 0.03)))
    reduction_db = chance.uniform(0.5, 0.9) * scipy.signal.lfilter([1 - pole], [1, -pole], held_db)
    return sound * to_sample_rate(10 ** (-reduction_db / 20), len(sound))


def limit(sound: Floats, chance: Chance) -> Floats:
    ceiling = active_rms(sound) * chance.gain(6, 14)
    return ceiling * np.tanh(sound / ceiling)


def chorus(sound: Floats, chance: Chance) -> Floats:
    """Return the sound with a copy whose delay wanders, as a pedal or a second take gives."""
    steps = len(sound) // CONTROL_SAMPLES + 2
    period = chance.between(40, 300)
    delays = chance.uniform(100, 400) + chance.between(0.05, 0.35) * period * chance.wander(
        steps, period
    )
    places = np.arange(len(sound))
    copy = np.interp(places - to_sample_rate(delays, len(sound)), places, sound)
    return sound + chance.gain(-8, 0) * copy.astype(np.float32)


def tremolo(sound: Floats, chance: Chance) -> Floats:
    phase = 2 * np.pi * chance.uniform(3, 8) * times_s(len(sound))
    return sound * (1 + chance.uniform(0.1, 0.45) * np.sin(phase))


def echo(sound: Floats, chance: Chance) -> Floats:
    delay, gain = to_samples(chance.between(0.07, 0.5)), chance.gain(-22, -9)
    dull, wet = low_pass(sound, chance.between(1500, SAMPLE_RATE_HZ)), sound.copy()
    for repeat in range(1, chance.whole(2, 4)):
        wet[repeat * delay :] += gain * 0.4 ** (repeat - 1) * dull[: -repeat * delay]
    return wet
