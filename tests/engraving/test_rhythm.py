from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from ost_transcribe.music.instruments import BASS, DRUMS, GUITAR, PIANO, VOICE
from ost_transcribe.music.piece import Part
from tests.sheets import line, piece_of, played, score_of, written, xml_of

SCALE = "C5 D5 E5 F5 G5 F5 E5 D5 "
BASS_LINE = line("C3 G3 E3 G3 " * 4)


@pytest.mark.parametrize("parts", [2, 3, 4, 6, 8])
def test_each_division_of_the_beat_survives_uneven_playing(parts):
    run = line(SCALE * parts + "C5:4", Fraction(1, parts))
    upper, lower = score_of(piece_of(played(run + BASS_LINE[:12], jitter_s=0.008))).parts
    assert written(upper) == run
    assert written(lower) == BASS_LINE[:12]


def test_triplets_stand_against_eighths_and_dotted_figures_are_no_triplets():
    tune = line("E5:3/4 D5:1/4 C5:3/4 D5:1/4 E5:1/2 F5:1/2 G5:1/2 F5:1/2 " * 3)
    triplets = line("C3 G3 E3 " * 12, Fraction(1, 3))
    upper, lower = score_of(piece_of(played(tune + triplets))).parts
    assert (written(upper), written(lower)) == (tune, triplets)


def test_pickup_triplet_tie_and_rest():
    tune = line("D4 A4:1/3 Bb4:1/3 C#5:1/3 D5 - F4:2 D4:3", start=-1)
    piece = piece_of(Part(VOICE, played(tune)), key="Dm")
    score, third = score_of(piece), Fraction(1, 3)
    symbols = score.recurse().notesAndRests
    assert [(n.name, n.quarterLength, n.tie and n.tie.type) for n in symbols] == [
        ("D", 1, None),
        *[(name, third, None) for name in ("A", "B-", "C#")],
        *[("D", 1, None), ("rest", 1, None), ("F", 1, "start"), ("F", 1, "stop"), ("D", 3, None)],
    ]
    assert [measure.number for measure in score["Measure"]] == [0, 1, 2]
    assert xml_of(piece).xpath("//accidental/text()") == ["sharp"]


def test_swung_eighths_are_written_even():
    swung = line("C4:2/3 D4:1/3 E4:2/3 G4:1/3 " * 8)
    piece = piece_of(Part(GUITAR, played(swung)))
    assert written(score_of(piece).parts[0]) == line("C4 D4 E4 G4 " * 8, Fraction(1, 2))
    assert xml_of(piece).findtext(".//words").strip() == "Swing"


def test_a_strum_is_one_chord_and_a_ringing_string_makes_no_ties():
    pitches = (40, 47, 52, 56, 59, 64)
    strums = [(beat + 0.04 * i - 0.1, 3, p) for beat in range(8) for i, p in enumerate(pitches)]
    (staff,) = score_of(piece_of(Part(GUITAR, played(strums)))).parts
    assert written(staff)[:42] == [(beat, 1, pitch) for beat in range(7) for pitch in pitches]


def test_notes_that_lie_on_the_grid_keep_their_places_and_lengths_however_odd():
    tune = line("C5:1/8 E5:1/2 -:1/8 D5:1/4 G5:1/6 F5:5/6 E5:3/4 -:1/4 B4:1/4 -:3/4 C5:3")
    upper, _ = score_of(piece_of(played(tune, jitter_s=0, held=1))).parts
    assert written(upper) == tune


@pytest.mark.parametrize("metre", ["4/4", "3/4", "6/8", "2/2", "5/8", "3/8", "12/8", "6/4", "7/32"])
@pytest.mark.parametrize("instrument", [PIANO, GUITAR, BASS, DRUMS], ids=repr)
def test_any_playing_gives_full_bars_whose_symbols_last_as_they_look(metre, instrument):
    random = np.random.default_rng(0)
    places = random.uniform(0, 30, 150)
    rows = [(0, 1, 60), *zip(places, random.exponential(1, 150) + 0.1, range(150), strict=True)]
    rows = [(start, length, 36 + 7 * pitch % 50) for start, length, pitch in rows]
    if instrument is PIANO:  # on the finest steps that can be written
        rows += [(32 + n / 24, 0.3, 72 + n % 5) for n in random.choice(96, 30).tolist()]
    piece = piece_of(Part(instrument, played(rows)), metre=metre)
    root = xml_of(piece)
    quarter = int(root.findtext(".//divisions"))
    quarters = {"breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": Fraction(1, 2)}
    for note in root.xpath("//note[type and duration]"):
        name = note.findtext("type")
        length = quarters.get(name) or Fraction(4, int(name[:-2]))
        length *= Fraction(3, 2) if note.find("dot") is not None else 1
        length *= Fraction(
            int(note.findtext(".//normal-notes", 1)), int(note.findtext(".//actual-notes", 1))
        )
        assert length * quarter == int(note.findtext("duration"))
    assert len(root.xpath("//note[not(rest or tie/@type='stop')]")) >= 0.95 * len(rows)
    for staff in score_of(piece).parts:
        for bar, following in pairwise(staff["Measure"]):
            assert following.offset - bar.offset == bar.barDuration.quarterLength
