"""Singers: formants, syllables and breath."""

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
from training.sound.filters import add_at, band_of_noise, rms, to_samples
from training.sound.pitch_curves import CONTROL_SAMPLES, line_curve, smooth, span
from training.sound.sampler import velocity_db

# The first four formants of an adult male's vowels, and of a hum, in hertz.
_VOWELS_HZ = np.array(
    [
        (730, 1150, 2500, 3400),
        (530, 1840, 2480, 3500),
        (290, 2250, 2950, 3600),
        (480, 850, 2500, 3300),
        (320, 850, 2300, 3300),
        (660, 1700, 2400, 3500),
        (500, 1400, 2450, 3400),
    ]
)
_NASAL_HZ = np.array((260, 1200, 2400, 3300))
_BANDWIDTHS_HZ = np.array((90, 120, 180, 260))
_CONSONANTS = {"none": 2.0, "voiced": 4.0, "stop": 2.5, "hiss": 2.0}


def sing(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return a singer of random size and skill, on random syllables."""
    steps = length // CONTROL_SAMPLES + 2
    consonants = _choose_consonants(notes, chance)
    curve = line_curve(notes, chance, steps, sung=True)
    envelope = line_envelope(notes, chance, steps, attack_s=chance.between(0.02, 0.07))
    formants_hz = np.tile(_VOWELS_HZ[0], (steps, 1)).astype(float)
    closure = np.zeros(steps)
    noise = np.zeros(length, np.float32)
    for note, consonant in zip(notes, consonants, strict=True):
        before = span(note.onset_s - chance.uniform(0.03, 0.11), note.onset_s + 0.015)
        if consonant == "voiced" and chance.happens(0.7):  # it is sung on the new note's pitch
            before = span(
                note.onset_s, note.onset_s + min(chance.uniform(0.03, 0.12), note.duration_s / 2)
            )
        if consonant != "none" or chance.happens(0.4):
            formants_hz[before.start :] = chance.one_of(list(_VOWELS_HZ)) * chance.uniform(
                0.92, 1.08, 4
            )
        if consonant == "voiced":
            formants_hz[before], closure[before] = _NASAL_HZ, chance.uniform(0.4, 1)
            vowel = envelope[span(note.onset_s, note.offset_s)].max(initial=0)
            envelope[before] = vowel * chance.gain(-14, -2)
            curve[before] -= np.hanning(len(curve[before])) * chance.uniform(0, 1)
        elif consonant != "none":
            duration_s = (
                chance.uniform(0.01, 0.03) if consonant == "stop" else chance.uniform(0.05, 0.12)
            )
            burst = band_of_noise(chance, to_samples(duration_s), chance.between(1500, 7000), 0.8)
            gain = chance.gain(-28, -8) * 10 ** (velocity_db(note.velocity) / 20)
            add_at(noise, burst * np.hanning(len(burst)) * gain, note.onset_s - duration_s)
            if consonant == "stop" and chance.happens(0.3):  # its air hits the microphone
                pop = band_of_noise(chance, to_samples(0.09), chance.between(40, 110), 0.8)
                add_at(noise, pop * np.hanning(len(pop)) * gain * 3, note.onset_s - 0.04)
        if chance.happens(0.25):  # a diphthong, or a closing nasal
            late = span(note.onset_s + chance.uniform(0.5, 0.85) * note.duration_s, note.offset_s)
            nasal = chance.happens(0.5)
            formants_hz[late] = _NASAL_HZ if nasal else chance.one_of(list(_VOWELS_HZ))
            closure[late] = 0.6 * nasal
    size = chance.uniform(0.92, 1.1) * (1.15 if np.median(curve) > 58 else 1)
    jitter = chance.between(0.01, 0.12) * chance.wander(steps, 1.5)
    hz = partials_hz(curve + jitter)
    amplitudes = (hz / hz[0]) ** -chance.uniform(0.9, 1.9) / (
        1 + smooth(closure, 0.04) * (hz / 500) ** 2
    )
    amplitudes[0] *= chance.gain(-6, 6)
    for formant_hz, bandwidth_hz in zip(
        formants_hz.T, _BANDWIDTHS_HZ * chance.uniform(1, 2), strict=True
    ):
        centre_hz = size * smooth(formant_hz, 0.07)
        amplitudes /= np.hypot(1 - (hz / centre_hz) ** 2, hz * bandwidth_hz / centre_hz**2)
    # The formants above the fourth lift the treble.
    amplitudes *= 10 ** (
        chance.uniform(0.6, 1.1) * np.minimum(2.6 * (hz / size / 1000) ** 2, 55) / 20
    )
    envelope = smooth(envelope, 0.025) * 10 ** (
        chance.wander(steps, 4) * chance.uniform(0.2, 1) / 20
    )
    sound = sum_partials(hz, unit_power(amplitudes) * envelope, chance, length)
    breath = band_of_noise(chance, length, chance.between(1200, 3500), 1.3) * chance.gain(-42, -15)
    return sound + noise + breath * to_sample_rate(envelope + 0.3 * rms(envelope), length)


def _choose_consonants(notes: list[PlayedNote], chance: Chance) -> list[str]:
    """Return each note's consonant, and end the note before it to make room for it."""
    melismatic = chance.happens(0.2)
    consonants = [chance.weighted(_CONSONANTS)]
    for previous, note in pairwise(notes):
        consonant = "none" if melismatic and chance.happens(0.7) else chance.weighted(_CONSONANTS)
        room_s = {"none": 0.0, "voiced": chance.uniform(0, 0.03)}.get(
            consonant, chance.uniform(0.04, 0.12)
        )
        latest_s = max(note.onset_s - room_s, previous.onset_s + 0.6 * previous.duration_s)
        previous.offset_s = min(previous.offset_s, latest_s)
        consonants.append(consonant)
    return consonants
