"""A piece as this tool's own JSON, which holds all of it."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ost_transcribe.music.grid import Grid
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import GENERATOR, Part, Piece

_Object = dict[str, Any]


def encode(piece: Piece) -> bytes:
    header = {
        "generator": GENERATOR,
        "start_s": piece.start_s,
        "duration_s": piece.duration_s,
        "tuning_hz": round(piece.tuning_hz, 2),
        "program": piece.program,
        **({"key": str(piece.key)} if piece.key else {}),
        **(_timing(piece.grid) if piece.grid else {}),
    }
    parts = list(zip(piece.parts, _labels(piece.parts), strict=True))
    lists: dict[str, list[Any]] = {
        "parts": [label | _part(part) for part, label in parts],
        "keys": [{"onset": _rounded(time_s), "key": str(key)} for time_s, key in piece.keys],
        "chords": [_span(c.onset_s, c.offset_s) | {"label": c.label} for c in piece.chords],
        "pedal": [_span(*press) | label for part, label in parts for press in part.pedal],
        "drums": _notes([(part, label) for part, label in parts if not part.instrument.pitched]),
    }
    sections = [json.dumps(header)[1:-1]]
    sections += [_section(name, rows) for name, rows in lists.items() if rows]
    sections.append(
        _section("notes", _notes([pair for pair in parts if pair[0].instrument.pitched]))
    )
    return ("{" + ",\n".join(sections) + "}\n").encode()


def _section(name: str, rows: list[Any]) -> str:
    """Return a list with one entry on each line, so that it can be mended in an editor."""
    lines = ",".join(f"\n  {row if isinstance(row, str) else json.dumps(row)}" for row in rows)
    return f'"{name}": [{lines}\n]'


def _labels(parts: list[Part]) -> Iterator[_Object]:
    """Yield what marks a row as each part's. Later parts of one instrument are numbered."""
    counts: Counter[str] = Counter()
    for part in parts:
        counts[part.name] += 1
        label = {"instrument": None if part.instrument == UNNAMED else part.name}
        yield {**label, "part": counts[part.name]} if counts[part.name] > 1 else label


def _part(part: Part) -> _Object:
    optional = {"one_staff": part.one_staff, "open_strings": part.open_strings, "capo": part.capo}
    return {"program": part.program} | {name: value for name, value in optional.items() if value}


def _notes(parts: list[tuple[Part, _Object]]) -> list[str]:
    played = [(note, label, bool(part.pedal)) for part, label in parts for note in part.notes]
    played.sort(key=lambda entry: entry[0])
    return [json.dumps(_note(*entry)) for entry in played]


def _note(note: Note, label: _Object, has_pedal: bool) -> _Object:
    fields = _span(note.onset_s, note.offset_s) | {"pitch": note.pitch, "velocity": note.velocity}
    fields |= label
    fields["confidence"] = None if note.confidence is None else round(float(note.confidence), 3)
    if has_pedal or note.release_s is not None:
        fields["release"] = _rounded(note.key_up_s)
    if note.string is not None:
        fields |= {"string": note.string, "fret": note.fret}
    if note.bends:
        fields["bends"] = note.bends
    return fields


def _span(onset_s: float, offset_s: float) -> _Object:
    return {"onset": _rounded(onset_s), "offset": _rounded(offset_s)}


def _rounded(time_s: float) -> float:
    return round(float(time_s), 6)


def _timing(grid: Grid) -> _Object:
    beats_s = [round(time_s, 4) for time_s in grid.beats_s]
    return {
        "bpm": round(grid.bpm, 2),
        "metre": str(grid.metre),
        "beats": beats_s,
        "downbeats": [beats_s[beat] for beat in grid.downbeats],
    }
