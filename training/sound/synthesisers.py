"""Plain electronic tones, from a pure sine to a sawtooth, held or decaying."""

from collections.abc import Iterator

import numpy as np
import soxr

from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.chance import Chance
from training.sound.bank import BANK_RATE_HZ, Instrument, Sample, normalise
from training.sound.filters import to_samples
from training.sound.strings import damped_sines


def synthesisers(seed: int, count: int = 16) -> Iterator[Instrument]:
    for index in range(count):
        chance = Chance(seed, 2, index)
        numbers = np.arange(1, (1, 1, 2, 3, 5, 8, 14, 30)[index % 8] + 1)
        amplitudes = numbers ** -chance.uniform(0.8, 2) * np.exp(
            2j * np.pi * chance.random(len(numbers))
        )
        rates = chance.between(0.8, 3) * (1 + 0.3 * numbers) * (index % 3 > 0)
        samples = []
        for pitch in range(24, 109, 4):
            hz = pitch_to_hz(pitch) * numbers
            tone = damped_sines(amplitudes * (hz < 7600), 2j * np.pi * hz - rates, to_samples(4))
            tone[:80] *= np.linspace(0, 1, 80)
            samples.append(
                Sample(pitch, 80, normalise(soxr.resample(tone, SAMPLE_RATE_HZ, BANK_RATE_HZ)))
            )
        yield Instrument(f"synthesiser-{index}", "synthesiser", samples)
