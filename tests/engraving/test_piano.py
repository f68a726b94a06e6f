from dataclasses import replace
from fractions import Fraction

import pytest

from ost_transcribe.music.instruments import PIANO
from ost_transcribe.music.piece import Part
from tests.sheets import BEAT_S, line, piece_of, played, score_of, written, xml_of

HALF, QUARTER = Fraction(1, 2), Fraction(1, 4)
TUNE = line("C5:2 E5 G5 B4:3/2 C5:1/4 D5:1/4 C5:2 A5:2 G5 C6 G5 F5 E5:2")
ALBERTI = line(
    "C4 G4 E4 G4 C4 G4 E4 G4 D4 G4 F4 G4 C4 G4 E4 G4 "
    "C4 A4 F4 A4 C4 G4 E4 G4 B3 G4 D4 G4 C4 G4 E4 G4",
    HALF,
)


def moved(rows, semitones):
    return [(start, length, pitch + semitones) for start, length, pitch in rows]


@pytest.mark.parametrize(
    ("semitones", "clefs"), [(0, ["G", "G"]), (-12, ["G", "F"]), (-22, ["F", "F"])]
)
def test_each_hand_keeps_its_line_on_either_side_of_middle_c(semitones, clefs):
    tune, accompaniment = moved(TUNE, semitones), moved(ALBERTI, semitones)
    piece = piece_of(played(tune + accompaniment))
    assert [written(staff) for staff in score_of(piece).parts] == [tune, accompaniment]
    assert xml_of(piece).xpath("//measure[1]//clef/sign/text()") == clefs


def test_a_held_line_and_a_moving_one_share_a_staff_as_two_voices():
    soprano = line("E5:2 F5:2 D5:2 E5:2 " * 2)
    alto = line("G4 C5 B4 C5 A4 C5 B4 A4 G4 B4 A4 B4 G4 C5 B4 C5 " * 2, HALF)
    bass = line("C3 E3 F3 D3 G3 G2 C3 C2 " * 2)
    upper, _ = score_of(piece_of(played(soprano + alto + bass, held=0.98))).parts
    assert written(upper) == sorted(soprano + alto)
    assert not upper["Chord"]


def test_a_held_bass_that_opens_a_figure_has_two_stems_in_place_of_a_rest():
    figure = line("C3 E3 G3 E3 B2 D3 G3 D3 " * 8, QUARTER)
    basses = line("C3 B2 " * 8)
    between = [row for row in figure if row[0] % 1]
    _, lower = score_of(piece_of(played(TUNE + basses + between, held=0.98))).parts
    assert written(lower) == sorted(figure + basses)


def test_lengths_come_from_the_keys_and_the_pedal_is_marked():
    bar_s = 4 * BEAT_S
    notes = [
        replace(n, release_s=n.offset_s, offset_s=bar_s * (1 + (n.onset_s + 0.1) // bar_s))
        for n in played(TUNE + moved(ALBERTI, -12))
    ]
    pedal = tuple((bar_s * bar + 0.15, bar_s * (bar + 1) + 0.02) for bar in range(4))
    piece = piece_of(Part(PIANO, notes, pedal))
    assert written(score_of(piece).parts[1]) == moved(ALBERTI, -12)
    marks = [
        (int(m.xpath("ancestor::measure/@number")[0]), m.get("type"))
        for m in xml_of(piece).iter("pedal")
    ]
    assert marks == [(bar, kind) for bar in (1, 2, 3, 4) for kind in ("start", "stop")]


def test_a_grace_note_and_a_trill_take_no_written_time():
    trill = line("F5 G5 " * 3 + "F5", Fraction(1, 7), start=13)
    grace = [(8 - 0.11, 0.11, 83)]
    plain = [row for row in TUNE if row[0] != 13]
    piece = piece_of(played(plain + trill + grace + moved(ALBERTI, -12), jitter_s=0.005))
    assert written(score_of(piece).parts[0]) == TUNE
    assert xml_of(piece).xpath("//note[grace]//step/text()") == ["B"]
    assert xml_of(piece).xpath("//note[.//trill-mark]//step/text()") == ["F"]


def test_four_quick_notes_around_a_long_one_are_a_turn():
    turn = line("B5 A5 G5 A5:13/8", Fraction(1, 8), start=8)
    plain = [row for row in TUNE if row[0] != 8]
    piece = piece_of(played(plain + turn + moved(ALBERTI, -12), jitter_s=0.005))
    assert written(score_of(piece).parts[0]) == TUNE
    assert xml_of(piece).xpath("//note[grace or .//turn]//step/text()") == ["A"]


def test_dynamics_mark_only_the_changes():
    soft, loud = (line("C3+E4+G4 G3+D4+B4 " * 8, start=start) for start in (0, 16))
    root = xml_of(piece_of(played(soft, velocity=50) + played(loud, velocity=85)))
    marks = [(m.xpath("ancestor::measure/@number"), m.tag) for m in root.xpath("//dynamics/*")]
    assert marks == [(["1"], "p"), (["5"], "f")]


def test_the_left_hand_changes_clef_where_it_climbs():
    bass = line("C2 G2 E3 G2 " * 4 + "E4 G4 C5 G4 " * 4)
    root = xml_of(piece_of(played(bass + line("E5:2 G5:2 " * 4 + "G5:2 C6:2 " * 4))))
    clefs = root.xpath("//clef[@number=2]")
    found = [(c.xpath("ancestor::measure/@number"), c.findtext("sign")) for c in clefs]
    assert found == [(["1"], "F"), (["5"], "G")]


def test_a_clef_changes_inside_a_bar_and_is_not_repeated_at_the_next():
    bass = line("C2 G2 E3 G2 " * 2 + "C2 G2 G4 C5 " + "E4 G4 C5 G4 " * 2)
    piece = piece_of(played(bass + line("E5:2 G5:2 " * 2 + "E6:2 G6:2 " * 3)))
    clefs = score_of(piece).parts[1].flatten()["Clef"]
    assert [(clef.offset, clef.sign) for clef in clefs] == [(0, "F"), (10, "G")]


def test_a_lone_tune_on_a_piano_has_two_staves():
    assert [len(written(s)) for s in score_of(piece_of(played(TUNE))).parts] == [len(TUNE), 0]


def test_a_track_for_each_hand_makes_one_piano():
    hands = TUNE, moved(ALBERTI, -12)
    assert tuple(map(written, score_of(piece_of(*map(played, hands))).parts)) == hands


def test_a_black_key_is_spelt_by_its_chord_and_where_it_leads():
    tune = line("E5 F5 G#4+E5 A4+C5 G4+C5 Ab4+C5 G4+B4 G4+C5 " * 2)
    bass = line("C3 D3 E3 A2 E3 F3 G3 C3 " * 2)
    upper, _ = score_of(piece_of(played(tune + bass), key="C")).parts
    assert [p.name for p in upper.pitches if p.pitchClass == 8] == ["G#", "A-"] * 2


def test_the_signature_changes_for_a_new_section_and_not_for_a_passing_chord():
    minor = "A2+C4+E4+A4 D3+D4+F4+A4 E3+B3+E4+G#4 A2+C4+E4+A4 "
    minor += "F3+C4+F4+A4 D3+D4+F#4+A4 G2+B3+D4+G4 C3+C4+E4+G4 "
    major = "A2+C#4+E4+A4 D3+D4+F#4+A4 E3+B3+E4+G#4 A2+C#4+E4+A4 "
    major += "F#3+C#4+F#4+A4 B2+D4+F#4+B4 E3+D4+G#4+B4 A2+C#4+E4+A4 "
    piece = piece_of(played(line(minor * 4 + major * 4, 2)))
    keys = xml_of(piece).xpath("//key")
    found = [(k.xpath("ancestor::measure/@number"), *k.xpath("*/text()")) for k in keys]
    assert found == [(["1"], "0", "minor"), (["17"], "3", "major")]
