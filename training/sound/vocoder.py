"""A voice from a speaker's spectral envelopes and any pitch: pulses and noise through a filter."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.chance import Chance
from training.sound.additive import to_sample_rate
from training.sound.pitch_curves import CONTROL_SAMPLES, smooth
from training.sound.speakers import ENVELOPE_HZ, Speaker

_HOP = 2 * CONTROL_SAMPLES
_WINDOW = np.hanning(3 * _HOP + 1)[:-1].astype(np.float32)
_FFT_SIZE = 4 * _HOP
_BINS_HZ = scipy.fft.rfftfreq(_FFT_SIZE, 1 / SAMPLE_RATE_HZ).astype(np.float32)


@dataclass(frozen=True)
class Utterance:
    """Curves at the control rate."""

    frames: Floats
    """Where in the speaker's recording each moment's sound comes from."""
    pitch: Floats
    amplitude: Floats
    vowel: Floats
    """1 where the sound is held as a vowel, and so is surely voiced."""


def vocode(speaker: Speaker, said: Utterance, chance: Chance, length: int) -> Floats:
    frames = said.frames[::2].clip(0, len(speaker.f0_hz) - 1.001)
    index, blend = frames.astype(int), (frames % 1).astype(np.float32)[:, None]
    envelope_db = speaker.envelope_db[index] * (1 - blend) + speaker.envelope_db[index + 1] * blend
    envelope_db += _colouring_db(chance, len(frames), said.vowel[::2])
    # A higher voice comes from a smaller throat.
    ratio = np.median(pitch_to_hz(said.pitch)) / np.median(speaker.f0_hz[speaker.f0_hz > 0])
    source_hz = _BINS_HZ / (ratio**0.2 * chance.between(0.92, 1.05))
    to_bins = np.array([np.interp(source_hz, ENVELOPE_HZ, row) for row in np.eye(len(ENVELOPE_HZ))])
    filters = np.exp(envelope_db @ (to_bins * np.log(10) / 20).astype(np.float32))

    vowel = said.vowel[::2]
    voiced = smooth(np.maximum(speaker.f0_hz[index] > 0, vowel), 0.03)
    airy = np.minimum(speaker.aperiodicity[index], 1 - vowel * (1 - chance.between(0.04, 0.6)))
    by_frequency = (_BINS_HZ / 3000) ** chance.uniform(1, 2) + chance.gain(-35, -12)
    noisy = np.minimum(airy[:, None] * by_frequency + (1 - voiced[:, None]), 1).astype(np.float32)
    spectra = _analyse(_pulses(said.pitch, chance, length), len(frames)) * np.sqrt(1 - noisy**2)
    spectra += _analyse(chance.noise(length), len(frames)) * noisy
    spectra *= filters
    power = smooth(np.square(spectra.view(np.float32)).sum(axis=1), 0.02).clip(1e-12)
    spectra *= (said.amplitude[::2] / np.sqrt(power)).astype(np.float32)[:, None]
    return _overlap_add(spectra)[:length] * float(np.sqrt(_FFT_SIZE * np.sum(_WINDOW**2) / 2))


def _colouring_db(chance: Chance, frames: int, vowel: Floats) -> Floats:
    """Return how singing differs from speech: breathy or pressed, with a ring near 3 kHz."""
    octaves = np.log2(ENVELOPE_HZ.clip(150) / 500)
    steady_db = chance.normal(0.5, 2.2) * octaves + 2 * chance.wander(len(octaves), 8)
    steady_db += chance.uniform(-2, 9) * np.exp(-(((ENVELOPE_HZ - 3000) / 700) ** 2))
    effort = chance.uniform(0.3, 1.5) * chance.wander(frames, chance.between(15, 60))
    flutter_db = chance.uniform(0, 1.5) * chance.standard_normal((frames, len(octaves)))
    return (steady_db + np.outer(effort, octaves) + flutter_db * vowel[:, None]).astype(np.float32)


def _pulses(pitch: Floats, chance: Chance, length: int) -> Floats:
    """Return every harmonic at one strength and unit power, with jitter and sometimes a rasp."""
    jitter = chance.between(0.01, 0.15) * chance.wander(len(pitch), 1.5)
    hz = to_sample_rate(pitch_to_hz(pitch + jitter), length)
    cycles = np.cumsum(hz, dtype=float) / SAMPLE_RATE_HZ
    half_phase = (np.pi * ((cycles + 0.5) % 1 - 0.5)).astype(np.float32) + np.float32(1e-6)
    count = np.floor(7950 / hz)
    pulses = (np.sin((2 * count + 1) * half_phase) / np.sin(half_phase) - 1) / np.sqrt(2 * count)
    if chance.happens(0.25):  # every other pulse is weaker
        rasp = (chance.wander(len(pitch), 60) - 0.5).clip(0, 1) * chance.between(0.05, 0.5)
        pulses *= 1 + to_sample_rate(rasp, length) * np.cos(np.pi * (cycles % 2)).astype(np.float32)
    return np.nan_to_num(pulses)


def _analyse(sound: Floats, frames: int) -> np.ndarray:
    padded = np.pad(sound, (_FFT_SIZE // 2, 2 * _FFT_SIZE))
    window = np.pad(_WINDOW, (_FFT_SIZE - len(_WINDOW)) // 2)
    return scipy.fft.rfft(sliding_window_view(padded, _FFT_SIZE)[::_HOP][:frames] * window)


def _overlap_add(spectra: np.ndarray) -> Floats:
    quarters = scipy.fft.irfft(spectra).reshape(len(spectra), -1, _HOP)
    sound = np.zeros((len(spectra) + quarters.shape[1], _HOP), np.float32)
    for quarter in range(quarters.shape[1]):
        sound[quarter : quarter + len(spectra)] += quarters[:, quarter]
    return sound.ravel()[_FFT_SIZE // 2 :] * (_HOP / _WINDOW.sum())
