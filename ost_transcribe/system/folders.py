"""Finding the files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from ost_transcribe.errors import InputError, blame


def visible_files(
    folder: Path, *, skipping: Path | None = None, failures: list[str] | None = None
) -> Iterator[Path]:
    """Yield every file below `folder` in name order, passing over hidden files and folders.

    Links are followed, except back into a folder that they lie in. A folder that cannot be read is
    an error, or else a line added to `failures`.
    """
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    yield from _walk(folder, {os.path.realpath(skipping)} if skipping else set(), failures)


def _walk(folder: Path, closed: set[str], failures: list[str] | None) -> Iterator[Path]:
    closed = closed | {os.path.realpath(folder)}
    try:
        with blame(folder), os.scandir(folder) as listing:
            entries = sorted((e.name, os.path.isdir(e)) for e in listing)  # noqa: PTH112
    except InputError as error:
        if failures is None:
            raise
        failures.append(str(error))
        return
    for name, is_folder in entries:
        if name.startswith("."):
            continue
        if not is_folder:
            yield folder / name
        elif os.path.realpath(folder / name) not in closed:
            yield from _walk(folder / name, closed, failures)
