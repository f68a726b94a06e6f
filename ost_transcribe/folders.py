"""Finding the files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from ost_transcribe.errors import InputError, blame


def visible_files(folder: Path, *, skipping: Path | None = None) -> Iterator[Path]:
    """Yield every file below `folder` in name order, passing over hidden files and folders.

    Links are followed, except back into a folder that they lie in.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    yield from _walk(folder, {skipping.resolve()} if skipping else set())


def _walk(folder: Path, closed: set[Path]) -> Iterator[Path]:
    closed = closed | {folder.resolve()}
    with blame(folder), os.scandir(folder) as listing:
        entries = sorted((entry.name, os.path.isdir(entry)) for entry in listing)  # noqa: PTH112
    for name, is_folder in entries:
        if name.startswith("."):
            continue
        if not is_folder:
            yield folder / name
        elif (folder / name).resolve() not in closed:
            yield from _walk(folder / name, closed)
