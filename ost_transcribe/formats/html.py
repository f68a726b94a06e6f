"""One self-contained page to see and hear notes against their recording."""

import base64
import io
import json
from collections.abc import Sequence
from html import escape
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

import av
import numpy as np

from ost_transcribe.errors import InputError, printable
from ost_transcribe.formats import midi_writer
from ost_transcribe.formats.bar_numbers import bar_numbers
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.layers import BLUE, Layer, drum_name, drum_rows, part_layers
from ost_transcribe.formats.suffixes import is_audio, is_notes
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece, Sound
from ost_transcribe.music.pitch import pitch_name

MOST_EMBEDDED_S = 3 * 3600
_RATE_HZ = 24_000  # at 44.1 kHz, the LAME of PyAV 19 fails to flush some constant bit rates
_BITS_PER_S = 56_000
_SCRIPTS = ("item", "synth", "player", "view", "roll", "gestures", "legend", "table", "main")

Json = dict[str, Any]


def encode(piece: Piece) -> bytes:
    name = piece.source.name if piece.source else "Transcription"
    layers, embed = part_layers(piece), piece.duration_s - piece.start_s <= MOST_EMBEDDED_S
    return _page(name, [_item(name, piece, layers, embed=embed)], ())


def encode_comparisons(
    rows: list[tuple[str, Comparison, Json]], left_out: Sequence[str] = ()
) -> bytes:
    """Return the page for each file's name, comparison and scores. It names those `left_out`."""
    items, total_s = [], 0.0
    for name, comparison, scores in rows:
        piece = comparison.estimate
        answered = [comparison.reference[index] for index, _ in comparison.matches]
        layers = [*comparison.layers(), Layer("answered", answered, BLUE, in_legend=False)]
        # A reference of only drums, beats or chords says nothing about the notes.
        compared = bool(scores["reference_notes"] or scores["estimated_notes"])
        layers = layers if compared else part_layers(piece)
        total_s += piece.duration_s - piece.start_s if piece.sound else 0
        item = _item(name, piece, layers, embed=total_s <= MOST_EMBEDDED_S)
        items.append(item | {"scores": scores, "compared": compared})
    title = rows[0][0] if len(rows) == 1 else f"Evaluation of {len(rows)} files"
    return _page(title, items, left_out)


def _item(name: str, piece: Piece, layers: list[Layer], *, embed: bool) -> Json:
    """Return what page/item.js reads."""
    drums, grid = drum_rows(layers), piece.grid
    notes = sorted(
        _note(note, index, None if layer.instrument.pitched else drums)
        for index, layer in enumerate(layers)
        for note in layer.notes
    )
    facts = [f"{grid.metre} at {grid.bpm:.0f} BPM"] if grid else []
    facts += [str(piece.key)] if piece.key else []
    return {
        "name": printable(name),
        "facts": [*facts, f"A = {piece.tuning_hz:.1f} Hz"],
        "start": piece.start_s,
        "end": max([piece.duration_s, piece.start_s + 0.1, *(note[1] for note in notes)]),
        "tuning": piece.tuning_hz,
        "pitchNames": [_spelt(pitch, piece.key) for pitch in range(128)],
        "drums": drums,
        "layers": list(map(_layer, layers)),
        "notes": notes,
        "bars": [round(grid.beats_s[beat], 3) for beat in grid.downbeats] if grid else [],
        "firstBar": bar_numbers(piece).start,
        "beats": [round(beat_s, 3) for beat_s in grid.beats_s] if grid else [],
        "chords": [(chord.onset_s, chord.offset_s, chord.symbol) for chord in piece.chords],
        "midi": base64.b64encode(midi_writer.encode(piece)).decode(),
        "midiName": _midi_name(printable(name)),
        **_recording(piece.sound, embed=embed),
    }


def _layer(layer: Layer) -> Json:
    return {
        "name": layer.name,
        "count": len(layer.notes),
        "colour": layer.colour,
        "instrument": layer.instrument.name,
        "hollow": layer.hollow,
        "inLegend": layer.in_legend,
    }


def _note(note: Note, layer: int, drums: list[str] | None) -> tuple[float, ...]:
    """A drum's pitch is its row."""
    row = round(note.pitch) if drums is None else drums.index(drum_name(note))
    place = () if note.string is None or note.fret is None else (note.string, note.fret)
    return (round(note.onset_s, 3), round(note.offset_s, 3), row, note.velocity, layer, *place)


def _spelt(pitch: int, key: Key | None) -> str:
    if key is None:
        return pitch_name(pitch)
    letter, sharps, octave = key.spell(pitch)
    return f"{letter}{'#' * sharps}{'b' * -sharps}{octave}"


def _midi_name(name: str) -> str:
    path = Path(name.replace("/", "-"))
    return f"{path.stem if is_audio(path) or is_notes(path) else path.name}.mid"


def _recording(sound: Sound | None, *, embed: bool) -> Json:
    if sound is None or not embed:
        return {"whyNoRecording": "no recording in this page"}
    try:
        return {"recording": _mp3(sound)}
    except InputError:
        return {"whyNoRecording": "its recording could not be decoded"}


def _mp3(sound: Sound) -> Json:
    """Return the one format that every browser plays, and its energy for the fader."""
    file, energy_s = io.BytesIO(), 0.0
    with av.open(file, "w", format="mp3") as container:
        stream = container.add_stream(
            "libmp3lame", _RATE_HZ, {"compression_level": "7"}, layout="mono", bit_rate=_BITS_PER_S
        )
        assert isinstance(stream, av.AudioStream)
        for chunk in filter(len, sound.chunks(_RATE_HZ)):
            samples = np.clip(chunk, -1, 1)
            energy_s += float(samples @ samples) / _RATE_HZ
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate = _RATE_HZ
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return {"mp3": base64.b64encode(file.getvalue()).decode(), "energy": energy_s}


def _page(title: str, items: list[Json], left_out: Sequence[str]) -> bytes:
    def read(name: str) -> str:
        return (resources.files("ost_transcribe.formats.page") / name).read_text(encoding="utf-8")

    contents = {"items": items, "leftOut": list(map(printable, left_out))}
    fields = {
        "title": escape(printable(title)),
        "style": read("page.css"),
        "script": "\n".join(read(f"{name}.js") for name in _SCRIPTS),
        # With no "<" in it, a file name cannot close the script element that holds the data.
        "data": json.dumps(contents, separators=(",", ":")).replace("<", "\\u003c"),
    }
    return Template(read("page.html")).substitute(fields).encode()
