"""A track's packets as frames, each with the best guess at its time, whatever damage there is."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple

import av

from ost_transcribe.audio.track import Track

_BARE_FORMATS = ("aac", "ac3", "dts", "eac3", "mp3")
_SAMPLE_EXACT_FORMATS = ("aiff", "caf", "flac", "mov", "mp3", "ogg", "w64", "wav")
_MPEG_SYNC_BYTE = 0xFF
_WARM_UP_PACKETS = 8
_LONGEST_DECODER_DELAY_S = 0.1
_LONGEST_TRAILER_BYTES = 16_384
_TAGS = (b"ID3", b"TAG", b"APETAG", b"LYRICS")


class Loss(Enum):
    TIMED = auto()
    """Packets could not be decoded, but the times after them are known."""
    ESTIMATED = auto()
    """Bytes were destroyed, and only their number says how long they lasted."""


class Decoded(NamedTuple):
    frame: av.AudioFrame
    stamp_s: float | None
    after: Loss | None


class Decoder:
    def __init__(self, track: Track) -> None:
        self._track = track
        self._is_mpeg_audio = track.stream.codec_context.name.startswith(("mp2", "mp3"))
        form = track.link.format
        self._is_bare = form in _BARE_FORMATS or (form == "wav" and self._is_mpeg_audio)
        self._first_position: int | None = None
        self._read_bytes = 0
        self.loss: Loss | None = None
        """What has been lost since the last frame."""

    def frames(self, from_s: float) -> Iterator[Decoded]:
        """Yield the frames from `from_s` or earlier, with the times that a full run gives them."""
        packets = self._packets()
        if from_s > 0 and self._track.link.format in _SAMPLE_EXACT_FORMATS:
            packets = self._skip_while_regular(packets, from_s)
        return self._counted(packets) if self._is_bare else self._stamped(packets)

    def leaves_sound_unread(self) -> bool:
        """Say, after the last frame, whether a WAV goes on past its header's end, with no tag."""
        link = self._track.link
        if link.format != "wav" or link.peek(0, 4) != b"RIFF":
            return False
        end = max(self._read_bytes, 8 + int.from_bytes(link.peek(4, 4), "little"))
        rest = link.peek(end, _LONGEST_TRAILER_BYTES).lstrip(b"\0")
        is_long = link.size - end > _LONGEST_TRAILER_BYTES
        return is_long and bool(rest) and not rest.upper().startswith((*_TAGS, b"LIST"))

    def _packets(self) -> Iterator[av.Packet[Any]]:
        """Yield packets until the file ends or breaks off: the sound before a break is kept."""
        try:
            for packet in self._track.container.demux(self._track.stream):
                if self._first_position is None:
                    self._first_position = packet.pos
                self._read_bytes = max(self._read_bytes, (packet.pos or 0) + packet.size)
                yield packet
        except av.FFmpegError:
            self.loss = Loss.TIMED

    def _skip_while_regular(
        self, packets: Iterator[av.Packet[Any]], until_s: float
    ) -> Iterator[av.Packet[Any]]:
        """Pass over packets for as long as their timestamps say what counting samples would."""
        until = (until_s + self._track.origin_s) / float(self._track.stream.time_base or 1)
        held: deque[av.Packet[Any]] = deque(maxlen=_WARM_UP_PACKETS)
        expected = None
        for packet in packets:
            held.append(packet)
            pts, duration = packet.pts, packet.duration
            if pts is None or not duration or pts >= until or self._starts_with_junk(packet):
                break
            if expected not in (None, (pts, duration)):
                break
            expected = (pts + duration, duration)
        return chain(held, packets)

    def _stamped(self, packets: Iterator[av.Packet[Any]]) -> Iterator[Decoded]:
        origin_s = self._track.origin_s
        # WMA's decoder drops its first frames, and the timestamps go on counting them.
        may_start_late = self._track.link.format == "asf"
        pauses_s = 0.0
        for packet in packets:
            pauses_s = max(pauses_s, self._track.pauses_s(packet.pos or 0))
            for frame in self._decode(packet):
                if (time_s := frame.time) is None:
                    yield Decoded(frame, None, None)
                    continue
                if may_start_late and time_s - origin_s < _LONGEST_DECODER_DELAY_S:
                    origin_s = time_s
                loss, self.loss, may_start_late = self.loss, None, False
                yield Decoded(frame, time_s + pauses_s - origin_s, loss)

    def _counted(self, packets: Iterator[av.Packet[Any]]) -> Iterator[Decoded]:
        """Time a bare stream of frames, which stores no timestamps."""
        time_s: float | None = None
        frame_s, lost_bytes = 0.0, 0
        for packet, junk_bytes in self._with_junk_bytes(packets):
            is_junk = self._starts_with_junk(packet)
            frames = [] if is_junk else self._decode(packet)
            if time_s is not None:
                lost_bytes += junk_bytes
                # A frame that fails, or that is joined to a tag, still takes its time.
                time_s += 0 if frames or (is_junk and junk_bytes) else frame_s
            for frame in frames:
                frame_s = frame.samples / frame.sample_rate
                if time_s is None:
                    time_s = 0.0 if frame.time is None else frame.time - self._track.origin_s
                if lost_bytes:
                    lost_s = lost_bytes * self._seconds_per_byte(packet, lost_bytes, time_s)
                    time_s += round(lost_s / frame_s) * frame_s
                loss = Loss.ESTIMATED if lost_bytes else self.loss
                self.loss, lost_bytes = None, 0
                yield Decoded(frame, time_s, loss)
                time_s += frame_s

    def _seconds_per_byte(self, packet: av.Packet[Any], lost_bytes: int, time_s: float) -> float:
        """Return the mean of all that came before the loss."""
        heard_bytes = (packet.pos or 0) - lost_bytes - (self._first_position or 0)
        return (time_s + self._track.origin_s) / max(heard_bytes, packet.size, 1)

    def _with_junk_bytes(
        self, packets: Iterator[av.Packet[Any]]
    ) -> Iterator[tuple[av.Packet[Any], int]]:
        """Yield each packet with the number of bytes in or before it that are no frame or tag."""
        link = self._track.link
        end, usual_size = None, 0
        for packet in packets:
            place, size = packet.pos or 0, packet.size
            if self._starts_with_junk(packet):
                junk = range(place, place + size)
            elif link.format == "aac":
                junk = range(end or place, place)
            elif not self._is_mpeg_audio and 0 < 1.5 * usual_size < size:
                junk = range(place + usual_size, place + size)
            else:
                junk, usual_size = range(0), size
            end = place + size
            is_tag = junk and link.peek(junk.start, 8).startswith(_TAGS)
            yield packet, 0 if is_tag else len(junk)

    def _starts_with_junk(self, packet: av.Packet[Any]) -> bool:
        """FFmpeg's parser of MPEG audio joins whatever precedes a frame to it."""
        is_checked = self._is_bare and self._is_mpeg_audio and packet.size > 0
        return is_checked and memoryview(packet)[0] != _MPEG_SYNC_BYTE

    def _decode(self, packet: av.Packet[Any]) -> list[av.AudioFrame]:
        try:
            return packet.decode()
        except av.FFmpegError:
            self.loss = Loss.TIMED
            return []
