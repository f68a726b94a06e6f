"""One self-contained page to see and hear notes against their recording."""

import base64
import io
import json
from html import escape
from importlib import resources
from string import Template
from typing import Any

import av
import numpy as np

from ost_transcribe.errors import printable
from ost_transcribe.formats import midi_writer
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece, Sound

MOST_EMBEDDED_S = 3 * 3600
_RATE_HZ = 24_000  # at 44.1 kHz, the LAME of PyAV 19 fails to flush some constant bit rates
_BITS_PER_S = 56_000
_SCRIPTS = ("player.js", "roll.js", "table.js", "main.js")


def encode(piece: Piece) -> bytes:
    name = piece.source.name if piece.source else "Transcription"
    return _page(
        name, [_item(name, piece, {"note": piece.notes}, embed=piece.duration_s <= MOST_EMBEDDED_S)]
    )


def encode_comparisons(rows: list[tuple[str, Comparison, dict[str, Any]]]) -> bytes:
    """Return the page for each file's name, comparison and scores."""
    items, total_s = [], 0.0
    for name, comparison, scores in rows:
        layers = dict(zip(("hit", "missed", "extra"), comparison.sorted_out(), strict=True))
        total_s += comparison.estimate.duration_s
        items.append(
            _item(name, comparison.estimate, layers, embed=total_s <= MOST_EMBEDDED_S)
            | {"scores": scores}
        )
    return _page(rows[0][0] if len(rows) == 1 else f"Evaluation of {len(rows)} files", items)


def _item(name: str, piece: Piece, layers: dict[str, list[Note]], *, embed: bool) -> dict[str, Any]:
    notes = sorted(
        (round(note.onset_s, 3), round(note.offset_s, 3), round(note.pitch), note.velocity, kind)
        for kind, layer in layers.items()
        for note in layer
    )
    grid = piece.grid
    return {
        "name": printable(name),
        "start": piece.start_s,
        "end": max([piece.duration_s, piece.start_s + 0.1, *(note[1] for note in notes)]),
        "tuning": piece.tuning_hz,
        "kinds": list(layers),
        "notes": notes,
        "bars": [round(grid.beats_s[beat], 3) for beat in grid.downbeats] if grid else [],
        "midi": base64.b64encode(midi_writer.encode(piece)).decode(),
        "audio": base64.b64encode(_mp3(piece.sound)).decode() if piece.sound and embed else None,
    }


def _page(title: str, items: list[dict[str, Any]]) -> bytes:
    def read(name: str) -> str:
        return (resources.files("ost_transcribe.formats.page") / name).read_text(encoding="utf-8")

    # With no "<" in it, a file name cannot close the script element that holds the data.
    data = json.dumps(items, separators=(",", ":")).replace("<", "\\u003c")
    fields = {"style": read("page.css"), "script": "\n".join(map(read, _SCRIPTS)), "data": data}
    return Template(read("page.html")).substitute(fields, title=escape(printable(title))).encode()


def _mp3(sound: Sound) -> bytes:
    """Return the one format that every browser plays."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream(
            "libmp3lame", _RATE_HZ, {"compression_level": "7"}, layout="mono", bit_rate=_BITS_PER_S
        )
        assert isinstance(stream, av.AudioStream)
        for chunk in filter(len, sound.chunks(_RATE_HZ)):
            frame = av.AudioFrame.from_ndarray(np.clip(chunk, -1, 1)[None], "fltp", "mono")
            frame.sample_rate = _RATE_HZ
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()
