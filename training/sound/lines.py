"""Singers, winds and bowed strings as sums of partials over one continuous pitch curve."""

from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.chance import Chance
from training.music.notes import PlayedNote
from training.sound.filters import add_at, band_of_noise, rms, to_samples
from training.sound.pitch_curves import CONTROL_RATE_HZ, CONTROL_SAMPLES, line_curve, smooth, span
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


def play_line(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return a wind or bowed instrument of random timbre."""
    steps = length // CONTROL_SAMPLES + 2
    hz = _partials_hz(line_curve(notes, chance, steps, sung=False))
    numbers = np.arange(1, len(hz) + 1)[:, None]
    envelope = _envelope(notes, chance, steps, attack_s=chance.between(0.015, 0.09))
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
    amplitudes = _unit_power(10 ** (gains_db / 20))
    # High partials start late and stop early.
    nearby_peak = smooth(envelope, 0.3) + envelope + 1e-6
    amplitudes *= np.minimum(2 * envelope / nearby_peak + 1e-3, 1) ** (
        chance.uniform(0, 0.5) * np.log2(numbers)
    )
    sound = _sum_partials(hz, amplitudes * envelope, chance, length)
    breath = band_of_noise(chance, length, chance.between(800, 4000), 1.5) * chance.gain(-48, -24)
    attacks = 1 + chance.uniform(0, 6) * np.abs(np.gradient(envelope)) / nearby_peak * 20
    return sound + breath * _to_sample_rate(envelope * attacks, length)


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
    hz = _partials_hz(curve)[: chance.whole(1, 20)]
    amplitudes = _unit_power((hz / hz[0]) ** -chance.uniform(0.7, 2))
    envelope = np.clip((np.arange(steps) - first) / 4, 0, 1) * 10 ** (
        velocity_db(notes[0].velocity) / 20
    )
    return _sum_partials(hz, amplitudes * envelope, chance, length), notes


def sing(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return a singer of random size and skill, on random syllables."""
    steps = length // CONTROL_SAMPLES + 2
    consonants = _choose_consonants(notes, chance)
    curve = line_curve(notes, chance, steps, sung=True)
    envelope = _envelope(notes, chance, steps, attack_s=chance.between(0.02, 0.07))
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
        if chance.happens(0.25):  # a diphthong, or a closing nasal
            late = span(note.onset_s + chance.uniform(0.5, 0.85) * note.duration_s, note.offset_s)
            nasal = chance.happens(0.5)
            formants_hz[late] = _NASAL_HZ if nasal else chance.one_of(list(_VOWELS_HZ))
            closure[late] = 0.6 * nasal
    size = chance.uniform(0.92, 1.1) * (1.15 if np.median(curve) > 58 else 1)
    jitter = chance.between(0.01, 0.12) * chance.wander(steps, 1.5)
    hz = _partials_hz(curve + jitter)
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
    sound = _sum_partials(hz, _unit_power(amplitudes) * envelope, chance, length)
    breath = band_of_noise(chance, length, chance.between(1200, 3500), 1.3) * chance.gain(-42, -15)
    return sound + noise + breath * _to_sample_rate(envelope + 0.3 * rms(envelope), length)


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


def _envelope(notes: list[PlayedNote], chance: Chance, steps: int, *, attack_s: float) -> Floats:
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
            dip = chance.uniform(0.6, 0.95) if repeated else chance.uniform(0, 0.7)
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


def _partials_hz(curve: Floats) -> Floats:
    fundamental_hz = pitch_to_hz(curve)
    count = int(np.clip(6500 / np.median(fundamental_hz), 2, 36))
    return np.arange(1, count + 1)[:, None] * fundamental_hz


def _unit_power(amplitudes: Floats) -> Floats:
    return amplitudes * np.sqrt(2 / np.sum(amplitudes**2, axis=0))


def _sum_partials(hz: Floats, amplitudes: Floats, chance: Chance, length: int) -> Floats:
    cycles = np.cumsum(_to_sample_rate(hz[0], length), dtype=float) / SAMPLE_RATE_HZ
    phase = (2 * np.pi * (cycles % 1)).astype(np.float32)
    sound = np.zeros(length, np.float32)
    for number, amplitude in enumerate(
        np.where((hz < 7800) & (amplitudes > 1e-7), amplitudes, 0), 1
    ):
        sound += _to_sample_rate(amplitude, length) * np.sin(number * phase + chance.uniform(0, 6))
    return sound


def _to_sample_rate(control: Floats, length: int) -> Floats:
    blend = np.arange(CONTROL_SAMPLES, dtype=np.float32) / CONTROL_SAMPLES
    pairs = np.stack([control[:-1], control[1:]], axis=1).astype(np.float32)
    return (pairs @ np.stack([1 - blend, blend])).ravel()[:length]
