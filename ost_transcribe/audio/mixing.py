"""Any sample rate and any number of channels to the mono 16 kHz that analysis takes."""

import math
from collections.abc import Iterable, Iterator

import av
import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.errors import InputError
from ost_transcribe.settings import check_range

SAMPLE_RATES_HZ = (4_000, 768_000)
MOST_CHANNELS = 64
CHUNK_SAMPLES = 1 << 16

_OPPOSED_CORRELATION = -0.6
_LARGEST_SAMPLE = 1e12  # far above any integer format's full scale, and safe to square


def checked_rate_hz(rate_hz: int | None) -> int:
    if rate_hz is None:
        raise InputError("an array of samples needs its sample_rate")
    check_range("the sample rate in Hz", rate_hz, *SAMPLE_RATES_HZ, whole=True)
    return int(rate_hz)


def as_array(samples: ArrayLike) -> np.ndarray:
    if np.ma.is_masked(samples):
        raise InputError("samples must have no masked values; fill them first")
    try:
        return np.asarray(samples)
    except ValueError:
        raise InputError("samples must be an array whose channels have one length") from None


def as_float_samples(samples: np.ndarray) -> Floats:
    """Return float32 samples that are safe to compute with."""
    samples = as_floating_point(samples)
    if not np.abs(samples).max(initial=0) < _LARGEST_SAMPLE:
        raise InputError("the audio is damaged: it holds NaN or infinite samples")
    return samples.astype(np.float32, copy=False)


def as_floating_point(samples: np.ndarray) -> np.ndarray:
    """Return the samples with integers scaled so that full scale is 1."""
    if samples.dtype.kind not in "iuf":
        raise InputError(f"samples must be real numbers, not {samples.dtype}")
    if samples.dtype.kind == "f":
        return samples
    # Python's own integers arrive as int64, and are almost always 16-bit samples.
    full_scale = 2.0 ** (15 if samples.itemsize == 8 else 8 * samples.itemsize - 1)
    scaled = np.multiply(samples, 1 / full_scale, dtype=np.float32)
    return scaled - 1 if samples.dtype.kind == "u" else scaled


class Downmixer:
    """Averages channels, turning over any that would cancel the loudest one."""

    def __init__(self, channels: int) -> None:
        check_range("the number of channels", channels, 1, MOST_CHANNELS)
        self._covariance = np.zeros((channels, channels))

    def mix(self, samples: Floats) -> Floats:
        """Return the mono mix of the next (channels, samples)."""
        if len(samples) == 1:
            return samples[0]
        sparse = samples[:, ::17].astype(float, order="C")  # interleaved ones sum slowly
        sparse -= sparse.mean(axis=1, keepdims=True)
        self._covariance += sparse @ sparse.T
        power = self._covariance.diagonal()
        loudest = power.argmax()
        opposed = self._covariance[loudest] < _OPPOSED_CORRELATION * np.sqrt(power * power[loudest])
        gains = np.where(opposed == opposed[0], 1, -1) / len(samples)
        return gains.astype(np.float32) @ samples


class Resampler:
    """Brings a mono stream to another rate, with no delay or drift."""

    def __init__(self, rate_hz: int, target_hz: int = SAMPLE_RATE_HZ) -> None:
        self._rate_hz, self._target_hz = checked_rate_hz(rate_hz), target_hz
        self._resampler = av.AudioResampler("flt", "mono", target_hz)

    def push(self, samples: Floats) -> Floats:
        if self._rate_hz == self._target_hz or not len(samples):
            return samples
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples)[None], "flt", "mono")
        frame.sample_rate = self._rate_hz
        return self._resample(frame)

    def finish(self) -> Floats:
        return self._resample(None)

    def _resample(self, frame: av.AudioFrame | None) -> Floats:
        parts = [part.to_ndarray()[0] for part in self._resampler.resample(frame)]
        return np.concatenate([np.empty(0, np.float32), *parts])


def to_mono(
    chunks: Iterable[Floats], first: int, rate_hz: int, target_hz: int
) -> Iterator[tuple[int, Floats]]:
    """Yield (channels, samples) chunks mixed down and resampled, each after its position.

    The input starts at the sample `first`. Wherever that is, the output has the same phase.
    """
    resampler, downmixer = Resampler(rate_hz, target_hz), None
    padding = first % (rate_hz // math.gcd(rate_hz, target_hz))
    position = (first - padding) * target_hz // rate_hz
    for chunk in chunks:
        downmixer = downmixer or Downmixer(len(chunk))
        mono = downmixer.mix(chunk)
        resampled = resampler.push(np.pad(mono, (padding, 0)) if padding else mono)
        yield position, resampled
        position, padding = position + len(resampled), 0
    yield position, resampler.finish()
