"""The one table from a file's suffix to its reader or writer. Each loads when it is needed."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.music.notes import MOST_NOTES, Note
from ost_transcribe.music.piece import Piece

_AUDIO_NAMES = """3gp aac ac3 aif aifc aiff amr ape au avi bwf caf flac m4a m4b m4v mka mkv mov mp2
    mp3 mp4 mpc mpeg mpg oga ogg ogv opus rf64 snd w64 wav wave webm wma wmv wv"""
AUDIO_SUFFIXES = frozenset(f".{name}" for name in _AUDIO_NAMES.split())
READERS = {
    **dict.fromkeys((".mid", ".midi"), "midi_reader"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".lab"), "table"),
    ".json": "note_json",
    ".jams": "jams",
}
"""Modules with `read(path, scoring)` and `is_own_output(path)`."""
WRITERS = {
    **dict.fromkeys((".mid", ".midi"), "midi_writer:encode"),
    ".csv": "table:encode",
    ".json": "note_json:encode",
    ".musicxml": "musicxml:encode",
    ".png": "picture:encode_png",
    ".svg": "picture:encode_svg",
    ".wav": "wav:encode",
    ".html": "html:encode",
}
"""Functions from a piece to the file's contents."""


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in READERS


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES


def read_notes(path: Path, scoring: Scoring | None = None) -> list[Note]:
    """Return the notes of a MIDI, JAMS, JSON or table file, in time order."""
    with blame(path):
        notes = _load(READERS, path, "read notes from").read(path, scoring or Scoring())
        if len(notes) > MOST_NOTES:
            raise InputError(f"more than the limit of {MOST_NOTES:,} notes")
    return sorted(notes, key=lambda note: (note.onset_s, note.pitch, note.offset_s))


def read_piece(path: Path, *, columns: str | None = None) -> Piece:
    return Piece.of_notes(read_notes(path, Scoring(columns=columns)), source=path)


def is_own_output(path: Path) -> bool:
    with blame(path):
        return bool(_load(READERS, path, "read notes from").is_own_output(path))


def encoder_for(path: Path) -> Callable[[Piece], bytes]:
    with blame(path):
        return _load(WRITERS, path, "write")


def _load(table: dict[str, str], path: Path, action: str) -> Any:
    if path.suffix.lower() not in table:
        kind = f"{path.suffix} files" if path.suffix else "a file without a suffix"
        raise InputError(f"cannot {action} {kind}; use one of {' '.join(table)}")
    return resolve_name(f"ost_transcribe.formats.{table[path.suffix.lower()]}")
