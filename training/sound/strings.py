"""Pianos and guitars from a model of stiff strings: far more of them than any bank has."""

from dataclasses import dataclass

import numpy as np
import soxr

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from ost_transcribe.methods.dictionary import partial_ratios
from training.chance import Chance
from training.material.bank import BANK_RATE_HZ, Sample, SampleSet, normalise
from training.sound.filters import band_of_noise, decay, rms, times_s, to_samples

_BODY_HZ = np.geomspace(20, 8000, 300)
_BLOCK_SAMPLES = 400


@dataclass(frozen=True)
class _String:
    pitch: int
    inharmonicity: float
    struck_at: float
    """As a share of the length. Partials with a node there are weak."""
    brightness_hz: float
    rolloff: float
    decay_s: float
    unison_cents: float
    knock: float


def modelled_piano(seed: int) -> SampleSet:
    return SampleSet(f"model-piano-{seed}", "piano", _piano(Chance(0, seed)), 0.35)


def modelled_guitar(seed: int) -> SampleSet:
    return SampleSet(f"model-guitar-{seed}", "guitar", _guitar(Chance(1, seed)), 0.6)


def _piano(chance: Chance) -> list[Sample]:
    body_db = _body_db(chance, chance.between(60, 190))
    bass_stiffness, treble_stiffness = chance.between(6e-5, 7e-4), chance.between(2e-4, 4.5e-4)
    hardness, sustain, knock = (
        chance.between(0.7, 1.6),
        chance.between(0.6, 1.4),
        chance.gain(-26, -14),
    )
    unison_cents = chance.between(0.4, 2.5)
    samples = []
    for pitch in range(21 + chance.whole(0, 1), 109, 3):
        stiffness = bass_stiffness * np.exp((21 - pitch) / 15) + treble_stiffness * np.exp(
            (pitch - 60) / 12
        )
        for velocity in (35, 65, 100):
            string = _String(
                pitch=pitch,
                inharmonicity=stiffness,
                struck_at=1 / chance.uniform(7, 9.5),
                brightness_hz=hardness * 850 * 2 ** ((velocity - 65) / 45 + (pitch - 60) / 36),
                rolloff=0.3,
                decay_s=sustain * min(0.55 * 2 ** ((60 - pitch) / 20), 1.6),
                unison_cents=unison_cents,
                knock=knock * 2 ** (max(pitch - 60, -12) / 16),
            )
            samples.append(Sample(pitch, velocity, _sound(string, body_db, chance, 5.0)))
    return samples


def _guitar(chance: Chance) -> list[Sample]:
    body_db = _body_db(chance, chance.between(70, 130))
    brightness_hz, sustain = chance.between(1000, 6000), chance.between(0.5, 1.6)
    struck_at, rolloff = chance.uniform(0.1, 0.27), chance.uniform(0.7, 1.4)
    samples = []
    for pitch in range(39 + chance.whole(0, 1), 85, 2):
        for velocity in (50, 100):
            string = _String(
                pitch=pitch,
                inharmonicity=chance.between(1e-5, 1.6e-4),
                struck_at=struck_at * chance.between(0.8, 1.5),
                brightness_hz=brightness_hz * 2 ** ((velocity - 80) / 60),
                rolloff=rolloff,
                decay_s=sustain * 0.5 * 2 ** ((55 - pitch) / 24),
                unison_cents=chance.between(0.2, 2),
                knock=chance.gain(-24, -6),
            )
            samples.append(Sample(pitch, velocity, _sound(string, body_db, chance, 3.5)))
    return samples


def _body_db(chance: Chance, lowest_hz: float) -> Floats:
    """Return a soundboard's response: resonances, and little radiation below its lowest."""
    resonances_db = 3.5 * chance.wander(300, 2) + 2.5 * chance.wander(300, 25)
    return resonances_db - 10 * np.log10(1 + (lowest_hz / _BODY_HZ) ** 5)


def _sound(string: _String, body_db: Floats, chance: Chance, duration_s: float) -> Floats:
    hz = pitch_to_hz(string.pitch) * partial_ratios(string.inharmonicity, 60)
    hz = hz[hz < 7600]
    numbers = np.arange(1, len(hz) + 1)
    amplitudes = (
        np.abs(np.sin(np.pi * numbers * string.struck_at)) + 0.06
    ) / numbers**string.rolloff
    amplitudes /= 1 + (hz / string.brightness_hz) ** 2.4
    amplitudes *= 10 ** ((np.interp(hz, _BODY_HZ, body_db) + chance.normal(0, 2, len(hz))) / 20)
    rates = (0.8 + 0.06 * numbers + (hz / 2500) ** 2) / string.decay_s
    # A prompt sound, and two quieter modes that ring on and beat against it.
    length = to_samples(duration_s)
    tone = np.zeros(length, np.float32)
    for gain, slowness in ((1, 1), (0.2, 4), (0.12, 5)):
        spread = np.exp(chance.normal(0, 0.35, (2, len(hz))))
        detuned_hz = hz * 2 ** (chance.normal(0, string.unison_cents) / 1200)
        phases = np.exp(2j * np.pi * chance.random(len(hz)))
        poles = 2j * np.pi * detuned_hz - rates * spread[0] / slowness
        tone += damped_sines(gain * amplitudes * spread[1] * phases, poles, length)
    times = times_s(to_samples(0.4))
    thud = band_of_noise(chance, len(times), chance.between(120, 600), 1.5)
    click = band_of_noise(chance, len(times), string.brightness_hz, 1.2)
    knock = thud * decay(times, chance.between(0.02, 0.08)) + click * decay(times, 0.008)
    tone[: len(times)] += string.knock * rms(tone[:1600]) * knock
    tone[:48] *= np.linspace(0, 1, 48)
    return normalise(soxr.resample(tone, SAMPLE_RATE_HZ, BANK_RATE_HZ))


def damped_sines(amplitudes: np.ndarray, poles: np.ndarray, length: int) -> Floats:
    """Return the real part of sum(amplitude * exp(pole * t)), as one matrix product."""
    # Powers by repeated products are much quicker than complex exponentials.
    step = np.exp(poles / SAMPLE_RATE_HZ)
    within = np.vander(step, _BLOCK_SAMPLES, increasing=True)
    starts = np.vander(step**_BLOCK_SAMPLES, length // _BLOCK_SAMPLES + 1, increasing=True)
    return ((amplitudes * starts.T) @ within).real.ravel()[:length].astype(np.float32)
