"""Samples to magnitude spectra, on the one time grid that every method shares.

NumPy's FFT is as fast here as SciPy's, whose import would be a quarter of a short run.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats
from ost_transcribe.music.pitch import A4_PITCH, STANDARD_A4_HZ

SAMPLE_RATE_HZ = 16_000
HOP_SAMPLES = 320
HOP_S = HOP_SAMPLES / SAMPLE_RATE_HZ
FRAME_SAMPLES = 2048

_DC_LEAKAGE_BINS = 48
FRAMES_PER_FFT = 32  # keeps the work arrays in the processor's cache


def pitch_to_hz(pitch: Floats | float, a4_hz: float = STANDARD_A4_HZ) -> Floats:
    """Return the equal-tempered frequency of MIDI numbers, whole or fractional."""
    return a4_hz * np.exp2((np.asarray(pitch, dtype=float) - A4_PITCH) / 12)


def hz_to_pitch(hz: Floats | float) -> Floats:
    """Return the fractional MIDI number of frequencies, with A4 at 440 Hz."""
    return A4_PITCH + 12 * np.log2(np.asarray(hz, dtype=float) / STANDARD_A4_HZ)


def decibels(amplitude: Floats) -> Floats:
    """Return amplitudes in dB relative to full scale, with a floor at -200."""
    return 20 * np.log10(np.maximum(amplitude, 1e-10))


def bin_frequencies_hz(fft_size: int) -> Floats:
    return np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE_HZ)


def split_frames(samples: Floats) -> Floats:
    """Return a (frames, FRAME_SAMPLES) view of every whole frame in `samples`."""
    return sliding_window_view(samples, FRAME_SAMPLES)[::HOP_SAMPLES]


def centred_frames(samples: Floats) -> Floats:
    """Return the frames of a whole recording, with frame `i` centred on `i * HOP_S`."""
    return split_frames(np.pad(samples.astype(np.float32), FRAME_SAMPLES // 2))


def magnitude_spectra(frames: Floats, *, window_samples: int, fft_size: int) -> Floats:
    """Return the (frames, bins) spectra under a Hann window in the middle of each frame.

    A sine of amplitude 1 peaks at 1. A constant offset in the samples leaves no trace.
    """
    window, dc_leakage = _window(window_samples, fft_size)
    first = (FRAME_SAMPLES - window_samples) // 2
    spectra = np.empty((len(frames), fft_size // 2 + 1), np.float32)
    padded = np.zeros((min(len(frames), FRAMES_PER_FFT), fft_size), np.float32)
    for start in range(0, len(frames), FRAMES_PER_FFT):
        part = frames[start : start + FRAMES_PER_FFT, first : first + window_samples]
        np.multiply(part, window, out=padded[: len(part), :window_samples])
        # Unless it has to scale the result, NumPy computes in float64, which is far slower.
        transform = np.fft.rfft(padded[: len(part)], norm="forward")
        transform[:, :_DC_LEAKAGE_BINS] -= transform[:, :1] * dc_leakage
        np.abs(transform, out=spectra[start : start + len(part)])
    return spectra


@cache
def _window(window_samples: int, fft_size: int) -> tuple[Floats, np.ndarray]:
    """Return the scaled window, and the spectrum that a constant signal has under it."""
    window = np.hanning(window_samples + 1)[:-1]
    leakage = np.fft.rfft(window / window.sum(), fft_size)[:_DC_LEAKAGE_BINS]
    return (2 * fft_size * window / window.sum()).astype(np.float32), leakage.astype(np.complex64)
