"""Finding where recordings were joined end to end, as in a chained Ogg or two MP3s in one file.

Each link has its own format and timestamps, so each is opened as if it were a file.
"""

import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import av

from ost_transcribe.audio.container import Link

BROADCAST_FORMATS = ("mpeg", "mpegts")
"""Their links have no header, and show only as a jump in the timestamps."""

_HEADERS = {
    "aiff": rb"FORM....AIF[FC]",
    "asf": re.escape(bytes.fromhex("3026b2758e66cf11a6d900aa0062ce6c")),
    "avi": rb"RIFF....AVI LIST",
    "caf": rb"caff\0\x01\0\0desc",
    "flac": rb"fLaC[\0\x80]\0\0\x22",
    "flv": rb"FLV\x01.\0\0\0\x09\0\0\0\0",
    "mp3": rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}[A-Z]{2}[A-Z0-9]",
    "ogg": rb"OggS\0\x02",
    "w64": re.escape(bytes.fromhex("726966662e91cf11a5d628db04c10000")),
    "wav": rb"R(?:IFF|F64)....WAVE",
}
_SHORTEST_LINK_BYTES = 256  # an Ogg link opens with one short header for each of its tracks
_STEPS_WITHIN_A_LINK_S = (-1.0, 600.0)


def find_links(path: Path) -> list[Link]:
    size = path.stat().st_size
    form = _format(Link(path, 0, size))
    places = [0, *_joins(Link(path, 0, size, form))]
    starts = [place for before, place in pairwise(places) if place - before > _SHORTEST_LINK_BYTES]
    return [Link(path, start, end, form) for start, end in pairwise([0, *starts, size])]


def _format(whole: Link) -> str:
    # FFmpeg cannot open joined CAFs: it takes the second's header for a chunk of a huge size.
    if re.match(_HEADERS["caf"], whole.peek(0, _SHORTEST_LINK_BYTES)):
        return "caf"
    with whole.open() as container:
        return container.format.name.partition(",")[0]


def _joins(whole: Link) -> Iterable[int]:
    if whole.format in BROADCAST_FORMATS:
        return _timestamp_jumps(whole)
    if whole.format == "mov":
        return _file_type_boxes(whole)
    header = _HEADERS.get(whole.format or "")
    return whole.find(header) if header and not _is_one_chunk(whole) else ()


def _is_one_chunk(whole: Link) -> bool:
    """Say whether a RIFF or IFF header accounts for every byte, which saves the search."""
    opening = whole.peek(0, 8)
    size = int.from_bytes(opening[4:], "big" if opening.startswith(b"FORM") else "little")
    return opening.startswith((b"RIFF", b"FORM")) and 8 + size == whole.size


def _file_type_boxes(whole: Link) -> Iterator[int]:
    """Yield the top-level boxes that open an MP4 file."""
    position = 0
    while position < whole.size:
        size, name, long_size = struct.unpack(">I4sQ", whole.peek(position, 16).ljust(16))
        if name == b"ftyp":
            yield position
        if (size := long_size if size == 1 else size) < 8:  # it runs to the end
            return
        position += size


def _timestamp_jumps(whole: Link) -> Iterator[int]:
    """Yield the first byte of each jump. Every track has the same jump, a few packets apart."""
    jumps: list[tuple[int, int]] = []
    latest_s: dict[int, float] = {}
    least_s, most_s = _STEPS_WITHIN_A_LINK_S
    with whole.open() as container, suppress(av.FFmpegError):
        for packet in container.demux([*container.streams.audio, *container.streams.video]):
            if packet.dts is not None and packet.pos is not None and packet.time_base:
                track, time_s = packet.stream_index, float(packet.dts * packet.time_base)
                if not least_s < time_s - latest_s.get(track, time_s) < most_s:
                    jumps.append((packet.pos, track))
                latest_s[track] = time_s
    jumped: set[int] = set()
    for place, track in sorted(jumps):
        if not jumped or track in jumped:
            jumped.clear()
            yield place
        jumped.add(track)
