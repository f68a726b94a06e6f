"""A recording in a file: anything with an audio track that FFmpeg can decode."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.mixing import CHUNK_SAMPLES, Resampler, as_float_samples, to_mono
from ost_transcribe.audio.recording import Recording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.audio.track import Track
from ost_transcribe.errors import InputError, blame

_OPEN_OPTIONS = {
    "protocol_whitelist": "file",  # a playlist must not make FFmpeg fetch anything
    "max_size": "32768",  # smaller WAV packets are slow to decode, and larger ones to probe
    "max_probe_packets": "1",  # or FFmpeg searches 32 of them for another codec
}
# Before version 19, PyAV refuses a file whose tags are not UTF-8 unless it is told not to.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}


class FileRecording(Recording):
    """`inspect` is shown every (channels, samples) chunk before mixing and resampling."""

    path: Path

    def __init__(
        self,
        path: Path,
        *,
        start_s: float = 0,
        end_s: float | None = None,
        inspect: Callable[[Floats], None] = lambda chunk: None,
    ) -> None:
        super().__init__(start_s=start_s, end_s=end_s)
        # Absolute, or FFmpeg takes `a:b.wav` for a protocol.
        self.path, self._given_path, self._inspect = path.absolute(), path, inspect

    def chunks(self, rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
        with blame(self._given_path):
            _check_plausible(self.path)
            yield from super().chunks(rate_hz)

    def _mono_chunks(self, rate_hz: int) -> Iterator[Floats]:
        try:
            with av.open(str(self.path), options=_OPEN_OPTIONS, **_ANY_TAGS) as file:
                track = Track(file, self.path)
                self._stated_duration_s = track.stated_duration_s
                self._check_length(track.exact_duration_s or 0)
                # The format can change mid-stream, as where two files were joined.
                for (own_rate_hz, *_), frames in groupby(track.frames(self.start_s), _format):
                    self._decoded_from_s = track.first_frame_s
                    yield from to_mono(self._gather(frames), Resampler(own_rate_hz, rate_hz))
                self._decoded_from_s, self.warnings = track.first_frame_s, track.damage()
        except av.FFmpegError as error:
            raise InputError(f"cannot be decoded as audio ({error.strerror})") from None

    def _gather(self, frames: Iterable[av.AudioFrame]) -> Iterator[Floats]:
        """Yield (channels, samples) chunks: NumPy is slow on a codec's own small frames."""
        queue = av.AudioFifo()
        for frame in chain(frames, [None]):
            if frame is not None:
                frame.pts = None
                queue.write(frame)
            while chunk := queue.read(CHUNK_SAMPLES, partial=frame is None):
                samples = as_float_samples(chunk.to_ndarray())
                planes = samples if chunk.format.is_planar else samples.reshape(chunk.samples, -1).T
                self._inspect(planes)
                yield planes


def check_recording(path: Path) -> None:
    with blame(path):
        _check_plausible(path)


def _check_plausible(path: Path) -> None:
    """Refuse what is plainly no recording, in clearer words than FFmpeg's."""
    if path.is_dir():
        raise InputError("is a folder, not a recording; `batch` transcribes folders")
    if path.exists() and not path.is_file():
        raise InputError("is not a regular file; give - to read a pipe on standard input")
    with path.open("rb") as file:
        magic = file.read(4)
    if not magic:
        raise InputError("the file is empty")
    if magic == b"MThd":
        raise InputError("is a MIDI file, not audio")


def _format(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.sample_rate, frame.format.name, frame.layout.name
