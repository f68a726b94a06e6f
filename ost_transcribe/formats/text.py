"""Reading users' files whole, up to a limit."""

import json
from pathlib import Path
from typing import Any
from unicodedata import normalize

from ost_transcribe.errors import InputError

LARGEST_NOTE_FILE_BYTES = 100_000_000


def read_bytes(path: Path, *, most_bytes: int = LARGEST_NOTE_FILE_BYTES) -> bytes:
    if path.stat().st_size > most_bytes:
        raise InputError(f"larger than the limit of {most_bytes // 10**6} MB")
    contents = path.read_bytes()
    if not contents:
        raise InputError("the file is empty")
    return contents


def decode(contents: bytes) -> str:
    # Only digits and column names matter, so a title in another encoding may be garbled.
    return normalize("NFKC", contents.decode(json.detect_encoding(contents), errors="replace"))


def read_text(path: Path) -> str:
    text = decode(read_bytes(path))
    if "\0" in text:
        raise InputError("not text; save it as CSV")
    return text


def read_json(path: Path, *, most_bytes: int = LARGEST_NOTE_FILE_BYTES) -> Any:
    contents = read_bytes(path, most_bytes=most_bytes)
    try:
        return json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from None


def read_start(path: Path) -> bytes:
    """Return as much of a file as shows who wrote it, and its header."""
    with path.open("rb") as file:
        return file.read(16_384)
