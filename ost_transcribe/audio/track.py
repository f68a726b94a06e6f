"""One link's audio track: which it is, where its clock starts, and how long it claims to be."""

import math
import struct
from bisect import bisect
from functools import cached_property

import av
from av.container import InputContainer

from ost_transcribe.audio.container import Link
from ost_transcribe.audio.links import BROADCAST_FORMATS
from ost_transcribe.errors import InputError

_CODEC_DELAY_S = 0.1
_PIPED_WAV_BYTES = 0x7FFF_0000  # a recorder that writes to a pipe leaves a huge placeholder
_MOST_WAV_CHUNKS = 100
# Writers differ in the order of these codecs' bits and in their steps, and no header says how.
_G72X_TAGS = {"au": (0x17, 0x19, 0x1A), "w64": (0x14, 0x40), "wav": (0x14, 0x40)}
_NMS_TAG, _NMS_BLOCK_BYTES = 0x38, (42, 62, 82)  # FFmpeg takes the tag for AMR's


class Track:
    """Times are a player's: they count from the start of the link's earliest track."""

    def __init__(self, container: InputContainer, link: Link, number: int | None) -> None:
        tracks = _audio_tracks(container)
        if number and 0 < len(tracks) < number:
            raise InputError(f"has no audio track {number}, only {_described(tracks)}")
        stream = tracks[number - 1] if number and tracks else container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream not in tracks:
            raise InputError("has no audio track that can be decoded")
        if codec := _misread_codec(stream, link):
            raise InputError(f"its codec, {codec}, cannot be decoded reliably; convert it to PCM")
        self.container, self.link, self.stream = container, link, stream
        start_s = (container.start_time or 0) / av.time_base
        self.origin_s = 0.0 if -_CODEC_DELAY_S < start_s < 0 else start_s
        self.warnings: list[str] = []
        if not number and len(tracks) > 1:
            self.warnings.append(
                f"has the audio tracks {_described(tracks)}; these are the notes of "
                f"{tracks.index(stream) + 1}, and --audio-track picks another"
            )
        if link.format in ("flac", "ogg") and not link.start and start_s > _CODEC_DELAY_S:
            self.warnings.append(
                f"its first {start_s:.1f} s were cut off or damaged; times count from after them"
            )

    @property
    def rough_end_s(self) -> float:
        """Where the link's longest track ends, which may be a guess, or 0 if nothing says."""
        return (self.container.duration or 0) / av.time_base

    @property
    def latest_end_s(self) -> float:
        """A time that no true timestamp exceeds."""
        return math.inf if self._guessed or not self.rough_end_s else self.rough_end_s + 1

    @property
    def stated_end_s(self) -> float | None:
        """Where a header says that this track ends."""
        form, stream = self.link.format, self.stream
        if form == "wav" and (header_s := _cut_wav_duration_s(self.link)):
            return header_s
        if self._guessed or form in (*BROADCAST_FORMATS, "asf"):
            return None
        if form in ("flv", "matroska"):  # these state only the whole file's length
            return self.rough_end_s - self.origin_s if len(self.container.streams) == 1 else None
        if not stream.duration or not stream.time_base:
            return None
        if form == "ogg":  # its length is its last timestamp
            return float(stream.duration * stream.time_base) - self.origin_s
        return (
            float(((stream.start_time or 0) + stream.duration) * stream.time_base) - self.origin_s
        )

    def pauses_s(self, position: int) -> float:
        """Return how long the pauses before this byte last that the timestamps leave out."""
        return bisect(self._uncounted_chunks, position) * float(self.stream.time_base or 0)

    @cached_property
    def _uncounted_chunks(self) -> list[int]:
        """Where an AVI has the empty chunks that make up a pause. FFmpeg gives them no time."""
        if self.link.format != "avi":
            return []
        index = self.stream.index_entries
        if len(index) and index[-1].timestamp + 1 >= self.stream.frames:
            return []
        # The next chunk's name follows, which it does not in an entry of the index.
        return list(self.link.find(rb"%02dwb\0{4}(?=\d\d[a-z]{2}|ix\d\d|LIST)" % self.stream.index))

    @property
    def _guessed(self) -> bool:
        return self.container.duration_estimation_method == "bitrate"


def _audio_tracks(container: InputContainer) -> list[av.AudioStream]:
    """Return those that have a decoder and any sound: a broadcast can list others."""
    tracks = container.streams.audio
    return [track for track in tracks if track.codec_context and track.codec_context.sample_rate]


def _misread_codec(stream: av.AudioStream, link: Link) -> str | None:
    """Return the name of a codec that FFmpeg turns into the wrong sound without an error."""
    codec = stream.codec_context
    if codec.name not in ("amrnb", "g726", "g726le"):
        return None
    tag = int.from_bytes(codec.codec_tag.encode(), "little")
    if tag == _NMS_TAG and codec.block_align in _NMS_BLOCK_BYTES:
        return "NMS ADPCM"
    return "G.721 or G.723 ADPCM" if tag in _G72X_TAGS.get(link.format or "", ()) else None


def _described(tracks: list[av.AudioStream]) -> str:
    def describe(number: int, track: av.AudioStream) -> str:
        labels = [track.metadata.get(key) for key in ("title", "name", "language")]
        label = ", ".join(label for label in labels if label and label != "und")
        return f"{number} ({label})" if label else str(number)

    return ", ".join(describe(*each) for each in enumerate(tracks, 1))


def _cut_wav_duration_s(link: Link) -> float | None:
    """Return the length in the header of a WAV that was cut short, which FFmpeg replaces."""
    position, bytes_per_s = 12, 0
    for _ in range(_MOST_WAV_CHUNKS if link.peek(0, 4) == b"RIFF" else 0):
        name, size, byte_rate = struct.unpack("<4sI8xI", link.peek(position, 20).ljust(20))
        position += 8 + size
        if name == b"fmt ":
            bytes_per_s = byte_rate
        elif name == b"data":
            is_cut = position > link.size and size < _PIPED_WAV_BYTES
            return size / bytes_per_s if is_cut and bytes_per_s else None
        position += size % 2
    return None
