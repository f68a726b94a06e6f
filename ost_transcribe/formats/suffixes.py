"""The one table from a file's suffix to its reader or writer. Each loads when it is needed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ost_transcribe.errors import InputError, blame
from ost_transcribe.music.note_checks import check_notes
from ost_transcribe.music.notes import MOST_NOTES, Note
from ost_transcribe.music.piece import Piece

_AUDIO_NAMES = """dts eac3 flv m2ts mts ts vob
    3gp aac ac3 aif aifc aiff amr ape au avi bwf caf flac m4a m4b m4v mka mkv mov mp2
    mp3 mp4 mpc mpeg mpg oga ogg ogv opus rf64 snd w64 wav wave webm wma wmv wv"""
AUDIO_SUFFIXES = frozenset(f".{name}" for name in _AUDIO_NAMES.split())
READERS = {
    **dict.fromkeys((".mid", ".midi", ".rmi", ".kar"), "midi_reader"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".lab"), "table"),
    ".json": "json_reader",
    ".jams": "jams",
}
"""Modules with `read(path, columns)` and `is_own_output(path)`."""
WRITERS = {
    **dict.fromkeys((".mid", ".midi"), "midi_writer:encode"),
    ".csv": "table:encode",
    ".json": "json_writer:encode",
    ".musicxml": "musicxml:encode",
    ".mxl": "musicxml:encode_compressed",
    ".pdf": "pdf:encode",
    ".lab": "chord_lab:encode",
    ".tab": "text_tab:encode",
    ".png": "picture:encode_png",
    ".svg": "picture:encode_svg",
    ".wav": "wav:encode",
    ".html": "html:encode",
}
"""Functions from a piece to the file's contents."""
LONGEST_PLAYBACK_S = 6 * 3600
_MOST_PARTS = 1000


def is_notes(path: Path) -> bool:
    return path.suffix.lower() in READERS


def is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES


def is_table(path: Path) -> bool:
    return READERS.get(path.suffix.lower()) == "table"


def read_as_written(path: Path, *, columns: str | None = None) -> Piece:
    """Return all that a MIDI, JAMS, JSON or table file says. `columns` replaces a header."""
    with blame(path):
        piece: Piece = _load(READERS, path, "read notes from").read(path, columns)
        if sum(len(part.notes) for part in piece.parts) > MOST_NOTES:
            raise InputError(f"more than the limit of {MOST_NOTES:,} notes")
        if len(piece.parts) > _MOST_PARTS:
            raise InputError(f"more than the limit of {_MOST_PARTS:,} parts")
    return replace(piece, source=path)


def read_piece(path: Path, *, columns: str | None = None) -> Piece:
    """Return a file's music, with a MIDI file's bars and keys only where they fit its notes."""
    piece = read_as_written(path, columns=columns)
    if READERS[path.suffix.lower()] != "midi_reader":
        return piece
    from ost_transcribe.formats.midi_reader import as_meant

    return as_meant(piece, path)


def read_notes(path: Path, *, columns: str | None = None) -> list[Note]:
    """Return a file's pitched notes as they sound, in time order."""
    notes = read_as_written(path, columns=columns).notes
    return sorted(notes, key=lambda note: (note.onset_s, note.pitch, note.offset_s))


def check_length(path: Path, *, start_s: float, end_s: float) -> None:
    """Refuse an output that cannot hold this stretch of a recording."""
    if path.suffix.lower() == ".wav":
        with blame(path):
            check_playback(end_s - start_s)


def check_playback(length_s: float) -> None:
    if length_s > LONGEST_PLAYBACK_S:
        hours = LONGEST_PLAYBACK_S // 3600
        raise InputError(f"playback is limited to {hours} hours; use --start and --end")


def is_own_output(path: Path) -> bool:
    with blame(path):
        return bool(_load(READERS, path, "read notes from").is_own_output(path))


def encoder_for(path: Path) -> Callable[[Piece], bytes]:
    with blame(path):
        return _load(WRITERS, path, "write")


def blocks_of(path: Path, piece: Piece) -> Iterator[bytes]:
    """Return a file's contents in blocks. Only sound is too large to be one."""
    check_notes(note for part in piece.parts for note in part.notes)
    if path.suffix.lower() != ".wav":
        return iter([encoder_for(path)(piece)])
    check_length(path, start_s=piece.start_s, end_s=piece.duration_s)
    from ost_transcribe.formats import wav

    return wav.blocks(piece)


def _load(table: dict[str, str], path: Path, action: str) -> Any:
    if path.suffix.lower() not in table:
        kind = f"{path.suffix} files" if path.suffix else "a file without a suffix"
        raise InputError(f"cannot {action} {kind}; use one of {' '.join(table)}")
    return resolve_name(f"ost_transcribe.formats.{table[path.suffix.lower()]}")
