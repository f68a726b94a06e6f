import csv
import json

import pretty_midi
import pytest
from scipy.stats import bootstrap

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
        text in (tmp_path / "plot.svg").read_text() for text in ("hit: 2", "missed: 1", "extra: 2")
    )
    table = run("evaluate", *files, "--onset-tolerance", 0.15).stdout
    assert "0.571 0.667 0.615 right pitch, and starts within 150 ms" in " ".join(table.split())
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
    # Whether so short a piece has a pulse is the beat tracker's affair.
    assert [line for line in done.stderr.splitlines() if not line.startswith("warning: x:")] == [
        f"no partner, not scored: {tmp_path / n}" for n in ("alone.wav", "orphan.csv")
    ]


@pytest.mark.parametrize("name", ["song.mid", "song.csv", "song.json"])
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


def test_columns_override_the_header_that_needs_it(tmp_path):
    plain = save_table(tmp_path / "plain.csv", [Note(1, 1.5, 69)])
    (odd := tmp_path / "odd.csv").write_text("start,end,note\n1,0.5,69\n")
    for files in ((plain, odd), (odd, plain)):
        assert evaluate(*files, columns="onset,duration,pitch").note_with_offset.f_measure == 1


def resave_table(path, columns=7):
    """Save it as pandas does, with an index and the shortest numbers."""
    names, *rows = csv.reader(path.read_text().splitlines())
    rows = [[index, *map(float, row[:2]), *row[2:]] for index, row in enumerate(rows)]
    path.write_text("".join(f"{','.join(map(str, r[:columns]))}\n" for r in [["", *names], *rows]))


def test_own_output_that_was_saved_again_is_named(song, tmp_path):
    result = transcribe(song)
    result.save(table := tmp_path / "song.csv")
    resave_table(table)
    assert_refused(run("evaluate", tmp_path), f"NAME.notes.SUFFIX: {table}")
    resave_table(table, columns=5)
    assert "song.csv repeats the estimate's times" in evaluate(tmp_path).warnings[0]
    table.unlink()
    midi = pretty_midi.PrettyMIDI(resolution=480)
    midi.instruments = result.to_pretty_midi().instruments
    midi.write(str(tmp_path / "song.mid"))
    assert "own output" in evaluate(tmp_path).warnings[0]


def test_a_table_like_the_first_versions_is_scored_with_a_word(song, tmp_path):
    (tmp_path / "song.csv").write_text("onset,offset,pitch,velocity\n1.0,2.0,60,80\n")
    assert "name it song.notes.csv" in evaluate(tmp_path).warnings[0]


def test_corrected_output_is_a_reference_once_it_is_named_so(song, tmp_path):
    result = transcribe(song)
    result.save(table := tmp_path / "song.notes.csv")
    assert "own output" in evaluate(tmp_path).warnings[0]
    table.write_text("".join(table.read_text().splitlines(True)[:-1]))
    scores = evaluate(tmp_path)
    assert (scores.reference_notes, scores.warnings) == (len(result.notes) - 1, ())


def save_systems(folder, hits):
    """Write references of ten notes, and two systems that find as many as `hits` says."""
    notes = [Note(second, second + 0.5, 60) for second in range(10)]
    for name, counts in hits.items():
        for system, count in zip(("truth", "a", "b"), (10, *counts), strict=False):
            wrong = [Note(note.onset_s, note.offset_s, 61) for note in notes[count:]]
            save_table(folder / system / f"{name}.csv", notes[:count] + wrong)
    return [folder / system for system in ("truth", "a", "b")]


def test_a_folders_table_keeps_names_as_text_and_its_mean_has_a_spread(tmp_path):
    names = ["=1+1", "007", "1-2", "Dvořák; op. 9", "00_BN1"]
    truth, guess, _ = save_systems(tmp_path, {name: [2 * i] for i, name in enumerate(names)})
    done = run("evaluate", truth, guess, "--json", "--csv", table := tmp_path / "scores.csv")
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert {row["file"]: float(row["note.recall"]) for row in rows} == {
        "'=1+1": 0,
        "'007": 0.2,
        "'1-2": 0.4,
        "Dvořák; op. 9": 0.6,
        "00_BN1": 0.8,
    }
    spread = json.loads(done.stdout)["spread"]["note"]
    assert (spread["files"], spread["standard_deviation"]) == pytest.approx((5, 0.1**0.5))
    refused = run("evaluate", truth, guess, "--csv", truth / "007.csv", "--force")
    assert_refused(refused, "is an input")


def test_two_systems_are_compared_on_the_files_that_both_have(tmp_path):
    hits = {f"f{i}": (i % 9, i % 9 + (2, 1, 1, 0, -1)[i % 5] * (i % 9 > 0)) for i in range(30)}
    folders = save_systems(tmp_path, hits | {"only_a": [10]})
    gains = [(b - a) / 10 for a, b in hits.values()]
    oracle = bootstrap([gains], lambda x, axis: x.mean(axis), method="percentile", random_state=1)
    done = run("evaluate", *folders, "--json", "--csv", tmp_path / "both.csv")
    note = json.loads(done.stdout)["differences"]["note"]
    assert note["interval"] == pytest.approx(tuple(oracle.confidence_interval), abs=0.004)
    assert (note["b"] - note["a"], note["difference"]) == pytest.approx([sum(gains) / 30] * 2)
    assert (note["files"], note["a_wins"]) == (30, sum(gain < 0 for gain in gains))
    assert "only A has it, not compared: only_a" in done.stderr
    assert "note.a,note.b,note.difference" in (tmp_path / "both.csv").read_text()
    assert evaluate(*folders).to_dict() == json.loads(done.stdout)
    assert (
        f"{note['difference']:+.3f}  {note['interval'][0]:+.3f} to"
        in run("evaluate", *folders).stdout
    )


def test_hints_for_the_bars_reach_the_recording_that_is_scored(song, tmp_path):
    beats = tmp_path / "song.beats.csv"
    beats.write_text("time\n" + "".join(f"{1 + 0.7 * beat}\n" for beat in range(-1, 14)))
    done = run(
        "evaluate", beats, song, "--json", "--tempo", 60 / 0.7, "--first-beat", 1, "--end", 4
    )
    assert json.loads(done.stdout)["beat"]["recall"] == 1
