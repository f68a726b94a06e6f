"""Which recordings a batch covers, and where their notes go."""

import unicodedata
from collections import Counter
from pathlib import Path

from ost_transcribe.formats.suffixes import is_audio
from ost_transcribe.system.folders import visible_files


def plan_outputs(folder: Path, output: Path, suffix: str, failures: list[str]) -> dict[Path, str]:
    """Return each recording with its output's path within `output`.

    `x.flac` gives `x.mid`. Recordings that would share an output keep their own suffix, as in
    `b.wav.mid` and `b.mp3.mid`. Folders that cannot be read are added to `failures`.
    """
    recordings = list(filter(is_audio, visible_files(folder, skipping=output, failures=failures)))
    whole = {path: path.relative_to(folder).as_posix() for path in recordings}
    short = {path: name.removesuffix(path.suffix) for path, name in whole.items()}
    uses = Counter(_folded(name) for name in (*short.values(), *whole.values()))
    return {
        path: (short[path] if uses[_folded(short[path])] == 1 else whole[path]) + suffix
        for path in recordings
    }


def _folded(name: str) -> str:
    """Return the name as the file systems of Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()
