"""A recording in a file: anything with an audio track that FFmpeg can decode."""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

import av
import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.container import check_plausible
from ost_transcribe.audio.mixing import CHUNK_SAMPLES, as_floating_point
from ost_transcribe.audio.recording import Recording, Run
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.audio.timeline import Timeline
from ost_transcribe.errors import InputError, blame

_DECODER_WARM_UP_S = 2.0


class FileRecording(Recording):
    """`inspect` is shown every (channels, samples) chunk before mixing and resampling."""

    path: Path

    def __init__(
        self,
        path: Path,
        *,
        start_s: float = 0,
        end_s: float | None = None,
        audio_track: int | None = None,
        inspect: Callable[[Floats], None] | None = None,
    ) -> None:
        super().__init__(start_s=start_s, end_s=end_s)
        # Absolute, since it may be decoded again from another working folder.
        self.path, self._given_path = path.absolute(), path
        self._audio_track, self._inspect = audio_track, inspect
        self._track_warnings: list[str] = []

    @property
    def warnings(self) -> list[str]:
        return [*self._track_warnings, *super().warnings]

    def chunks(self, rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
        with self._explained():
            yield from super().chunks(rate_hz)

    def stated_end_s(self) -> float:
        """Return a time that the excerpt reaches, if the file's header is true, at little cost."""
        with self._explained():
            timeline = Timeline(self.path, self._audio_track)
            next(timeline.frames(0), None)
        return min(timeline.stated_duration_s, self.end_s or timeline.stated_duration_s)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with blame(self._given_path):
            check_plausible(self.path)
            try:
                yield
            except av.FFmpegError as error:
                raise InputError(f"cannot be decoded as audio ({error.strerror})") from None
            except OSError as error:
                if error.errno != errno.EINVAL:  # the system's answer to a seek far past the end
                    raise
                raise InputError("cannot be decoded as audio (a header is damaged)") from None

    def _runs(self) -> Iterator[Run]:
        timeline = Timeline(self.path, self._audio_track)
        self._damage = timeline.damage
        placed = timeline.frames(self.start_s - _DECODER_WARM_UP_S)
        for (start_s, (rate_hz, *_)), group in groupby(placed, itemgetter(0)):
            self._rough_duration_s = timeline.rough_duration_s
            self._track_warnings = timeline.warnings
            self._check_length(timeline.stated_duration_s)
            yield Run(start_s, rate_hz, self._gather(frame for _, frame in group))

    def _gather(self, frames: Iterable[av.AudioFrame]) -> Iterator[np.ndarray]:
        """Yield (channels, samples) chunks: NumPy is slow on a codec's own small frames."""
        queue = av.AudioFifo()
        for frame in chain(frames, [None]):
            if frame is not None:
                frame.pts = None
                queue.write(frame)
            while chunk := queue.read(CHUNK_SAMPLES, partial=frame is None):
                channels = _channels(chunk)
                if self._inspect:
                    self._inspect(channels)
                yield channels


def check_recording(path: Path) -> None:
    with blame(path):
        check_plausible(path)


def _channels(chunk: av.AudioFrame) -> np.ndarray:
    if chunk.format.name == "s64":  # PyAV has no array type for it
        count = chunk.samples * chunk.layout.nb_channels
        samples = np.frombuffer(bytes(chunk.planes[0]), np.int64, count) / 2.0**63
    else:
        samples = as_floating_point(chunk.to_ndarray())
    return samples if chunk.format.is_planar else samples.reshape(chunk.samples, -1).T
