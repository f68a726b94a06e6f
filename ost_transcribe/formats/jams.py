"""JAMS annotations. GuitarSet has one for each string, and all of them count."""

from pathlib import Path
from typing import Any

from ost_transcribe.errors import InputError
from ost_transcribe.formats.columns import Columns
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.text import read_json
from ost_transcribe.music.notes import Note

_PITCH_COLUMNS = {"note_midi": "pitch", "pitch_midi": "pitch", "note_hz": "hz"}
_FIELDS = ("time", "duration", "value")


def read(path: Path, scoring: Scoring) -> list[Note]:
    document = read_json(path)
    try:
        for namespace, pitch_column in _PITCH_COLUMNS.items():
            found = [a["data"] for a in document["annotations"] if a["namespace"] == namespace]
            if found:
                columns = Columns.parse(f"onset,duration,{pitch_column}")
                return [columns.note(list(map(str, row))) for data in found for row in _rows(data)]
    except (KeyError, TypeError):
        raise InputError("not a JAMS file, or a damaged one") from None
    raise InputError("has no note_midi or note_hz annotation")


def is_own_output(path: Path) -> bool:
    return False


def _rows(data: Any) -> list[tuple[Any, ...]]:
    """Return the observations, which JAMS stores either by row or by column."""
    if isinstance(data, dict):
        return list(zip(*(data[field] for field in _FIELDS), strict=False))
    return [tuple(observation[field] for field in _FIELDS) for observation in data]
