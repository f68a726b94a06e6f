"""The groups of notes that the pictures and the page draw, in the same colours."""

from collections import Counter
from dataclasses import dataclass

from ost_transcribe.music.instruments import DRUM_KIT, DRUM_OF_KEY, UNNAMED, Instrument
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

# From Okabe and Ito's palette, whose colours stay apart under all common colour blindness.
BLUE, SKY, GREEN, ORANGE = "#0072b2", "#56b4e9", "#009e73", "#e69f00"
RED, PURPLE, OLIVE, GREY = "#d55e00", "#cc79a7", "#999933", "#7b828c"
_PART_COLOURS = {
    "voice": RED,
    "bass": BLUE,
    "guitar": GREEN,
    "piano": SKY,
    "strings": PURPLE,
    "winds": ORANGE,
    "other": OLIVE,
    "drums": GREY,
    "notes": BLUE,
}
_OTHER_DRUM = "percussion"


@dataclass(frozen=True)
class Layer:
    name: str
    notes: list[Note]
    colour: str
    instrument: Instrument = UNNAMED
    hollow: bool = False
    """A reference's notes are, so that colour is never the only sign."""
    in_legend: bool = True


def part_layers(piece: Piece) -> list[Layer]:
    """Return a layer for each part. A second guitar is `guitar 2`."""
    seen: Counter[str] = Counter()
    layers = []
    for part in piece.parts:
        seen[part.name] += 1
        name = part.name if seen[part.name] == 1 else f"{part.name} {seen[part.name]}"
        layers.append(Layer(name, part.notes, _PART_COLOURS[part.name], part.instrument))
    return layers


def drum_name(note: Note) -> str:
    drum = DRUM_OF_KEY.get(round(note.pitch))
    return drum.name if drum else _OTHER_DRUM


def drum_rows(layers: list[Layer]) -> list[str]:
    """Return the names of the drums that play, from the bottom of their lane."""
    drums = (layer for layer in layers if not layer.instrument.pitched)
    played = {drum_name(note) for layer in drums for note in layer.notes}
    return [name for name in (*(drum.name for drum in DRUM_KIT), _OTHER_DRUM) if name in played]
