"""The record of what batches wrote: one line of JSON for each output, only ever appended.

A line goes in before its output is written, and holds the hash of the contents. Whenever the run
is killed, a file is therefore either recognised as a batch's own or was never touched.
"""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from enum import Enum, auto
from pathlib import Path

import filelock

from ost_transcribe.batch.fingerprints import Source, file_digest
from ost_transcribe.errors import InputError, blame

RECORD_NAME = ".ost-transcribe-batch.jsonl"
_LOCK_NAME = ".ost-transcribe-batch.lock"
_VERSION = 2


class Standing(Enum):
    MISSING = auto()
    CURRENT = auto()
    OUTDATED = auto()
    """A batch wrote it for this recording, before that or the options changed."""
    EDITED = auto()
    """Someone changed it, and nothing else has changed."""
    ANOTHERS = auto()
    """A batch wrote it for another recording."""
    FOREIGN = auto()
    """It is due to be written, but holds something that no batch put there."""


@dataclass(frozen=True)
class _Line:
    output: str
    recipe: str
    sha256: str
    folder: str | None = None
    """The input folder, as seen from the output folder. Version 1 has none of these three."""
    recording: str | None = None
    sample_digest: str | None = None


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Keep other batches out of the folder. The lock ends with the process."""
    try:
        held = filelock.FileLock(output / _LOCK_NAME).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{output}: another batch is running there; wait for it") from None
    with held:
        yield


class Record:
    def __init__(
        self, output: Path, folder: Path, options_digest: str, former_digests: Collection[str]
    ) -> None:
        self._output, self._path = output, output / RECORD_NAME
        self._folder = _seen_from(output, folder)
        self._options_digest, self._former_digests = options_digest, former_digests
        self._names_of_folder: set[str | None] = {self._folder}
        self._lines: defaultdict[str, list[_Line]] = defaultdict(list)
        with blame(self._path):
            for text in self._path.read_bytes().splitlines() if self._path.exists() else []:
                self._read_line(text)

    def wrote(self, path: Path) -> bool:
        """Say whether a batch put this very file into the output folder."""
        lines = self._lines.get(_seen_from(self._output, path), []) if self._lines else []
        with suppress(OSError):
            return bool(lines) and file_digest(path) in {line.sha256 for line in lines}
        return False

    def recognise_moves(self, sources: Mapping[str, Source]) -> None:
        """Take a folder that has gone for this one, if a recording of it is here unchanged."""
        lines_by_folder = defaultdict(list)
        for name, source in sources.items():
            for line in self._lines.get(name, []):
                lines_by_folder[line.folder].append((line, source))
        for folder, pairs in lines_by_folder.items():
            has_gone = folder is None or not os.path.isdir(self._resolved(folder))  # noqa: PTH112
            if has_gone and any(self._has_same_sound(*pair) for pair in pairs):
                self._names_of_folder.add(folder)

    def standing(self, name: str, source: Source) -> Standing:
        """Say how the output `name` stands to a recording."""
        path, lines = self._output / name, self._lines.get(name, [])
        if not path.exists():
            return Standing.MISSING
        contents = file_digest(path) if lines else ""
        recipe = source.recipe(self._options_digest)
        if not (matching := [line for line in lines if line.sha256 == contents]):
            is_edited = lines and lines[-1].recipe == recipe and self._is_of(lines[-1], source)
            return Standing.EDITED if is_edited else Standing.FOREIGN
        if not self._is_of(matching[-1], source):
            return Standing.ANOTHERS
        if all(line.recipe != recipe for line in matching):
            return Standing.OUTDATED
        if self._has_moved(matching[-1]):
            self.add(name, source, contents)
        return Standing.CURRENT

    def add(self, name: str, source: Source, sha256: str) -> None:
        recipe = source.recipe(self._options_digest)
        with blame(source.path):
            line = _Line(name, recipe, sha256, self._folder, source.name, source.sample_digest)
        # The leading line break closes a line that a killed run left open.
        with blame(self._path), self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{json.dumps({'version': _VERSION, **asdict(line)})}")
        self._lines[name].append(line)

    def _is_of(self, line: _Line, source: Source) -> bool:
        in_place = line.folder in self._names_of_folder and line.recording in (source.name, None)
        return in_place or self._has_same_sound(line, source)

    def _has_same_sound(self, line: _Line, source: Source) -> bool:
        if line.sample_digest is None:
            return line.recipe in map(source.recipe, self._former_digests)
        with suppress(OSError):
            return line.sample_digest == source.sample_digest
        return False

    def _has_moved(self, line: _Line) -> bool:
        if line.folder == self._folder:
            return False
        return not os.path.lexists(self._resolved(f"{line.folder}/{line.recording}"))

    def _resolved(self, relative: str) -> str:
        return os.path.normpath(Path(os.path.realpath(self._output), relative))

    def _read_line(self, text: bytes) -> None:
        try:
            entry = json.loads(text)
            newer = entry.pop("version") > _VERSION
            if not newer and all(isinstance(value, str) for value in entry.values()):
                line = _Line(**entry)
                self._lines[line.output].append(line)
        except (ValueError, KeyError, TypeError, AttributeError):
            return  # a torn line: its output was never written
        if newer:
            raise InputError("was written by a newer ost-transcribe")


def _seen_from(folder: Path, path: Path) -> str:
    """Return a relative path, which stays true when the two are moved together."""
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:  # they are on different drives
        return os.path.realpath(path)
