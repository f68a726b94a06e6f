"""Writing files so that nothing is lost: whole or not at all, and never over another unasked."""

import os
from collections.abc import Iterable
from pathlib import Path

from ost_transcribe.errors import InputError, blame

PICTURE_SUFFIXES = (".png", ".svg")
_EXISTS = "already exists; --force (force=True in Python) replaces it"


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")


def check_writable(path: Path, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output that could not or should not be written, before any work is done."""
    with blame(path):
        if path.exists():
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise InputError("is an input, and cannot also be an output")
            if not path.is_file():
                raise InputError("exists and is not a file")
            if not force:
                raise InputError(_EXISTS)
        folder = Path(os.path.realpath(path)).parent
        if not folder.is_dir():
            raise InputError(f"cannot be written: there is no folder {path.parent}")
        # Not by `tempfile`, which on Windows tries other names for ever if it is refused.
        try:
            (draft := _draft_in(folder)).touch(exist_ok=False)
            draft.unlink()
        except OSError as error:
            raise InputError(f"cannot be written: {error.strerror}") from None


def write_atomically(path: Path, contents: bytes | Iterable[bytes], *, force: bool) -> None:
    target = Path(os.path.realpath(path))
    draft = _draft_in(target.parent)
    with blame(path):
        try:
            with draft.open("xb") as file:
                file.writelines([contents] if isinstance(contents, bytes) else contents)
                file.flush()
                os.fsync(file.fileno())
            if force or not _link_new(draft, target):
                draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _draft_in(folder: Path) -> Path:
    return folder / f".{os.urandom(6).hex()}.part"


def _link_new(draft: Path, target: Path) -> bool:
    """Give the draft a name that must be new. Return False on a file system without links."""
    try:
        target.hardlink_to(draft)
    except OSError:
        if target.exists():
            raise InputError(_EXISTS) from None
        return False
    return True
