"""What all recordings share, and the one that is already in memory."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.damage import Damage
from ost_transcribe.audio.mending import mended
from ost_transcribe.audio.mixing import (
    CHUNK_SAMPLES,
    as_array,
    as_floating_point,
    checked_rate_hz,
    to_mono,
)
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import LONGEST_RECORDING_S

_FILTER_WARM_UP_S = 0.5


class Run(NamedTuple):
    """Sound of one format, without a gap."""

    start_s: float
    rate_hz: int
    chunks: Iterable[np.ndarray]
    """Floating point, (channels, samples)."""


class Recording(ABC):
    """Sound between two times, decoded on demand. An excerpt is that stretch of the whole."""

    path: Path | None = None

    def __init__(self, *, start_s: float, end_s: float | None) -> None:
        self.start_s, self.end_s = start_s, end_s
        self._rough_duration_s: float | None = None
        self._damage = Damage()

    @property
    def expected_duration_s(self) -> float | None:
        """The excerpt's length as the header claims it: good for a progress bar, and no more."""
        ends_s = [end_s for end_s in (self._rough_duration_s, self.end_s) if end_s]
        return min(ends_s) - self.start_s if ends_s else None

    @property
    def warnings(self) -> list[str]:
        """What the user should know about the sound that was decoded last."""
        return self._damage.warnings(self.start_s, self.end_s or math.inf)

    def chunks(self, rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
        """Yield the mono samples. Silence fills a gap, and the earlier sound wins an overlap."""
        done = round(self.start_s * rate_hz)
        last = round(min(self.end_s or math.inf, LONGEST_RECORDING_S + 1) * rate_hz)
        length = 0
        for run in self._runs():
            for position, chunk in self._mono(run, rate_hz):
                length = max(length, position + len(chunk))
                self._check_length(length / rate_hz)
                for start in range(done, min(position, last), CHUNK_SAMPLES):
                    yield np.zeros(min(CHUNK_SAMPLES, position - start, last - start), np.float32)
                yield chunk[max(done - position, 0) : max(last - position, 0)]
                done = max(done, length)
                if length >= last:
                    return
        if self.start_s and self.start_s >= (length_s := length / rate_hz):
            raise InputError(f"start ({self.start_s:g} s) is past the end, at {length_s:.1f} s")

    def samples(self) -> Floats:
        """Return all of it at once, for the jobs that have to hold it."""
        return np.concatenate([np.zeros(0, np.float32), *self.chunks()])

    @abstractmethod
    def _runs(self) -> Iterator[Run]:
        """Yield the sound, from well before the excerpt."""

    def _mono(self, run: Run, target_hz: int) -> Iterator[tuple[int, Floats]]:
        rate_hz, chunks = checked_rate_hz(run.rate_hz), iter(run.chunks)
        position = round(run.start_s * rate_hz)
        for chunk in chunks:
            if position + chunk.shape[1] > (self.start_s - _FILTER_WARM_UP_S) * rate_hz:
                wanted = self._mended(chain([chunk], chunks), position, rate_hz)
                yield from to_mono(wanted, position, rate_hz, target_hz)
                return
            position += chunk.shape[1]
        yield position * target_hz // rate_hz, np.zeros(0, np.float32)

    def _mended(self, chunks: Iterable[np.ndarray], first: int, rate_hz: int) -> Iterator[Floats]:
        for chunk in chunks:
            samples, places = mended(chunk)
            if len(places):
                self._damage.mended_s += {*((first + places[[0, -1]]) / rate_hz).round(1).tolist()}
            first += chunk.shape[1]
            yield samples

    def _check_length(self, length_s: float) -> None:
        if min(length_s, self.end_s or length_s) > LONGEST_RECORDING_S:
            raise InputError(f"longer than the limit of {LONGEST_RECORDING_S // 3600} hours")


class ArrayRecording(Recording):
    """Samples in memory, mono or with the channels along the shorter axis."""

    def __init__(
        self,
        samples: ArrayLike,
        rate_hz: int | None,
        *,
        start_s: float = 0,
        end_s: float | None = None,
    ) -> None:
        super().__init__(start_s=start_s, end_s=end_s)
        self._rate_hz, array = checked_rate_hz(rate_hz), as_array(samples)
        if array.ndim not in (1, 2):
            raise InputError(f"samples must have one or two axes, not the shape {array.shape}")
        channels = np.atleast_2d(array)
        self._channels = channels.T if 0 < channels.shape[1] < len(channels) else channels
        self._rough_duration_s = self._channels.shape[1] / self._rate_hz
        self._check_length(self._rough_duration_s)

    def _runs(self) -> Iterator[Run]:
        self._damage = Damage()
        starts = range(0, self._channels.shape[1], CHUNK_SAMPLES)
        parts = (self._channels[:, start : start + CHUNK_SAMPLES] for start in starts)
        yield Run(0.0, self._rate_hz, map(as_floating_point, parts))
