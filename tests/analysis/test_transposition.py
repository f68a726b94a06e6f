from dataclasses import replace

import pytest

from ost_transcribe import InputError, Note, Settings
from ost_transcribe.analysis.key_estimation import with_keys
from ost_transcribe.analysis.transposition import snapped, transposed
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.instruments import DRUMS, PIANO, VOICE
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part, Piece


def line(pitches):
    return [Note(i / 2, (i + 1) / 2, pitch) for i, pitch in enumerate(pitches)]


def pitches(part):
    return [note.pitch for note in part.notes]


def test_transposing_moves_notes_keys_and_chords_but_no_drum():
    piece = Piece(
        parts=[Part(VOICE, line([60, 64])), Part(DRUMS, line([36, 38]))],
        duration_s=1,
        keys=((0.0, Key.parse("C")),),
        chords=(Chord(0, 0.5, "G:7/3"), Chord(0.5, 1, "N")),
    )
    moved = transposed(piece, Settings(transpose=3))
    assert [pitches(part) for part in moved.parts] == [[63, 67], [36, 38]]
    assert str(moved.key) == "Eb major"
    assert [chord.label for chord in moved.chords] == ["Bb:7/3", "N"]


def test_a_given_key_is_the_one_that_was_played_in():
    piece = with_keys(Piece.of_notes(line([62])), Settings(key="Am", transpose=5))
    assert str(piece.key) == "D minor"


def test_transposing_past_the_range_names_the_note():
    with pytest.raises(InputError, match=r"takes the C1 at 0\.5 s out of"):
        transposed(Piece.of_notes(line([60, 24])), Settings(transpose=-25))


@pytest.mark.parametrize(
    ("doubt", "pitch"),
    [
        ({"cents": 35}, 67),
        ({"cents": -35}, 65),
        ({"cents": 5, "confidence": 0.3}, 67),
        ({"offset_s": 2.1}, 65),
        ({"cents": 5, "confidence": 0.9}, 66),
    ],
)
@pytest.mark.parametrize("key", ["C", None])
def test_only_a_doubtful_note_snaps_and_to_the_side_that_it_leans(doubt, pitch, key):
    notes = line([60, 62, 64, 65, 66, 65, 64, 62, 60, 59, 60, 67, 64, 60])
    notes[4] = replace(notes[4], **doubt)
    chords = sorted([*line([48] * 4), *(replace(n, confidence=0.1) for n in line([54] * 4))])
    parts = [Part(VOICE, notes), Part(DRUMS, [Note(0, 0.1, 42)])]
    piece = Piece(parts=parts + [Part(PIANO, chords)] * bool(key), duration_s=7)
    result = snapped(piece, Settings(snap=True, key=key))
    assert pitches(result.parts[0]) == [pitch if n.pitch == 66 else n.pitch for n in notes]
    assert result.parts[1:] == piece.parts[1:]
