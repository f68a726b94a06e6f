"""What this tool writes, now and in its first version, reads back whole."""

import csv
import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest

from ost_transcribe import InputError, Note, Transcription, read
from tests.formats.pieces import SONG

STORED = Path(__file__).parents[1] / "stored"


def rows(notes):
    return [(note.onset_s, note.offset_s, note.pitch, note.velocity) for note in notes]


def saved(piece, path):
    piece.save(path)
    return read(path)


def test_json_holds_everything(tmp_path):
    back = saved(SONG, tmp_path / "a.json")
    assert (back.grid, back.keys, back.chords) == (SONG.grid, SONG.keys, SONG.chords)
    for ours, theirs in zip(SONG.parts, back.parts, strict=True):
        assert list(map(astuple, ours.notes)) == list(map(astuple, theirs.notes))
        for name in ("instrument", "program", "pedal", "open_strings", "capo", "one_staff"):
            assert getattr(ours, name) == getattr(theirs, name)
    document = json.loads((tmp_path / "a.json").read_text())
    assert [note["pitch"] for note in document["notes"]] == [note.pitch for note in SONG.notes]
    assert [hit["pitch"] for hit in document["drums"]] == [36, 42]


def test_midi_gives_back_parts_sounding_lengths_bends_bars_keys_and_chords(tmp_path):
    back = saved(SONG, tmp_path / "a.mid")
    for ours, theirs in zip(SONG.parts, back.parts, strict=True):
        assert (ours.name, ours.program) == (theirs.name, theirs.program)
        np.testing.assert_allclose(rows(theirs.notes), rows(ours.notes), atol=1e-3)
        np.testing.assert_allclose(theirs.pedal, ours.pedal, atol=1e-3)
        np.testing.assert_allclose(theirs.notes[0].bends, ours.notes[0].bends, atol=0.02)
    assert (back.grid.metre, back.grid.downbeats) == (SONG.grid.metre, SONG.grid.downbeats)
    assert back.grid.beats_s == pytest.approx(SONG.grid.beats_s, abs=1e-4)
    assert [(round(time_s, 3), key) for time_s, key in back.keys] == list(SONG.keys)
    assert [(round(c.onset_s, 3), round(c.offset_s, 3), c.label) for c in back.chords] == list(
        map(astuple, SONG.chords)
    )


def test_csv_has_sounding_lengths_instruments_confidence_and_frets(tmp_path):
    back = saved(SONG, tmp_path / "a.csv")
    assert rows(back.notes) == rows(SONG.notes)
    assert {part.name for part in back.parts} == {part.name for part in SONG.parts}
    table = list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))
    assert ",".join(table[0]) == "onset,offset,pitch,velocity,instrument,confidence,string,fret"
    assert ["1.0000", "2.0000", "60", "99", "voice", "0.750", "", ""] in table
    assert ["1.0000", "2.0000", "52", "80", "guitar", "", "4", "0"] in table


@pytest.mark.parametrize("suffix", [".mid", ".csv", ".json"])
@pytest.mark.parametrize("notes", [[], [Note(0.5 * i, 0.5 * i + 0.25, 60) for i in range(16)]])
def test_a_nameless_part_in_plain_time_stays_so(suffix, notes, tmp_path):
    back = saved(Transcription.of_notes(notes), tmp_path / f"a{suffix}")
    assert ([part.name for part in back.parts], back.grid, back.notes) == (["notes"], None, notes)


def test_plain_time_that_an_editor_saved_again_has_no_bars(tmp_path):
    midi = read(STORED / "notes-1-plain.mid").to_pretty_midi()
    midi.write(str(tmp_path / "a.mid"))
    assert b"ost-transcribe" in (tmp_path / "a.mid").read_bytes()
    assert read(tmp_path / "a.mid").grid is None


def test_a_mended_json_moves_the_note_to_the_other_part(tmp_path):
    SONG.save(path := tmp_path / "a.json")
    path.write_text(
        path.read_text().replace('99, "instrument": "voice"', '99, "instrument": "bass"')
    )
    assert [len(part.notes) for part in read(path).parts if part.name == "bass"] == [1]
    path.write_text(path.read_text().replace('"beats": [0.0, 0.5', '"beats": [0.0, 1.5'))
    with pytest.raises(InputError, match="the beats must rise"):
        read(path)


@pytest.mark.parametrize("name", ["notes-1-plain.mid", "notes-1.csv"])
def test_plain_files_of_the_first_version_open(name):
    piece = read(STORED / name)
    wanted = np.loadtxt(STORED / "notes-1.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows(piece.notes), wanted, atol=1e-3)
    assert ([part.name for part in piece.parts], piece.grid) == (["notes"], None)


@pytest.mark.parametrize("name", ["notes-1.mid", "notes-1.json"])
def test_bars_and_bends_of_the_first_version_open(name):
    piece, wanted = read(STORED / name), json.loads((STORED / "notes-1.json").read_text())
    (part,) = piece.parts
    assert (part.program, str(piece.key), str(piece.grid.metre)) == (25, "G major", "3/4")
    assert piece.grid.beats_s[:10] == pytest.approx(wanted["beats"][:10], abs=1e-3)
    for note, stored in zip(part.notes, wanted["notes"], strict=True):
        np.testing.assert_allclose(rows([note])[0], list(stored.values())[:4], atol=1e-3)
        np.testing.assert_allclose(note.bends, stored.get("bends", ()), atol=0.03)
