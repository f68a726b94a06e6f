"""One side of an evaluation, as read from its files: notes, beats and chords."""

import math
import operator
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ost_transcribe.errors import InputError, blame
from ost_transcribe.evaluation.pairing import Side
from ost_transcribe.formats.beat_table import Beats, read_beats
from ost_transcribe.formats.chord_table import read_chords
from ost_transcribe.formats.suffixes import is_table, read_as_written
from ost_transcribe.formats.table import COLUMNS, header_of
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

_AGREEMENT_S = 0.005

Contents = TypeVar("Contents")


@dataclass(frozen=True)
class Annotation:
    piece: Piece
    beats: Beats
    has_notes: bool = True
    """False where it is only of beats or chords."""

    @classmethod
    def of_estimate(cls, piece: Piece) -> "Annotation":
        """Return a piece with the beats of its grid. Those that only fill the last bar are none."""
        if (grid := piece.grid) is None:
            return cls(piece, Beats())
        played = [time_s for time_s in grid.beats_s if time_s < piece.duration_s]
        downbeats_s = tuple(played[beat] for beat in grid.downbeats if beat < len(played))
        return cls(piece, Beats(tuple(played), downbeats_s))

    def excerpt(self, start_s: float, end_s: float | None) -> "Annotation":
        """Return what lies between two times, cut as transcribing an excerpt cuts it."""
        if not start_s and end_s is None:
            return self
        stop_s = math.inf if end_s is None else end_s

        def within(times_s: tuple[float, ...]) -> tuple[float, ...]:
            return tuple(time_s for time_s in times_s if start_s <= time_s < stop_s)

        beats = Beats(within(self.beats.beats_s), within(self.beats.downbeats_s))
        return replace(self, piece=self.piece.excerpt(start_s, stop_s), beats=beats)


def read_side(
    side: Side, *, columns: str | None, renamed: Collection[Path], pedal: bool
) -> Annotation:
    """Return a side's files as one annotation. Its beats are only those of a table of beats."""
    piece = Piece.of_notes([], source=side.files[0])
    if side.notes:
        piece = read_agreed(side.notes, columns=columns, renamed=renamed, pedal=pedal)
    if side.chords:
        chords = _agreed(side.chords, read_chords, "chords")
        piece = replace(piece, chords=chords, duration_s=max(piece.duration_s, chords[-1].offset_s))
    beats = _agreed(side.beats, read_beats, "beats") if side.beats else Beats()
    return Annotation(piece, beats, has_notes=bool(side.notes))


def read_agreed(
    paths: Sequence[Path],
    *,
    columns: str | None = None,
    renamed: Collection[Path] = (),
    pedal: bool = True,
) -> Piece:
    """Return the music that all these files of notes hold.

    `columns` is for the tables that have no header, and for those in `renamed`.
    """

    def read(path: Path) -> Piece:
        given = columns if columns and (path in renamed or _need_of_names(path) == 2) else None
        piece = read_as_written(path, columns=given)
        return piece if pedal else without_pedal(piece)

    return _agreed(paths, read, "notes", lambda a, b: _same_notes(a.notes, b.notes))


def without_pedal(piece: Piece) -> Piece:
    """Return the piece with its notes ending where their keys come up."""

    def released(note: Note) -> Note:
        return replace(note, offset_s=note.key_up_s, release_s=None)

    return piece.map_parts(lambda part: replace(part, notes=sorted(map(released, part.notes))))


def tables_to_rename(references: Sequence[Path], estimates: Sequence[Path]) -> set[Path]:
    """Return the tables that the user's list of columns is meant for.

    They are those with no header or, where all have one, those whose header is not the plain one.
    The references come before the estimates.
    """
    needs = {path: _need_of_names(path) for path in (*references, *estimates) if is_table(path)}
    most = max(needs.values(), default=0)
    neediest = {path for path, need in needs.items() if need == most}
    return neediest.intersection(references) or neediest


def _need_of_names(path: Path) -> int:
    """Return 2 for a table without a header, 0 for one with the plain header, and else 1."""
    with suppress(InputError), blame(path):  # reading it will name the problem
        if is_table(path):
            header = header_of(path)
            return 2 if not header else int(header[:3] != COLUMNS[:3])
    return 0


def _agreed(
    paths: Sequence[Path],
    read: Callable[[Path], Contents],
    kind: str,
    agree: Callable[[Contents, Contents], bool] = operator.eq,
) -> Contents:
    first = read(paths[0])
    for other in paths[1:]:
        if not agree(first, read(other)):
            raise InputError(
                f"{paths[0]} and {other} disagree; name only the right one NAME.{kind}.SUFFIX"
            )
    return first


def _same_notes(first: list[Note], second: list[Note]) -> bool:
    first, second = (
        sorted(notes, key=lambda n: (round(n.pitch), n.onset_s)) for notes in (first, second)
    )
    return len(first) == len(second) and all(
        round(a.pitch) == round(b.pitch)
        and max(abs(a.onset_s - b.onset_s), abs(a.offset_s - b.offset_s)) <= _AGREEMENT_S
        for a, b in zip(first, second, strict=True)
    )
