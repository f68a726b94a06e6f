"""This tool's own JSON, and plain JSON lists of notes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from ost_transcribe.errors import InputError
from ost_transcribe.formats.cells import Cell, Row
from ost_transcribe.formats.columns import columns_named
from ost_transcribe.formats.note_rows import Player, part_of, piece_of, read_rows
from ost_transcribe.formats.text import read_json, read_text
from ost_transcribe.music.chord import Chord, Harmony
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import DRUMS, UNNAMED
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import LONGEST_RECORDING_S, Note
from ost_transcribe.music.piece import GENERATOR, Part, Piece
from ost_transcribe.music.pitch import STANDARD_A4_HZ

_MARK = re.compile(rf'"generator"\s*:\s*"{GENERATOR}"')
_LONGEST_BAR_BEATS = 64

_Object = dict[str, Any]


def read(path: Path, columns: str | None = None) -> Piece:
    document = read_json(path)
    fields = {"notes": document} if not isinstance(document, dict) else _lowered(document)
    if not isinstance(fields.get("notes"), list):
        raise InputError('expected a list of notes, or an object with one under "notes"')
    if fields.get("generator") != GENERATOR:
        return piece_of(_read_notes(fields["notes"], "note"))
    try:
        return _own_piece(fields)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{error} is missing") from None
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("a value is not of the kind that this tool writes there") from None


def is_own_output(path: Path) -> bool:
    return _MARK.search(read_text(path)) is not None  # anywhere, since a program may sort the keys


def _lowered(fields: _Object) -> _Object:
    return {name.strip().lower(): value for name, value in fields.items()}


def _read_notes(objects: list[Any], row_name: str) -> Iterator[tuple[int, Player, Note]]:
    """Read the objects that have the same keys as the rows of one table."""
    tables: defaultdict[tuple[str, ...], list[Row]] = defaultdict(list)
    for number, each in enumerate(objects, 1):
        fields = each if isinstance(each, dict) else {}
        tables[tuple(fields)].append((number, [_cell(value) for value in fields.values()]))
    for names, rows in tables.items():
        if (columns := columns_named(names)) is None:
            needs = "needs an onset, an offset or a duration, and a pitch"
            raise InputError(f"{row_name} {rows[0][0]}: {needs}")
        yield from read_rows(rows, columns, row_name)


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        return value
    return "" if value is None else "[...]" if isinstance(value, list) else str(value)


def _own_piece(fields: _Object) -> Piece:
    parts = _parts(fields)
    ends_s = [note.offset_s for part in parts for note in part.notes]
    starts_s = [note.onset_s for part in parts for note in part.notes]
    keys = fields.get("keys") or ([{"onset": 0, "key": fields["key"]}] if "key" in fields else [])
    if "key" in fields:  # the opening key stands twice, and this is where people will mend it
        keys[0]["key"] = fields["key"]
    duration_s = max([_time(fields.get("duration_s", 0)), *ends_s])
    return Piece(
        parts=parts,
        start_s=min([_time(fields.get("start_s", 0)), duration_s, *starts_s]),
        duration_s=duration_s,
        tuning_hz=_within("tuning_hz", fields.get("tuning_hz", STANDARD_A4_HZ), 200, 900),
        grid=_grid(fields) if fields.get("beats") else None,
        keys=tuple((_time(each["onset"]), Key.parse(each["key"])) for each in _by_onset(keys)),
        chords=tuple(map(_chord, _by_onset(fields.get("chords", [])))),
    )


def _parts(fields: _Object) -> list[Part]:
    def owner(row: _Object, default: str = "") -> tuple[str, int]:
        return str(row.get("instrument") or default).strip().lower(), int(row.get("part", 1))

    listed = {owner(row): row for row in fields.get("parts", [])}
    notes: dict[tuple[str, int], list[Note]] = {key: [] for key in listed}
    for name, row_name, default in (("notes", "note", ""), ("drums", "drum hit", DRUMS.name)):
        for number, _, note in _read_notes(fields.get(name, []), row_name):
            row = fields[name][number - 1]
            notes.setdefault(owner(row, default), []).append(_with_bends(note, row))
    pedals = defaultdict(list)
    for row in _by_onset(fields.get("pedal", [])):
        pedals[owner(row)].append(_span(row))
    parts = []
    for key, played in notes.items() or [(("", 1), [])]:
        part, row = part_of((key[0], None), played), listed.get(key, {})
        program = row.get("program", fields.get("program") if part.instrument == UNNAMED else None)
        parts.append(
            replace(
                part,
                pedal=tuple(pedals[key]),
                given_program=None if program is None else int(_within("program", program, 0, 127)),
                one_staff=bool(row.get("one_staff")),
                open_strings=tuple(
                    int(_within("an open string", pitch, 0, 127))
                    for pitch in row.get("open_strings", ())
                ),
                capo=int(_within("capo", row.get("capo", 0), 0, 12)),
            )
        )
    return parts


def _with_bends(note: Note, row: _Object) -> Note:
    bends = [(_time(t), _within("a bend", cents, -9600, 9600)) for t, cents in row.get("bends", ())]
    return replace(note, bends=tuple(sorted(bends, key=lambda bend: bend[0]))) if bends else note


def _grid(fields: _Object) -> Grid:
    beats_s = [_within("a beat", time_s, 0, 2 * LONGEST_RECORDING_S) for time_s in fields["beats"]]
    if beats_s[0] or any(later <= earlier for earlier, later in pairwise(beats_s)):
        raise InputError("the beats must rise from 0")
    places = {time_s: index for index, time_s in enumerate(beats_s)}
    downbeats_s = set(map(float, fields["downbeats"]))
    if not places.keys() >= downbeats_s:
        raise InputError("every downbeat must be one of the beats")
    downbeats = sorted({0, len(beats_s) - 1, *(places[time_s] for time_s in downbeats_s)})
    if max(end - start for start, end in pairwise(downbeats)) > _LONGEST_BAR_BEATS:
        raise InputError(f"a bar has more than {_LONGEST_BAR_BEATS} beats")
    numerator, denominator = map(int, fields["metre"].split("/"))
    if not 1 <= numerator <= _LONGEST_BAR_BEATS or denominator not in (1, 2, 4, 8, 16, 32):
        raise InputError(f"{fields['metre']!r} is not a metre")
    bpm = _within("bpm", fields["bpm"], 0.1, 100_000)
    return Grid(tuple(beats_s), tuple(downbeats), Metre(numerator, denominator), bpm)


def _chord(row: _Object) -> Chord:
    Harmony.parse(str(row["label"]))
    return Chord(*_span(row), row["label"])


def _by_onset(rows: list[_Object]) -> list[_Object]:
    return sorted(rows, key=lambda row: _time(row["onset"]))


def _span(row: _Object) -> tuple[float, float]:
    onset_s = _time(row["onset"])
    return onset_s, _within("an offset", row["offset"], onset_s, 2 * LONGEST_RECORDING_S)


def _time(value: Any) -> float:
    return _within("a time", value, 0, LONGEST_RECORDING_S)


def _within(name: str, value: Any, low: float, high: float) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if low <= float(value) <= high:
            return float(value)
    raise InputError(f"{name} must be a number from {low:g} to {high:g}, not {value!r:.30}")
