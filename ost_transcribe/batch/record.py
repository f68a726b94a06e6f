"""The record of what a batch wrote: one line of JSON for each output, only ever appended.

A line goes in before its output is written, and holds the hash of the contents. Whenever the run
is killed, a file is therefore either recognised as the batch's own or was never touched.
"""

import hashlib
import json
from collections import defaultdict
from enum import Enum, auto
from pathlib import Path

from ost_transcribe.errors import InputError, blame

RECORD_NAME = ".ost-transcribe-batch.jsonl"
_VERSION = 1


class Standing(Enum):
    MISSING = auto()
    CURRENT = auto()
    OUTDATED = auto()
    """The batch wrote it, from another input or with other options."""
    EDITED = auto()
    """Someone changed it, and nothing else has changed."""
    FOREIGN = auto()
    """It is due to be written, but holds something that the batch did not put there."""


class Record:
    def __init__(self, output: Path) -> None:
        self._output, self._path = output, output / RECORD_NAME
        self._written: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        with blame(self._path):
            for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
                self._read_line(line)

    def standing(self, name: str, recipe: str) -> Standing:
        """Say how the output `name` stands to `recipe`, a digest of its input and options."""
        path = self._output / name
        if not path.exists():
            return Standing.MISSING
        written = self._written.get(name, [])
        contents = digest(path.read_bytes()) if written else ""
        if (recipe, contents) in written:
            return Standing.CURRENT
        if any(contents == known for _, known in written):
            return Standing.OUTDATED
        return Standing.EDITED if written and written[-1][0] == recipe else Standing.FOREIGN

    def add(self, name: str, recipe: str, contents: bytes) -> None:
        entry = {"version": _VERSION, "output": name, "recipe": recipe, "sha256": digest(contents)}
        # The leading line break closes a line that a killed run left open.
        with blame(self._path), self._path.open("a", encoding="ascii") as file:
            file.write(f"\n{json.dumps(entry)}")

    def _read_line(self, line: bytes) -> None:
        try:
            entry = json.loads(line)
            newer = entry["version"] > _VERSION
            if not newer:
                self._written[entry["output"]].append((entry["recipe"], entry["sha256"]))
        except (ValueError, KeyError, TypeError):
            return  # a torn line: its output was never written
        if newer:
            raise InputError("was written by a newer ost-transcribe")


def digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()
