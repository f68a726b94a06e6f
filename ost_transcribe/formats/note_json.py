"""This tool's own JSON format, and plain JSON lists of notes."""

import json
from pathlib import Path
from typing import Any

from ost_transcribe.errors import InputError
from ost_transcribe.formats.columns import Columns
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.text import read_json, read_start
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import GENERATOR, Piece


def encode(piece: Piece) -> bytes:
    header = {
        "generator": GENERATOR,
        "duration_s": piece.duration_s,
        "tuning_hz": round(piece.tuning_hz, 2),
        "program": piece.program,
        **({"key": str(piece.key)} if piece.key else {}),
        **(_timing(piece.grid) if piece.grid else {}),
    }
    notes = (
        {"onset": n.onset_s, "offset": n.offset_s, "pitch": n.pitch, "velocity": n.velocity}
        | ({"bends": n.bends} if n.bends else {})
        for n in piece.notes
    )
    rows = ",".join(f"\n  {json.dumps(note)}" for note in notes)
    return f'{json.dumps(header)[:-1]}, "notes": [{rows}\n]}}\n'.encode()


def read(path: Path, scoring: Scoring) -> list[Note]:
    document = read_json(path)
    if isinstance(document, dict):
        document = next((value for key, value in document.items() if key.lower() == "notes"), None)
    if not isinstance(document, list):
        raise InputError('expected a list of notes, or an object with one under "notes"')
    return [_note(number, fields) for number, fields in enumerate(document, 1)]


def is_own_output(path: Path) -> bool:
    return f'"generator":"{GENERATOR}"'.encode() in b"".join(read_start(path).split())


def _timing(grid: Grid) -> dict[str, Any]:
    beats_s = [round(time_s, 4) for time_s in grid.beats_s]
    downbeats_s = [beats_s[beat] for beat in grid.downbeats]
    return {
        "bpm": round(grid.bpm, 2),
        "metre": str(grid.metre),
        "beats": beats_s,
        "downbeats": downbeats_s,
    }


def _note(number: int, fields: Any) -> Note:
    columns = Columns.from_names(tuple(fields)) if isinstance(fields, dict) else None
    try:
        if columns is None:
            raise InputError("needs an onset, an offset or a duration, and a pitch")
        return columns.note(["" if value is None else str(value) for value in fields.values()])
    except InputError as error:
        raise InputError(f"note {number}: {error}") from None
