"""From rows of cells under known columns to notes and parts, for tables, JSON and JAMS alike."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ost_transcribe.errors import InputError
from ost_transcribe.formats.cells import Cell, Row, cell_at, number, remove_grouping
from ost_transcribe.formats.columns import TIME_ROLES, Column, letters
from ost_transcribe.formats.instrument_names import instrument_called
from ost_transcribe.music.instruments import DRUMS, UNNAMED, instrument_of_program
from ost_transcribe.music.notes import DEFAULT_VELOCITY, Note, checked_note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import A4_PITCH, LOWEST_PITCH, STANDARD_A4_HZ

Player = tuple[str, int | None]
"""What a row says of its instrument: a name, which may be empty, and a General MIDI program."""

_PITCH_ROLES = ("pitch", "hz")
_ROWS_COMPARED = 1000
_HOW_TO_NAME = "name the columns in their order, as in --columns _,onset,offset,pitch"
_MOST_STRINGS, _MOST_FRETS = 12, 36


def read_rows(
    rows: list[Row], columns: list[Column], row_name: str = "line"
) -> Iterator[tuple[int, Player, Note]]:
    """Yield each row's number, player and note. Rows of 0 Hz are silence, and are passed over."""
    chosen = _choose(columns, rows)
    numeric = [column for role, column in chosen.items() if role in (*TIME_ROLES, *_PITCH_ROLES)]
    remove_grouping(rows, numeric, row_name)
    for line, cells in rows:
        values = {role: cell_at(cells, column.index) for role, column in chosen.items()}
        try:
            if note := _note(values, chosen):
                yield line, _player(values), note
        except InputError as error:
            raise InputError(f"{row_name} {line}: {error}") from None


def part_of(player: Player, notes: Iterable[Note]) -> Part:
    name, program = player
    instrument = instrument_called(name)
    if instrument == UNNAMED and program is not None:
        instrument = instrument_of_program(program)
    return Part(instrument, sorted(notes), given_program=program)


def piece_of(played: Iterable[tuple[int, Player, Note]]) -> Piece:
    notes: defaultdict[Player, list[Note]] = defaultdict(list)
    for _, player, note in played:
        notes[player].append(note)
    parts = [part_of(player, notes[player]) for player in notes] or [Part(UNNAMED, [])]
    ends_s = (note.offset_s for part in parts for note in part.notes)
    return Piece(parts=parts, duration_s=max(ends_s, default=0.0))


def _choose(columns: list[Column], rows: list[Row]) -> dict[str, Column]:
    """Return one column for each role, and one for the pitch in either unit."""
    chosen: dict[str, Column] = {}
    for column in (_pitch_column(columns, rows), *columns):
        if not (chosen and column.role in _PITCH_ROLES):
            chosen.setdefault(column.role, column)
    if "offset" in chosen:
        chosen.pop("duration", None)
    names = [letters(column.name) for column in columns]
    for role in chosen.keys() & {*TIME_ROLES, *_PITCH_ROLES}:
        if names.count(letters(chosen[role].name)) > 1:
            raise InputError(f"two columns have the same name, {chosen[role].name!r}")
    return chosen


def _pitch_column(columns: list[Column], rows: list[Row]) -> Column:
    """Return the first plainly named column of pitches, or else the only other that can be."""
    candidates = [column for column in columns if column.role in _PITCH_ROLES]
    pitches = {
        column: [
            _pitch_or_none(cell_at(cells, column.index), column.role)
            for _, cells in rows[:_ROWS_COMPARED]
        ]
        for column in candidates
    }
    readable = [column for column in candidates if set(pitches[column]) - {None}]
    if not readable or not readable[0].is_doubtful:
        return (readable or candidates)[0]
    usable = [column for column in readable if not _counts_rows(pitches[column])]
    if not usable:
        raise InputError(f"the column {readable[0].name!r} counts the rows; {_HOW_TO_NAME}")
    for other in usable[1:]:
        if pitches[other] != pitches[usable[0]]:
            both = f"{usable[0].name!r} and {other.name!r}"
            raise InputError(f"both {both} could be the pitch; {_HOW_TO_NAME}")
    return usable[0]


def _pitch_or_none(cell: Cell, role: str) -> int | None:
    try:
        pitch = _pitch(cell, role)
    except InputError:
        return None
    return round(pitch) if pitch is not None and 0 <= pitch <= 127 else None


def _counts_rows(pitches: list[int | None]) -> bool:
    """Return whether these are row numbers, perhaps of a table since sorted or thinned out."""
    numbers = [pitch for pitch in pitches if pitch is not None]
    return len(set(numbers)) == len(numbers) and min(numbers) < LOWEST_PITCH


def _note(values: dict[str, Cell], columns: dict[str, Column]) -> Note | None:
    def seconds(role: str) -> float:
        return number(values[role], role, columns[role].scale)

    onset_s = seconds("onset")
    offset_s = seconds("offset") if "offset" in values else onset_s + seconds("duration")
    pitch_role = "pitch" if "pitch" in values else "hz"
    if (pitch := _pitch(values[pitch_role], pitch_role)) is None:
        return None
    note = checked_note(onset_s, offset_s, pitch, _velocity(values))
    extras: dict[str, float | None] = {}
    if release := _optional(values, "release", 0, math.inf):
        release_s = release * columns["release"].scale
        extras["release_s"] = release_s if note.onset_s < release_s < note.offset_s else None
    if (confidence := _optional(values, "confidence", 0, 1)) is not None:
        extras["confidence"] = confidence
    if (fret := _optional(values, "fret", 0, _MOST_FRETS)) is not None:
        string = _optional(values, "string", 1, _MOST_STRINGS)
        extras |= {"string": round(string), "fret": round(fret)} if string else {}
    return replace(note, **extras) if extras else note  # type: ignore[arg-type]


def _pitch(cell: Cell, role: str) -> float | None:
    value = number(cell, role)
    if role == "pitch":
        return int(value) if float(value).is_integer() and abs(value) < 1e9 else value
    if value == 0:
        return None
    if not 8.2 <= value <= 12_500:
        raise InputError(f"{value:g} Hz is not the frequency of a note")
    return A4_PITCH + 12 * math.log2(value / STANDARD_A4_HZ)


def _velocity(values: dict[str, Cell]) -> float:
    velocity = _optional(values, "velocity", 0, 127) or DEFAULT_VELOCITY
    is_share = velocity < 1 or (velocity == 1 and not str(values["velocity"]).isdecimal())
    return 127 * velocity if is_share else velocity


def _player(values: dict[str, Cell]) -> Player:
    if str(values.get("is_drum")).lower() in ("true", "1"):
        return DRUMS.name, None
    program = _optional(values, "program", 0, 127)
    return str(values.get("instrument", "")).lower(), None if program is None else round(program)


def _optional(values: dict[str, Cell], role: str, low: float, high: float) -> float | None:
    """Return a value that a note can do without, and which may therefore be missing or odd."""
    if values.get(role, "") == "":
        return None
    try:
        value = number(values[role], role)
    except InputError:
        return None
    return value if low <= value <= high else None
