from dataclasses import replace
from fractions import Fraction

from ost_transcribe.music.chord import Chord
from ost_transcribe.music.instruments import BASS, DRUMS, GUITAR, PIANO, VOICE
from ost_transcribe.music.piece import Part
from tests.sheets import BEAT_S, line, piece_of, played, score_of, written, xml_of

HALF = Fraction(1, 2)
TUNE = line("B3 B3:1/2 A3:3/2 G3 E3:3 - " * 2)
BASS_LINE = line("G1 G1 D2 D2 C2 C2 G1 G1 " * 2)
BEAT = [(n * HALF, 0.1, 42) for n in range(32)] + [(n, 0.1, 36 + n % 2 * 2) for n in range(16)]
CHORDS = tuple(
    Chord(BEAT_S * start, BEAT_S * end, label)
    for start, end, label in ((0, 4, "G:maj"), (4, 6, "C:maj7/3"), (6, 8, "F#:hdim7"), (8, 16, "N"))
)


def band(**fields):
    parts = {DRUMS: BEAT, BASS: BASS_LINE, PIANO: line("G2+D4+B4 " * 8, 2)}
    singer = Part(VOICE, played(TUNE, jitter_s=0.035, held=0.85))
    return piece_of(*(Part(i, played(rows)) for i, rows in parts.items()), singer, **fields)


def test_each_part_has_its_staff_and_clef():
    root = xml_of(band())
    assert root.xpath("//part-name/text()") == ["Voice", "Piano", "Bass", "Drums"]
    clefs = ["".join(clef.itertext()) for clef in root.xpath("//measure[1]//clef")]
    assert clefs == ["G2-1", "G2", "F4", "F4-1", "percussion"]
    voice, _, _, bass, _ = score_of(band()).parts
    assert (written(voice), written(bass)) == (TUNE, BASS_LINE)


def test_drums_have_their_lines_heads_and_stems():
    strokes = xml_of(band()).xpath("//part[4]/measure[1]/note")
    names = ("unpitched/display-step", "notehead", "stem", "type")
    assert {
        tuple(map(stroke.findtext, names)) for stroke in strokes if stroke.find("rest") is None
    } == {
        ("G", "x", "up", "eighth"),
        ("C", None, "up", "eighth"),
        ("F", None, "down", "quarter"),
    }


def test_a_lead_sheet_is_the_sung_tune_under_its_chords():
    (staff,) = score_of(band(chords=CHORDS, lead_sheet=True)).parts
    assert written(staff) == TUNE
    symbols = staff.flatten().getElementsByClass("ChordSymbol")
    assert [(s.offset, s.root().name, s.chordKind, s.bass().name) for s in symbols] == [
        (0, "G", "major", "G"),
        (4, "C", "major-seventh", "E"),
        (6, "F#", "half-diminished-seventh", "F#"),
    ]


def test_chords_before_a_pickup_keep_their_own_beats():
    singer = Part(VOICE, played([(start + 3, *rest) for start, *rest in TUNE]))
    chords = (Chord(0, 2 * BEAT_S, "G:maj"), Chord(2 * BEAT_S, 19 * BEAT_S, "A:min"))
    bass = Part(BASS, played(BASS_LINE))
    (staff,) = score_of(piece_of(singer, bass, chords=chords, lead_sheet=True)).parts
    first, second = staff.flatten().getElementsByClass("ChordSymbol")
    assert second.offset - first.offset == 2


def test_without_a_singer_the_tune_is_the_top_line():
    tune = line("E5:2 D5 C5 G5:3 - " * 2)
    piece = piece_of(played(tune + line("C3 G3 E4 G3 " * 8, HALF)), lead_sheet=True)
    (staff,) = score_of(piece).parts
    assert [(start, pitch) for start, _, pitch in written(staff)] == [(s, p) for s, _, p in tune]


def test_tablature_stands_under_its_staff():
    frets = {45: (5, 0), 52: (4, 2), 61: (2, 2), 30: (None, None)}
    notes = [
        replace(note, string=frets[note.pitch][0], fret=frets[note.pitch][1])
        for note in played(line("A2 E3+C#4 F#1 A2"))
    ]
    root = xml_of(piece_of(Part(GUITAR, notes, open_strings=GUITAR.open_strings)))
    assert root.xpath("//clef/sign/text()") == ["G", "TAB"]
    assert "".join(root.xpath("//tuning-step/text()")) == "EADGBE"
    assert len(root.xpath("//note[staff=1]/pitch")) == 5
    assert ["".join(t.itertext()) for t in root.iter("technical")] == ["50", "42", "22", "50"]
