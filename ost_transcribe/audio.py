"""Recordings, from files or arrays, as a stream of mono 16 kHz chunks."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import ArrayLike

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError, blame
from ost_transcribe.mixing import Downmixer, Resampler, as_float_samples
from ost_transcribe.notes import LONGEST_RECORDING_S
from ost_transcribe.spectrum import SAMPLE_RATE_HZ

_CHUNK_SAMPLES = 1 << 16
_DECODER_WARM_UP_S = 1.0
_TIMESTAMP_JITTER_S = 0.1
_LONGEST_GAP_S = 30.0  # a larger jump in the timestamps is a splice, not missing sound
_OPEN_OPTIONS = {
    "protocol_whitelist": "file",  # a playlist must not make FFmpeg fetch anything
    "max_size": str(4 * _CHUNK_SAMPLES),  # large WAV packets
    "max_probe_packets": "1",  # or FFmpeg searches 32 of them for another codec
}


class Recording:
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
        self._check_complete(length_s)

    def samples(self) -> Floats:
        """Return all of it at once, for the jobs that have to hold it."""
        return np.concatenate([np.zeros(0, np.float32), *self.chunks()])

    def _mono_chunks(self, rate_hz: int) -> Iterator[Floats]:
        raise NotImplementedError

    def _check_complete(self, length_s: float) -> None:
        """Add a warning if sound is missing."""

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
        starts = range(0, self._channels.shape[1], _CHUNK_SAMPLES)
        parts = (self._channels[:, start : start + _CHUNK_SAMPLES] for start in starts)
        return _to_mono(parts, len(self._channels), Resampler(self._rate_hz, rate_hz))


class FileRecording(Recording):
    """Anything with an audio track that FFmpeg can decode, whatever its suffix says."""

    path: Path

    def __init__(
        self,
        path: Path,
        *,
        start_s: float = 0,
        end_s: float | None = None,
        inspect: Callable[[Floats], None] | None = None,
    ) -> None:
        """`inspect` is shown every (channels, samples) chunk before mixing and resampling."""
        super().__init__(start_s=start_s, end_s=end_s)
        self.path, self._given_path, self._inspect = path.absolute(), path, inspect
        self._damaged_packets, self._missing_s = 0, 0.0
        self._states_exact_length = False

    def chunks(self, rate_hz: int = SAMPLE_RATE_HZ) -> Iterator[Floats]:
        with blame(self._given_path):
            _check_plausible(self.path)
            yield from super().chunks(rate_hz)

    def _mono_chunks(self, rate_hz: int) -> Iterator[Floats]:
        self._damaged_packets, self._missing_s, self._decoded_from_s = 0, 0.0, 0.0
        self.warnings = []
        try:
            # An absolute path, or FFmpeg takes `a:b.wav` for a protocol.
            name = str(self.path)
            with av.open(name, options=_OPEN_OPTIONS, metadata_errors="replace") as container:
                # The format can change mid-stream, as where two files were joined.
                for (_, _, own_rate_hz, channels), frames in groupby(
                    self._frames(container), _format
                ):
                    yield from _to_mono(
                        _to_planes(frames), channels, Resampler(own_rate_hz, rate_hz), self._inspect
                    )
        except av.FFmpegError as error:
            raise InputError(f"cannot be decoded as audio ({error.strerror})") from None

    def _frames(self, container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
        """Yield the decoded frames, with silence for lost ones so that later times stay right."""
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise InputError("has no audio track that can be decoded")
        self._read_length(container, stream)
        origin_s = float((stream.start_time or 0) * (stream.time_base or 0))
        expected_s, tolerated_gap_s = None, _TIMESTAMP_JITTER_S
        for packet in _packets(container, stream):
            if expected_s is None and packet.pts is not None and packet.time_base:
                time_s = float(packet.pts * packet.time_base) - origin_s
                self._decoded_from_s = max(time_s, 0) if self.start_s > _DECODER_WARM_UP_S else 0
                if time_s < self.start_s - 2 * _DECODER_WARM_UP_S:
                    continue
            damaged_before = self._damaged_packets
            for frame in self._decode(packet):
                time_s = (expected_s or 0) if frame.pts is None else frame.time - origin_s
                if expected_s is None and self._decoded_from_s:
                    self._decoded_from_s = time_s
                gap_s = 0 if expected_s is None else time_s - expected_s
                if tolerated_gap_s < gap_s < _LONGEST_GAP_S:
                    self._missing_s += gap_s
                    yield _silence(frame, gap_s)
                expected_s = time_s + frame.samples / frame.sample_rate
                yield frame
            lost = self._damaged_packets > damaged_before
            tolerated_gap_s = 0.002 if lost else _TIMESTAMP_JITTER_S
        if expected_s is None and self._damaged_packets:
            raise InputError("cannot be decoded as audio (every packet is damaged)")

    def _decode(self, packet: "av.Packet[Any]") -> list[av.AudioFrame]:
        try:
            return [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
        except av.FFmpegError:
            # Joined MP3 files have a tag in the middle, which is no damage.
            self._damaged_packets += not bytes(packet).startswith((b"ID3", b"TAG"))
            return []

    def _read_length(self, container: av.container.InputContainer, stream: av.AudioStream) -> None:
        if stream.duration and stream.time_base:
            self._stated_duration_s = float(stream.duration * stream.time_base)
        elif container.duration:
            self._stated_duration_s = container.duration / av.time_base
        # Bare MP3 and AAC streams have no length, and FFmpeg guesses one from the bit rate.
        guessed = container.format.name in ("aac", "asf", "matroska,webm") or (
            container.format.name == "mp3" and not stream.start_time
        )
        if container.format.name == "wav":
            self._stated_duration_s = _wav_header_duration_s(self.path) or self._stated_duration_s
        self._states_exact_length = not guessed
        if not guessed:
            self._check_length(self._stated_duration_s or 0)

    def _check_complete(self, length_s: float) -> None:
        stated_s = self._stated_duration_s or 0
        if self._states_exact_length and length_s < stated_s - 0.25:
            self.warnings.append(f"truncated: it holds {length_s:.1f} s of {stated_s:.1f} s")
        elif self._missing_s:
            self.warnings.append(f"damaged: {self._missing_s:.2f} s of sound are missing")
        elif self._damaged_packets:
            self.warnings.append(f"damaged: {self._damaged_packets} packets could not be decoded")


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


def _packets(
    container: av.container.InputContainer, stream: av.AudioStream
) -> Iterator["av.Packet[Any]"]:
    """Yield packets until the file ends or breaks off: the sound before a break is kept."""
    with suppress(av.InvalidDataError, av.EOFError):
        yield from container.demux(stream)


def _wav_header_duration_s(path: Path) -> float | None:
    """Return the length in a WAV header, which FFmpeg replaces when the file is cut short."""
    with path.open("rb") as file:
        header = file.read(4096)
    format_at, data_at = header.find(b"fmt "), header.find(b"data")
    if not header.startswith(b"RIFF") or not 0 < format_at < data_at:
        return None
    bytes_per_s = int.from_bytes(header[format_at + 16 : format_at + 20], "little")
    size = int.from_bytes(header[data_at + 4 : data_at + 8], "little")
    # A recorder that writes to a pipe leaves a huge placeholder.
    return size / bytes_per_s if bytes_per_s and size < 0x7FFF_0000 else None


def _format(frame: av.AudioFrame) -> tuple[str, str, int, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate, frame.layout.nb_channels


def _silence(like: av.AudioFrame, duration_s: float) -> av.AudioFrame:
    frame = av.AudioFrame(like.format.name, like.layout, round(duration_s * like.sample_rate))
    frame.sample_rate = like.sample_rate
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
    return frame


def _to_planes(frames: Iterable[av.AudioFrame]) -> Iterator[np.ndarray]:
    """Yield (channels, samples) chunks: NumPy is slow on a codec's own small frames."""
    queue = av.AudioFifo()
    for frame in chain(frames, [None]):
        if frame is not None:
            frame.pts = None
            queue.write(frame)
        while chunk := queue.read(_CHUNK_SAMPLES, partial=frame is None):
            samples = chunk.to_ndarray()
            yield samples if chunk.format.is_planar else samples.reshape(chunk.samples, -1).T


def _to_mono(
    chunks: Iterable[np.ndarray],
    channels: int,
    resampler: Resampler,
    inspect: Callable[[Floats], None] | None = None,
) -> Iterator[Floats]:
    downmixer = Downmixer(channels)
    for chunk in map(as_float_samples, chunks):
        if inspect:
            inspect(chunk)
        yield resampler.push(downmixer.mix(chunk))
    yield resampler.finish()
