"""The one table from a file's suffix to its reader or writer. Each loads when it is needed."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType

from ost_transcribe.errors import InputError, blame
from ost_transcribe.notes import MOST_NOTES, Note, Piece
from ost_transcribe.settings import Scoring

AUDIO_SUFFIXES = frozenset(
    f".{name}"
    for name in (
        "3gp aac ac3 aif aifc aiff amr ape au avi bwf caf flac m4a m4b m4v mka mkv mov mp2 mp3 "
        "mp4 mpc mpeg mpg oga ogg ogv opus rf64 snd w64 wav wave webm wma wmv wv"
    ).split()
)
READERS = {
    **dict.fromkeys((".mid", ".midi"), "midi_reader"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".lab"), "table"),
    ".json": "note_json",
    ".jams": "jams",
}
"""Modules with `read(path, scoring)` and `is_own_output(path)`."""
WRITERS = {".mid": "midi_writer", ".midi": "midi_writer", ".csv": "table", ".json": "note_json"}
"""Modules with `encode(piece)`."""


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in READERS


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES


def read_notes(path: Path, scoring: Scoring | None = None) -> list[Note]:
    """Return the notes of a MIDI, JAMS, JSON or table file, in time order."""
    with blame(path):
        notes = _module(READERS, path, "read notes from").read(path, scoring or Scoring())
        if len(notes) > MOST_NOTES:
            raise InputError(f"more than the limit of {MOST_NOTES:,} notes")
    return sorted(notes, key=lambda note: (note.onset_s, note.pitch, note.offset_s))


def is_own_output(path: Path) -> bool:
    with blame(path):
        return bool(_module(READERS, path, "read notes from").is_own_output(path))


def encoder_for(path: Path) -> Callable[[Piece], bytes]:
    with blame(path):
        return _module(WRITERS, path, "write").encode


def _module(table: dict[str, str], path: Path, action: str) -> ModuleType:
    if path.suffix.lower() not in table:
        kind = f"{path.suffix} files" if path.suffix else "a file without a suffix"
        raise InputError(f"cannot {action} {kind}; use one of {' '.join(table)}")
    return import_module(f"ost_transcribe.formats.{table[path.suffix.lower()]}")
