"""What happens to a sound on its way to the file: resonance, the room and the microphone."""

import numpy as np
import scipy.signal

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from ost_transcribe.methods.dictionary import partial_ratios
from training.chance import Chance
from training.sound.filters import add_at, decay, equalise, low_pass, rms, times_s, to_samples
from training.sound.strings import damped_sines


def string_response(chance: Chance, pitches: Floats, *, partials: int) -> Floats:
    """Return the impulse response of undamped strings."""
    fundamentals_hz = pitch_to_hz(pitches + chance.normal(0, 0.04, len(pitches)))
    hz = np.outer(fundamentals_hz, partial_ratios(2e-4, partials)).ravel()
    hz = hz[hz < 5000]
    poles = 2j * np.pi * hz - (1 + hz / 1000) * chance.between(1, 4)
    return damped_sines(chance.standard_normal(len(hz)) + 0j, poles, to_samples(2.5))


def add_resonance(sound: Floats, chance: Chance, pitches: Floats) -> Floats:
    """Return the sound with undamped strings, tuned to `pitches`, ringing in sympathy."""
    ringing = _convolve(sound, string_response(chance, pitches, partials=4))
    return sound + ringing * (rms(sound) / rms(ringing) * chance.gain(-34, -13))


def add_guitar_body(sound: Floats, chance: Chance, plucks_s: list[float]) -> Floats:
    """Return the sound with the body's lowest modes, which every pluck also sets booming."""
    taps = np.zeros_like(sound)
    for time_s in plucks_s:
        attack = sound[to_samples(time_s) :][:800]
        add_at(taps, np.full(8, rms(attack) * chance.gain(-12, 0) * chance.one_of((-1, 1))), time_s)
    driven = sound + taps * chance.gain(0, 22)
    for low_hz, high_hz in ((85, 125), (165, 250), (340, 480)):
        mode = scipy.signal.iirpeak(
            chance.uniform(low_hz, high_hz), chance.between(14, 45), SAMPLE_RATE_HZ
        )
        sound = sound + chance.gain(-4, 15) * scipy.signal.lfilter(*mode, driven + 1e-12)
    return sound.astype(np.float32)


def add_violin_body(sound: Floats, chance: Chance) -> Floats:
    """Return the sound through many narrow resonances, in which a vibrato's partials swell."""
    at_hz = np.geomspace(100, 8000, 500)
    gains_db = chance.uniform(2, 5) * chance.wander(500, 2.5) + 3 * chance.wander(500, 40)
    gains_db += chance.uniform(0, 10) * np.exp(-(np.log2(at_hz / 2500) ** 2))  # the bridge's
    return equalise(sound, at_hz, gains_db + chance.normal(-1, 2) * np.log2(at_hz / 500))


def add_room(
    sound: Floats, chance: Chance, *, wettest_db: float, measured: Floats | None = None
) -> Floats:
    """Return the sound with early reflections, and a measured or a random room's tail."""
    tail = (
        _random_tail(chance, chance.between(0.15, 2.5))
        if measured is None
        else np.pad(measured, (0, 500))
    )
    tail *= np.minimum(times_s(len(tail)) / chance.uniform(0.003, 0.03), 1) ** 2
    tail *= chance.gain(wettest_db - 22, wettest_db) / np.linalg.norm(tail)
    reflections = chance.integers(10, 500, 6)
    tail[reflections] += chance.normal(0, chance.uniform(0.03, 0.3), 6)
    tail[0] = 1
    return _convolve(sound, tail / np.linalg.norm(tail))


def add_hall(sound: Floats, chance: Chance) -> Floats:
    tail = _random_tail(chance, chance.uniform(1.5, 4))
    tail *= chance.gain(-6, 9) / np.linalg.norm(tail)
    tail[0] = 1
    return _convolve(sound, tail / np.linalg.norm(tail))


def _random_tail(chance: Chance, reverberation_s: float) -> Floats:
    """Return decaying noise whose treble dies first."""
    times = times_s(to_samples(reverberation_s))
    noise = chance.noise(len(times))
    bass = low_pass(noise, chance.between(500, 2500))
    time_constant_s = reverberation_s / 6.9
    treble_s = time_constant_s * chance.uniform(0.4, 1)
    return bass * decay(times, time_constant_s) + (noise - bass) * decay(times, treble_s)


def through_microphone(sound: Floats, chance: Chance) -> Floats:
    """Return the sound with uneven response, a bass roll-off and sometimes a lost top."""
    at_hz = np.geomspace(15, 8000, 120)
    gains_db = chance.uniform(0.5, 4) * chance.wander(120, 14) + chance.normal(-0.3, 1.4) * np.log2(
        at_hz / 500
    )
    corner_hz = chance.between(100, 400) if chance.happens(0.2) else chance.between(20, 90)
    gains_db -= 10 * np.log10(1 + (corner_hz / at_hz) ** chance.one_of((2, 4, 4, 8)))
    top_hz = chance.between(3300, 7000) if chance.happens(0.15) else chance.uniform(7000, 9000)
    gains_db -= 10 * np.log10(1 + (at_hz / top_hz) ** chance.one_of((8, 40)))
    coloured = equalise(sound, at_hz, np.maximum(gains_db, -90))
    if chance.happens(0.06):
        ceiling = float(np.abs(coloured).max()) * chance.uniform(0.4, 1.2) + 1e-9
        coloured = ceiling * np.tanh(coloured / ceiling)
    return coloured


def _convolve(sound: Floats, response: Floats) -> Floats:
    return scipy.signal.fftconvolve(sound, response.astype(np.float32))[: len(sound)]
