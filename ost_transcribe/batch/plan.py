"""Where the notes of several recordings go."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path


def output_stems(whole: Mapping[Path, str]) -> dict[Path, str]:
    """Return the name of each recording's outputs, less their suffix, given its own whole name.

    `x.flac` gives `x.mid`. Recordings that would share an output keep their own suffix, as in
    `b.wav.mid` and `b.mp3.mid`.
    """
    short = {path: name.removesuffix(path.suffix) for path, name in whole.items()}
    uses = Counter(_folded(name) for name in (*short.values(), *whole.values()))
    return {path: short[path] if uses[_folded(short[path])] == 1 else whole[path] for path in whole}


def _folded(name: str) -> str:
    """Return the name as the file systems of Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()
