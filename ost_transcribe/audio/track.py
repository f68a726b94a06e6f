"""A file's audio track as an unbroken run of frames, whatever damage the file has."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

from ost_transcribe.errors import InputError

_DECODER_WARM_UP_S = 2.0
_TIMESTAMP_JITTER_S = 0.1
_SHORTEST_PACKET_S = 0.002
_LONGEST_GAP_S = 30.0  # a larger jump in the timestamps is a splice, not missing sound
_TRUNCATED_S = 0.25
_TAGS = (b"ID3", b"TAG", b"APETAG")
_INEXACT_FORMATS = ("aac", "asf", "matroska,webm")


class Track:
    def __init__(self, container: av.container.InputContainer, path: Path) -> None:
        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise InputError("has no audio track that can be decoded")
        self._container, self._stream = container, stream
        self._origin_s = float((stream.start_time or 0) * (stream.time_base or 0))
        self.first_frame_s = 0.0
        self._end_s: float | None = None
        self._bad_packets, self._missing_s = 0, 0.0

        form = container.format.name
        own_s = float((stream.duration or 0) * (stream.time_base or 0))
        header_s = _wav_header_duration_s(path) if form == "wav" else None
        self.stated_duration_s = header_s or own_s or (container.duration or 0) / av.time_base
        # A bare stream states no length, and FFmpeg guesses one from the bit rate.
        guessed = form in _INEXACT_FORMATS or (form == "mp3" and not stream.start_time)
        self.exact_duration_s = None if guessed else self.stated_duration_s

    def frames(self, start_s: float) -> Iterator[av.AudioFrame]:
        """Yield the frames from a little before `start_s`, with silence in place of lost ones."""
        skip_until_s = start_s - _DECODER_WARM_UP_S
        tolerated_gap_s = _TIMESTAMP_JITTER_S
        for packet in self._packets():
            if self._end_s is None and packet.pts is not None and packet.time_base:
                packet_s = float(packet.pts * packet.time_base) - self._origin_s
                if max(packet_s, 0) < skip_until_s:
                    self.first_frame_s = max(packet_s, 0)
                    continue
            bad_before = self._bad_packets
            for frame in self._decode(packet):
                time_s = (self._end_s or 0) if frame.time is None else frame.time - self._origin_s
                if self._end_s is None:
                    self.first_frame_s = time_s if skip_until_s > 0 else 0.0
                elif tolerated_gap_s < (gap_s := time_s - self._end_s) < _LONGEST_GAP_S:
                    self._missing_s += gap_s
                    yield _silence(frame, gap_s)
                self._end_s = time_s + frame.samples / frame.sample_rate
                yield frame
            lost = self._bad_packets > bad_before
            tolerated_gap_s = _SHORTEST_PACKET_S if lost else _TIMESTAMP_JITTER_S
        if self._end_s is None and self._bad_packets:
            raise InputError("cannot be decoded as audio (every packet is damaged)")

    def damage(self) -> list[str]:
        """Return a warning if the frames so far, taken as all of them, lack any sound."""
        length_s, stated_s = self._end_s or 0, self.exact_duration_s or 0
        if length_s < stated_s - _TRUNCATED_S:
            return [f"truncated: it holds {length_s:.1f} s of {stated_s:.1f} s"]
        if self._missing_s:
            return [f"damaged: {self._missing_s:.2f} s of sound are missing"]
        return ["damaged: part of it could not be decoded"] if self._bad_packets else []

    def _packets(self) -> Iterator[av.Packet[Any]]:
        """Yield packets until the file ends or breaks off: the sound before a break is kept."""
        try:
            yield from self._container.demux(self._stream)
        except (av.InvalidDataError, av.EOFError):
            self._bad_packets += 1

    def _decode(self, packet: av.Packet[Any]) -> list[av.AudioFrame]:
        try:
            return [frame for frame in packet.decode() if isinstance(frame, av.AudioFrame)]
        except av.FFmpegError:
            # Joined MP3 files have a tag in the middle, which is no damage.
            self._bad_packets += not bytes(packet).startswith(_TAGS)
            return []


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


def _silence(like: av.AudioFrame, duration_s: float) -> av.AudioFrame:
    frame = av.AudioFrame(like.format.name, like.layout, round(duration_s * like.sample_rate))
    frame.sample_rate = like.sample_rate
    for plane in frame.planes:
        plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
    return frame
