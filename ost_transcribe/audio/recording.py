"""What all recordings share, and the one that is already in memory."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.mixing import CHUNK_SAMPLES, Resampler, as_float_samples, to_mono
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import LONGEST_RECORDING_S


class Recording(ABC):
    """Sound between two times. It is decoded on demand."""

    path: Path | None = None

    def __init__(self, *, start_s: float, end_s: float | None) -> None:
        self.start_s, self.end_s = start_s, end_s
        self._stated_duration_s: float | None = None
        self.warnings: list[str] = []
        self._decoded_from_s = 0.0

    @property
    def expected_duration_s(self) -> float | None:
        """The excerpt's length as the header claims it: good for a progress bar, and no more."""
        ends_s = [end_s for end_s in (self._stated_duration_s, self.end_s) if end_s]
        return min(ends_s) - self.start_s if ends_s else None

    def chunks(self, rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
        first = round(self.start_s * rate_hz)
        last = np.inf if self.end_s is None else np.round(self.end_s * rate_hz)
        count = 0
        for chunk in self._mono_chunks(rate_hz):
            position = round(self._decoded_from_s * rate_hz) + count
            count += len(chunk)
            self._check_length(position / rate_hz)
            yield chunk[max(first - position, 0) : int(min(last - position, len(chunk)))]
            if position + len(chunk) >= last:
                return
        length_s = self._decoded_from_s + count / rate_hz
        if self.start_s and self.start_s >= length_s:
            raise InputError(f"start ({self.start_s:g} s) is past the end, at {length_s:.1f} s")

    def samples(self) -> Floats:
        """Return all of it at once, for the jobs that have to hold it."""
        return np.concatenate([np.zeros(0, np.float32), *self.chunks()])

    @abstractmethod
    def _mono_chunks(self, rate_hz: int) -> Iterator[Floats]:
        """Yield the sound from `_decoded_from_s` on."""

    def _check_length(self, length_s: float) -> None:
        if min(length_s, self.end_s or length_s) > LONGEST_RECORDING_S:
            raise InputError(f"longer than the limit of {LONGEST_RECORDING_S // 3600} hours")


class ArrayRecording(Recording):
    """Samples in memory, mono or with the channels along the shorter axis."""

    def __init__(
        self, samples: ArrayLike, rate_hz: int, *, start_s: float = 0, end_s: float | None = None
    ) -> None:
        super().__init__(start_s=start_s, end_s=end_s)
        channels = np.atleast_2d(samples)
        if channels.ndim > 2:
            raise InputError(f"samples must have one or two axes, not the shape {channels.shape}")
        self._channels = channels.T if 0 < channels.shape[1] < len(channels) else channels
        self._rate_hz = rate_hz
        self._stated_duration_s = self._channels.shape[1] / max(rate_hz, 1)
        self._check_length(self._stated_duration_s)

    def _mono_chunks(self, rate_hz: int) -> Iterator[Floats]:
        starts = range(0, self._channels.shape[1], CHUNK_SAMPLES)
        parts = (self._channels[:, start : start + CHUNK_SAMPLES] for start in starts)
        return to_mono(map(as_float_samples, parts), Resampler(self._rate_hz, rate_hz))
