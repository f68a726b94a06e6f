import json
import re
from itertools import combinations

import numpy as np
import pytest

from ost_transcribe import InputError, Note, read
from tests.programs import run
from tests.sounds import save_table

STANDARD = (40, 45, 50, 55, 59, 64)


def pitches_of(shape, open_strings=STANDARD):
    return [p + int(fret) for p, fret in zip(open_strings, shape, strict=True) if fret != "x"]


def played(shapes, *, gap_s=0.01, **tuning):
    return [
        Note(2 * bar + gap_s * order, 2 * bar + 1.9, pitch)
        for bar, shape in enumerate(shapes)
        for order, pitch in enumerate(pitches_of(shape, **tuning))
    ]


def shapes_of(notes):
    bars = [["x"] * 6 for _ in range(int(notes[-1].onset_s // 2) + 1)]
    for note in notes:
        bars[int(note.onset_s // 2)][-note.string] = str(note.fret)
    return ["".join(bar) for bar in bars]


def tabbed(notes, tmp_path, **options):
    return read(save_table(tmp_path / "a.csv", notes), tab=True, **options)


@pytest.mark.parametrize("gap_s", [0.01, 0.25], ids=["strummed", "picked"])
@pytest.mark.parametrize(
    "shapes",
    [
        ["x32010", "320003", "x02210", "xx0232", "022000", "133211"],
        ["355433", "x46654", "x76777", "466444"],
    ],
)
def test_chords_get_the_shapes_in_every_chord_book(tmp_path, shapes, gap_s):
    assert shapes_of(tabbed(played(shapes, gap_s=gap_s), tmp_path).notes) == shapes


def test_a_capo_and_another_tuning(tmp_path):
    shapes, open_strings = ["000232", "x32010"], [p + 3 for p in (38, *STANDARD[1:])]
    notes = played(shapes, open_strings=open_strings)
    assert shapes_of(tabbed(notes, tmp_path, open_strings="drop-d", capo=3).notes) == shapes


def test_a_scale_stays_in_one_position(tmp_path):
    scale = (46, 49, 51, 53, 56, 58, 61, 63, 65, 68, 70, 73)
    notes = tabbed([Note(i / 5, (i + 1) / 5, p) for i, p in enumerate(scale)], tmp_path).notes
    assert {note.fret for note in notes} <= {6, 7, 8, 9}


def test_a_low_line_is_a_bass_and_notes_beneath_it_are_kept_and_named(tmp_path):
    notes = [Note(i / 2, i / 2 + 0.4, p) for i, p in enumerate((28, 31, 33, 26, 38, 33))]
    music = tabbed(notes, tmp_path)
    assert music.parts[0].open_strings == (28, 33, 38, 43)
    assert [note.string is None for note in music.notes] == [note.pitch < 28 for note in notes]
    assert any("1 of its 6 notes; they go down to D1" in line for line in music.warnings)
    music.save(tmp_path / "a.tab")
    assert "(D1)" in (tmp_path / "a.tab").read_text()
    assert all(note.string for note in tabbed(notes, tmp_path, open_strings="BEADG").notes)


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_given_a_place_can_be_played(tmp_path, seed):
    rng = np.random.default_rng(seed)
    chords = [rng.choice(np.arange(38, 92), rng.integers(1, 10), replace=False) for _ in range(40)]
    notes = [Note(at, at + 0.9, pitch) for at, chord in enumerate(chords) for pitch in chord]
    result = tabbed(notes, tmp_path).notes
    placed = [note for note in result if note.string]
    assert result == sorted(notes)
    assert len(placed) > len(notes) / 2
    assert all(STANDARD[-n.string] + n.fret == n.pitch and 0 <= n.fret <= 24 for n in placed)
    for a, b in combinations(placed, 2):
        if a.onset_s == b.onset_s:
            assert a.string != b.string
            assert not (a.fret and b.fret) or abs(a.fret - b.fret) <= 4


def test_the_text_has_every_note_in_order_under_its_chord(tmp_path):
    source = save_table(tmp_path / "a.csv", played(["x32010", "320003"] * 6, gap_s=0.25))
    outputs = ("-o", tmp_path / "a.tab", "-o", tmp_path / "a.json")
    assert run("transcribe", source, *outputs, "--chords", "--tempo", 120).returncode == 0
    text = (tmp_path / "a.tab").read_text()
    assert max(map(len, text.splitlines())) <= 80
    written = []
    for system in text.split("\nBar ")[1:]:
        _, chords, *strings = system.splitlines()[:8]
        assert [line[:2] for line in strings] == ["E|", "B|", "G|", "D|", "A|", "E|"]
        frets = sorted(
            (match.start(), string, int(match[0]))
            for string, line in enumerate(strings, 1)
            for match in re.finditer(r"\d+", line)
        )
        assert chords[frets[0][0]] in "CG"
        written += [place[1:] for place in frets]
    notes = json.loads((tmp_path / "a.json").read_text())["notes"]
    assert written == [(note["string"], note["fret"]) for note in notes]


def test_only_guitars_and_basses_get_tablature(tmp_path):
    source = tmp_path / "a.csv"
    source.write_text("onset,offset,pitch,instrument\n0,1,60,voice\n0,1,50,guitar\n0,1,33,bass\n")
    parts = read(source, capo=2).parts
    assert {p.name: p.capo for p in parts if p.notes[0].string} == {"guitar": 2, "bass": 0}
    source.write_text("onset,offset,pitch,instrument\n0,1,60,voice\n")
    with pytest.raises(InputError, match="needs a guitar or a bass"):
        read(source).save(tmp_path / "a.tab")


def test_a_files_own_tablature_stays_until_a_note_or_the_capo_changes(tmp_path):
    path = tmp_path / "a.json"
    tabbed([Note(0, 1, 64)], tmp_path).save(path)
    contents = json.loads(path.read_text())
    contents["notes"][0] |= {"string": 5, "fret": 19}
    path.write_text(json.dumps(contents))
    assert read(path, tab=True).notes[0].fret == 19
    assert read(path, capo=5).notes[0].fret == 0
    contents["notes"][0]["pitch"] = 40
    path.write_text(json.dumps(contents))
    assert read(path, tab=True).notes[0].string == 6
