"""Opening a stretch of a file with FFmpeg, which gets those bytes and can open nothing else."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from ost_transcribe.errors import InputError

_PLAYLIST_FORMATS = {"concat", "dash", "hls", "imf", "sdp", "vobsub", "webm_dash_manifest"}
_PLAYLIST_MAGIC = (b"#EXTM3U", b"ffconcat")
_BUFFER_BYTES = 1 << 18
_OPTIONS_BY_MAGIC = {
    # Smaller packets are slow to decode, and FFmpeg would search 32 of them for another codec.
    b"WAVE": {"max_size": "32768", "max_probe_packets": "1"},
    # Go by the index, which knows the time of the sound after any damage.
    b"AVI ": {"fflags": "+genpts+sortdts"},
}
_OPTIONS_BY_FORMAT = {
    "aac": {"fflags": "+noparse+nofillin"},  # the parser hides the bytes that were passed over
    "mpegts": {"merge_pmt_versions": "1"},  # a track goes on when it is renumbered
}
_FORMATS_WITHOUT_A_TRACK_LIST = ("flv", "mpeg", "mpegts")
_LONG_SEARCH = {"analyzeduration": str(3600 * av.time_base), "probesize": "100000000"}


@dataclass(frozen=True)
class Link:
    """The bytes of one recording. A file has several where recordings were joined end to end."""

    path: Path
    start: int
    end: int
    format: str | None = None

    def peek(self, position: int, count: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start + position)
            return file.read(count)

    @contextmanager
    def open(self) -> Iterator[InputContainer]:
        """Yield the container, after a longer search if its sound starts late."""
        with self._open({}) as container:
            is_listed = container.format.name not in _FORMATS_WITHOUT_A_TRACK_LIST
            if is_listed or container.streams.best("audio"):
                yield container
                return
        with self._open(_LONG_SEARCH) as container:
            yield container

    @contextmanager
    def _open(self, search: dict[str, str]) -> Iterator[InputContainer]:
        options = {
            "protocol_whitelist": "none",
            "format_whitelist": _self_contained_formats(),
            **_OPTIONS_BY_MAGIC.get(self.peek(8, 4), {}),
            **_OPTIONS_BY_FORMAT.get(self.format or "", {}),
            **search,
        }
        with (
            _Window(self) as window,
            av.open(
                window, "r", self.format, container_options=options, buffer_size=_BUFFER_BYTES
            ) as container,
        ):
            yield container


def check_plausible(path: Path) -> None:
    """Refuse what is plainly no recording, in clearer words than FFmpeg's."""
    if path.is_dir():
        raise InputError("is a folder, not a recording; `batch` transcribes folders")
    if path.exists() and not path.is_file():
        raise InputError("is not a regular file; give - to read a pipe on standard input")
    with path.open("rb") as file:
        magic = file.read(16)
    if not magic:
        raise InputError("the file is empty")
    if magic.startswith(b"MThd"):
        raise InputError("is a MIDI file, not audio; name it .mid")
    if any(mark in magic for mark in _PLAYLIST_MAGIC):
        raise InputError("is a playlist, not audio; give the recordings that it lists")


@cache
def _self_contained_formats() -> str:
    return ",".join(av.formats_available - _PLAYLIST_FORMATS)


class _Window(io.FileIO):
    """A link as if it were a whole file."""

    def __init__(self, link: Link) -> None:
        super().__init__(os.fspath(link.path))
        self._start, self._size = link.start, link.end - link.start
        self.seek(0)

    def read(self, size: Any = -1, /) -> bytes:
        left = max(self._size - self.tell(), 0)
        return super().read(left if size < 0 else min(size, left))

    def readinto(self, buffer: Any, /) -> int:
        return super().readinto(memoryview(buffer)[: max(self._size - self.tell(), 0)])

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self.tell(), os.SEEK_END: self._size}[whence]
        # A damaged header can point anywhere, even past what the system can seek to.
        return super().seek(self._start + min(max(origin + offset, 0), self._size)) - self._start

    def tell(self) -> int:
        return super().tell() - self._start
