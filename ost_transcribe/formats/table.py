"""Notes as a table of text."""

from collections.abc import Iterator
from pathlib import Path

from ost_transcribe.errors import InputError
from ost_transcribe.formats import musicnet
from ost_transcribe.formats.columns import columns_named, letters, parse_columns
from ost_transcribe.formats.dialect import check_widths, parse_table
from ost_transcribe.formats.note_rows import piece_of, read_rows
from ost_transcribe.formats.text import decode, read_start, read_text
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.music.piece import Piece

COLUMNS = ("onset", "offset", "pitch", "velocity", "instrument", "confidence")
_TABLATURE_COLUMNS = ("string", "fret")


def encode(piece: Piece) -> bytes:
    return "".join(f"{','.join(cells)}\n" for cells in _rows(piece)).encode()


def _rows(piece: Piece) -> Iterator[tuple[str, ...]]:
    played = [(note, part) for part in piece.parts for note in part.notes]
    played.sort(key=lambda pair: (pair[0].onset_s, pair[0].offset_s, pair[0].pitch))
    names = COLUMNS + _TABLATURE_COLUMNS * any(note.string for note, _ in played)
    yield names
    for note, part in played:
        yield (
            f"{note.onset_s:.4f}",
            f"{note.offset_s:.4f}",
            f"{round(note.pitch, 3):g}",
            str(note.velocity),
            "" if part.instrument == UNNAMED else part.name,
            "" if note.confidence is None else f"{note.confidence:.3f}",
            *("" if place is None else str(place) for place in (note.string, note.fret)),
        )[: len(names)]


def read(path: Path, columns: str | None = None) -> Piece:
    """Return a table's notes. `columns` takes the place of any header."""
    table = parse_table(
        read_text(path), _is_header, width=len(columns.split(",")) if columns else 0
    )
    if not (table.names or table.rows):
        raise InputError("not a table of notes: no line names an onset, an offset and a pitch")
    if columns:
        return piece_of(read_rows(table.rows, parse_columns(columns)))
    named = columns_named(table.names)
    if named is None:
        raise InputError(
            "the table has no header that names onset, offset and pitch, so its columns are "
            "ambiguous; name them, as in --columns onset,hz,duration or onset,offset,pitch"
        )
    if "pitch_bend" not in table.names:  # Basic Pitch appends any number of bends
        check_widths(table)
    return piece_of(read_rows(table.rows, musicnet.adapted(named, table.rows)))


def header_of(path: Path) -> tuple[str, ...]:
    """Return the header's names in plain letters, or nothing if it has none that is understood."""
    names = parse_table(decode(read_start(path)), _is_header, width=1).names
    return tuple(filter(None, map(letters, names)))


def is_own_output(path: Path) -> bool:
    """A comment would break other readers, so the mark is the columns, which outlast saving."""
    return set(header_of(path)) >= set(COLUMNS)


def _is_header(names: list[str]) -> bool:
    return columns_named(names) is not None
