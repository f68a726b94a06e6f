"""Finding where recordings were joined end to end, as in a chained Ogg or two MP3s in one file.

Each link has its own format and timestamps, so each is opened as if it were a file.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import av

from ost_transcribe.audio.container import Link

BROADCAST_FORMATS = ("mpeg", "mpegts")
"""Their links have no header, and show only as a jump in the timestamps."""

_HEADERS = {
    "flac": re.compile(rb"fLaC[\0\x80]\0\0\x22"),
    "mp3": re.compile(rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}[A-Z]{2}[A-Z0-9]", re.DOTALL),
    "ogg": re.compile(rb"OggS\0\x02"),
}
_LONGEST_HEADER_BYTES = 16
_SHORTEST_LINK_BYTES = 256  # an Ogg link opens with one short header for each of its tracks
_BLOCK_BYTES = 1 << 20
_STEPS_WITHIN_A_LINK_S = (-1.0, 600.0)


def find_links(path: Path) -> list[Link]:
    size = path.stat().st_size
    with Link(path, 0, size).open() as container:
        form = container.format.name.partition(",")[0]
    find_joins = _timestamp_jumps if form in BROADCAST_FORMATS else _headers
    places = [0, *sorted(find_joins(Link(path, 0, size, form)))]
    starts = [place for before, place in pairwise(places) if place - before > _SHORTEST_LINK_BYTES]
    return [Link(path, start, end, form) for start, end in pairwise([0, *starts, size])]


def _headers(whole: Link) -> Iterator[int]:
    if header := _HEADERS.get(whole.format or ""):
        for start in range(0, whole.end, _BLOCK_BYTES):
            block = whole.peek(start, _BLOCK_BYTES + _LONGEST_HEADER_BYTES)
            yield from (start + match.start() for match in header.finditer(block))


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
