"""Digests of all that decides an output: the program, the options and the recording."""

import hashlib
import stat
from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from ost_transcribe.errors import InputError
from ost_transcribe.formats.dictionary_file import encode_dictionary, load_dictionary
from ost_transcribe.settings import Settings

_MODEL_SUFFIXES = (".json", ".npz", ".onnx")
_SAMPLED_BLOCKS, _BLOCK_BYTES = 16, 4096


def digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()


def digest_of(*facts: object) -> str:
    return digest(ascii(facts).encode())


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def program_digest() -> str:
    """Return a digest of the version and of every model that ships with it."""
    from importlib.metadata import version  # slow to import, and `transcribe` has no use for it

    files = Path(__file__).parents[1].rglob("*")
    # An installed package holds the dictionaries too, which count among the options.
    models = [f for f in files if f.suffix in _MODEL_SUFFIXES and f.parent.name != "dictionaries"]
    return digest_of(version("ost-transcribe"), sorted(map(file_digest, models)))


def chosen_options(settings: Settings) -> dict[str, Any]:
    """Return those that are not the default, with files counted by their contents."""
    chosen = {
        option.name: getattr(settings, option.name)
        for option in fields(settings)
        if getattr(settings, option.name) != option.default
    }
    chosen["dictionary"] = digest(encode_dictionary(load_dictionary(settings.dictionary)))
    if settings.model:
        chosen["model"] = file_digest(Path(settings.model))
    return chosen


@dataclass(frozen=True)
class Source:
    """A recording as a batch finds it."""

    path: Path
    name: str
    """Its path within the input folder."""
    size: int
    modified_ns: int

    @classmethod
    def at(cls, path: Path, name: str) -> Self:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError("is not a regular file")
        return cls(path, name, status.st_size, status.st_mtime_ns)

    def recipe(self, options_digest: str) -> str:
        return digest_of(self.path.name, self.size, self.modified_ns, options_digest)

    @cached_property
    def sample_digest(self) -> str:
        """Tells recordings apart wherever they are moved, without reading all of them."""
        blocks = hashlib.sha256(str(self.size).encode())
        with self.path.open("rb") as file:
            for index in range(_SAMPLED_BLOCKS):
                file.seek(index * self.size // _SAMPLED_BLOCKS)
                blocks.update(file.read(_BLOCK_BYTES))
        return blocks.hexdigest()
