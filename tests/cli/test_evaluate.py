import json

import pytest

from ost_transcribe import InputError, Note, evaluate, transcribe
from tests.programs import assert_refused, run
from tests.sounds import PIECE_NOTES, save, save_table


def test_the_table_and_the_json_agree_and_count_the_errors(tmp_path):
    truth = [Note(second, second + 0.5, 60) for second in range(1, 7)]
    guess = [
        Note(1, 1.5, 60),
        Note(2, 2.2, 60),
        Note(3, 3.5, 72),
        Note(3.9, 4.5, 60),
        Note(5.1, 5.5, 60),
    ]
    files = (
        save_table(tmp_path / "a.csv", truth),
        save_table(tmp_path / "b.csv", [*guess, Note(9, 10, 40), Note(9, 10, 41)]),
    )
    scores = json.loads(run("evaluate", *files, "--json", "--plot", tmp_path / "plot.svg").stdout)
    assert scores["note"] == pytest.approx(
        {"precision": 2 / 7, "recall": 2 / 6, "f_measure": 4 / 13}
    )
    assert scores["note_with_offset"]["recall"] == pytest.approx(1 / 6)
    assert scores["frame"]["recall"] == pytest.approx(160 / 300)
    assert scores["errors"] == {"missed": 1, "extra": 2, "octave": 1, "early": 1, "late": 1}
    assert all(
        text in (tmp_path / "plot.svg").read_text() for text in ("hit: 2", "missed: 4", "extra: 5")
    )
    table = run("evaluate", *files, "--onset-tolerance", 0.15).stdout
    assert "0.571      0.667      0.615   right pitch, and starts within 150 ms" in table
    assert "1 missed, 2 extra, 1 in the wrong octave, 0 early, 0 late" in table


def test_one_folder_scores_its_audio_and_names_the_rest(tmp_path, piece):
    for name in ("x.flac", "sub/Y.wav", "alone.wav"):
        save(tmp_path / name, piece)
    save_table(tmp_path / "x.notes.csv", PIECE_NOTES)
    save_table(tmp_path / "x.csv", PIECE_NOTES[:2])
    (tmp_path / "x.beats.csv").write_text("time,beat\n0.5,1\n")
    save_table(tmp_path / "sub" / "y.TXT", [Note(1, 2, 30)])
    save_table(tmp_path / "orphan.csv", PIECE_NOTES)
    done = run("evaluate", tmp_path, "--json", "--plot", tmp_path / "plot.png")
    scores = json.loads(done.stdout)
    assert {name.lower(): row["note"]["f_measure"] for name, row in scores["files"].items()} == {
        "x": 1,
        "sub/y": 0,
    }
    assert (done.returncode, scores["note"]["f_measure"]) == (0, 0.5)
    assert done.stderr.splitlines() == [
        f"no partner, not scored: {tmp_path / n}" for n in ("alone.wav", "orphan.csv")
    ]


@pytest.mark.parametrize("name", ["song.mid", "song.csv", "song.notes.csv", "song.json"])
def test_own_output_is_never_picked_as_a_reference(name, song, tmp_path):
    transcribe(song).save(tmp_path / name)
    with pytest.raises(InputError, match="own output"):
        evaluate(tmp_path)
    save_table(tmp_path / "song.txt", PIECE_NOTES[:1])
    assert evaluate(tmp_path).reference_notes == 1
    assert evaluate(tmp_path, tmp_path).estimated_notes == len(PIECE_NOTES)
    assert evaluate(tmp_path / name, song).note.f_measure == 1


def test_partners_must_agree(song, tmp_path):
    save_table(tmp_path / "song.csv", PIECE_NOTES)
    save_table(tmp_path / "song.txt", PIECE_NOTES[::-1])
    assert evaluate(tmp_path).note.f_measure == 1
    save_table(tmp_path / "song.txt", PIECE_NOTES[1:])
    assert_refused(run("evaluate", tmp_path), f"song.csv and {tmp_path / 'song.txt'} disagree")


def test_a_bad_file_in_a_folder_costs_that_file_and_the_status(tmp_path):
    for name in ("truth/a.csv", "truth/b.csv", "guess/a.csv"):
        save_table(tmp_path / name, PIECE_NOTES)
    (tmp_path / "guess" / "b.mid").write_text("not MIDI")
    done = run("evaluate", tmp_path / "truth", tmp_path / "guess")
    assert done.returncode == 1
    assert "b.mid: not a MIDI file" in done.stderr
    assert done.stdout.splitlines()[1].split()[:2] == ["a", "1.000"]


def test_columns_apply_only_to_the_table_without_a_header(tmp_path):
    (tmp_path / "truth.csv").write_text("1.0,440,0.5\n")
    files = tmp_path / "truth.csv", save_table(tmp_path / "guess.csv", [Note(1, 1.5, 69)])
    assert_refused(run("evaluate", *files), "--columns onset,hz,duration")
    done = run("evaluate", *files, "--columns", "onset,hz,duration", "--json")
    assert json.loads(done.stdout)["note_with_offset"]["f_measure"] == 1
