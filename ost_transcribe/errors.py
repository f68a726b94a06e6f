"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """A file or an option cannot be used. The message is one line and names the cause."""


def printable(text: object) -> str:
    """Return the text on one line, safe for a terminal or XML whatever bytes a file name had."""
    return "".join(c if c.isprintable() or c == "\xa0" else ascii(c)[1:-1] for c in str(text))


@contextmanager
def blame(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong with a file into an InputError that starts with its name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {(error.strerror or str(error)).lower()}") from None
