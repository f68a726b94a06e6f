import pytest

from ost_transcribe.errors import InputError
from ost_transcribe.music.fretboard import Fretboard, parse_open_strings
from ost_transcribe.music.instruments import BASS, GUITAR

STANDARD = {GUITAR: GUITAR.open_strings}
FLAT = {GUITAR: (39, 44, 49, 54, 58, 63)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, STANDARD) for text in ("EADGBE", "eadgbe", "EADGbe", "e a d g b e", "EBGDAE")),
        *((text, STANDARD) for text in ("E2,A2,D3,G3,B3,E4", "E4 B3 G3 D3 A2 E2", "E-A-D-G-B-E")),
        *((text, FLAT) for text in ("EbAbDbGbBbEb", "eb ab db gb bb eb", "D# G# C# F# A# D#")),
        ("Drop D", {GUITAR: (38, 45, 50, 55, 59, 64), BASS: (26, 33, 38, 43)}),
        ("standard", STANDARD | {BASS: BASS.open_strings}),
        ("DADF#AD", {GUITAR: (38, 45, 50, 54, 57, 62)}),
        ("BEADGBE", {GUITAR: (35, *GUITAR.open_strings)}),
        ("BEADG", {BASS: (23, *BASS.open_strings)}),
        ("ukulele", {GUITAR: (67, 60, 64, 69)}),
    ],
)
def test_tunings_as_people_write_them(text, expected):
    assert parse_open_strings(text) == expected


@pytest.mark.parametrize("text", ["", "EAD", "drop-x", "E2 A D G B E", "EADGHE", "E0 A0 D1 G1"])
def test_what_is_no_tuning_is_refused(text):
    with pytest.raises(InputError):
        parse_open_strings(text)


def test_frets_count_from_the_capo_and_strings_from_the_highest():
    board = Fretboard(GUITAR.open_strings, capo=2)
    assert board.places(47) == [(5, 0), (6, 5)]
    assert board.places(41) == board.places(89) == []
