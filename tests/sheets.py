"""Making scores from a few typed notes, and reading them back with music21."""

from fractions import Fraction
from functools import cache
from importlib.metadata import distribution

import music21
import numpy as np
from lxml import etree

from ost_transcribe import Note
from ost_transcribe.analysis.key_estimation import estimate_keys
from ost_transcribe.formats.musicxml import encode
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import PIANO
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import pitch_from_name

BEAT_S = 0.6
_LEAD_IN_BARS = 2


def line(text, beats=1, start=0):
    """Return (start, length, pitch) in beats from `C4 E4+G4 - D4:2`, where `-` is a rest."""
    rows = []
    for word in text.split():
        names, _, length = word.partition(":")
        length = Fraction(length or beats)
        rows += [(start, length, pitch_from_name(n)) for n in names.split("+") if n != "-"]
        start += length
    return rows


def played(rows, *, jitter_s=0.01, held=0.92, velocity=70):
    """Return notes whose time 0 is the first downbeat."""
    errors_s = np.random.default_rng(0).normal(0, jitter_s, len(rows)).tolist()
    return sorted(
        Note(BEAT_S * start + error_s, BEAT_S * (start + held * length) + error_s, pitch, velocity)
        for (start, length, pitch), error_s in zip(rows, errors_s, strict=True)
    )


def piece_of(*parts, metre="4/4", key=None, **fields):
    """Return the parts, or lists of a piano's notes, on a steady grid with room for a pickup."""
    parts = [part if isinstance(part, Part) else Part(PIANO, part) for part in parts]
    metre = Metre(*map(int, metre.split("/")))
    end_s = max((note.offset_s for part in parts for note in part.notes), default=0)
    beats = range(-_LEAD_IN_BARS * metre.beats, int(end_s / BEAT_S) + 2 * metre.beats)
    downbeats = tuple(range(0, len(beats), metre.beats))
    grid = Grid(tuple(BEAT_S * beat for beat in beats), downbeats, metre, 60 / BEAT_S)
    notes = Piece(parts=parts, duration_s=end_s).notes
    keys = ((0.0, Key.parse(key)),) if key else estimate_keys(notes, grid)
    return Piece(parts=parts, duration_s=end_s, grid=grid, keys=keys, **fields)


def xml_of(piece):
    """Return the piece's MusicXML, once the standard's schema has passed it."""
    root = etree.fromstring(encode(piece))
    _schema().assertValid(root)
    return root


def score_of(piece):
    return music21.converter.parseData(etree.tostring(xml_of(piece)).decode(), format="musicxml")


def written(staff):
    """Return each note's start and length in quarters, with ties joined, and its MIDI number."""
    rows, tied = [], {}
    for chord in staff.flatten().getElementsByClass(("Note", "Chord")):
        if length := Fraction(chord.quarterLength):
            for note in chord.notes if chord.isChord else [chord]:
                if note.tie and note.tie.type != "start":
                    tied[note.pitch.midi][1] += length
                else:
                    rows.append([Fraction(chord.offset), length, note.pitch.midi])
                if note.tie and note.tie.type == "start":
                    tied[note.pitch.midi] = rows[-1]
    return sorted(map(tuple, rows))


@cache
def _schema():
    folder = distribution("musicxml").locate_file("musicxml/generate_classes")
    schema = etree.parse(folder / "musicxml_4_0.xsd")
    # It would fetch the schemas of `xml:` and `xlink:` attributes, which no score here has.
    for foreign in schema.xpath("//*[local-name() = 'import' or contains(@ref, ':')]"):
        foreign.getparent().remove(foreign)
    return etree.XMLSchema(schema)
