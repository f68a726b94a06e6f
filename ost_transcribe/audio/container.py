"""Opening a stretch of a file with FFmpeg, which gets those bytes and can open nothing else."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

import av
from av.container import InputContainer

from ost_transcribe.errors import InputError

_PLAYLIST_FORMATS = {"concat", "dash", "hls", "imf", "sdp", "vobsub", "webm_dash_manifest"}
_PLAYLIST_MAGIC = (b"#EXTM3U", b"ffconcat")
_BUFFER_BYTES = 1 << 18
_SEARCH_BLOCK_BYTES = 1 << 20
_LONGEST_MATCH_BYTES = 16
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

    @property
    def size(self) -> int:
        return self.end - self.start

    def peek(self, position: int, count: int) -> bytes:
        with self.path.open("rb") as file:
            file.seek(self.start + position)
            return file.read(count)

    def find(self, pattern: bytes) -> Iterator[int]:
        """Yield the position of each match of a short regular expression."""
        for start in range(0, self.size, _SEARCH_BLOCK_BYTES):
            block = self.peek(start, _SEARCH_BLOCK_BYTES + _LONGEST_MATCH_BYTES)
            for match in re.finditer(pattern, block, re.DOTALL):
                if match.start() < min(_SEARCH_BLOCK_BYTES, self.size - start):
                    yield start + match.start()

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
            "format_whitelist": _self_contained_formats(),
            **_OPTIONS_BY_MAGIC.get(self.peek(8, 4), {}),
            **_OPTIONS_BY_FORMAT.get(self.format or "", {}),
            **search,
        }
        # No Python code may do the reading: PyAV would take a Ctrl-C in it for damage.
        with self.path.open("rb", buffering=0) as file:
            source: BinaryIO | str = file
            options["protocol_whitelist"] = "none"
            if (self.start, self.end) != (0, os.fstat(file.fileno()).st_size) and self.format:
                # Its format is known, and is one that names no other files.
                source = f"subfile,,start,{self.start},end,{self.end},,:file:{self.path}"
                options["protocol_whitelist"] = "subfile,file"
            with av.open(
                source, "r", self.format, container_options=options, buffer_size=_BUFFER_BYTES
            ) as container:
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
