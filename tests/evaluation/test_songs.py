"""Scoring instruments, drums, the pedal, beats and chords."""

from dataclasses import replace

import mir_eval
import numpy as np
import pytest

from ost_transcribe import InputError, Note, Part, Transcription, evaluate
from ost_transcribe.music.instruments import BASS, DRUMS, PIANO, VOICE
from tests.formats.pieces import SONG
from tests.sounds import play, save, save_table, waltz


def piece(*parts):
    return Transcription(parts=list(parts), duration_s=30)


def write(path, header, rows, separator=","):
    path.parent.mkdir(exist_ok=True)
    path.write_text(header + "".join(f"\n{separator.join(map(str, row))}" for row in rows))
    return path


def test_only_the_named_instruments_are_scored_each_against_its_own_part():
    tune, low = [Note(1, 2, 60), Note(2, 3, 62)], [Note(1, 3, 36)]
    guess = piece(Part(VOICE, tune[:1]), Part(PIANO, tune[1:]), Part(DRUMS, low))
    scores = evaluate(piece(Part(VOICE, tune), Part(BASS, low)), guess).to_dict()
    assert scores["note"] == pytest.approx({"precision": 1, "recall": 2 / 3, "f_measure": 0.8})
    assert {name: row["note"]["recall"] for name, row in scores["instruments"].items()} == {
        "voice": 0.5,
        "bass": 0,
    }
    assert set(scores["instruments"]["voice"]) == {"note", "note_with_offset", "frame"}
    assert not evaluate(tune, guess).to_dict().keys() & {"instruments", "beat", "pedal", "velocity"}


def test_drums_are_matched_by_class_as_mir_eval_matches_events():
    random = np.random.default_rng(0)
    sides = [
        (random.integers(0, 900, 200) / 100, random.choice([35, 36, 42, 46, 56], 200)) for _ in "ab"
    ]
    truth, guess = (
        piece(Part(DRUMS, [Note(t, t + 0.1, key) for t, key in zip(*side, strict=True)]))
        for side in sides
    )
    classes = [[t[np.isin(k, keys)] for t, k in sides] for keys in ((35, 36), (42, 46))]
    hits = [len(mir_eval.util.match_events(*pair, 0.05)) for pair in classes]
    drums = evaluate(truth, guess).to_dict()["instruments"]["drums"]
    assert drums["note"]["f_measure"] == 2 * sum(hits) / sum(
        len(t) for pair in classes for t in pair
    )
    assert drums["classes"]["kick"]["recall"] == hits[0] / len(classes[0][0])


def test_the_pedal_is_scored_by_frames_presses_and_releases():
    truth = piece(Part(PIANO, [Note(1, 3, 60, release_s=1.5)], ((1, 3), (5, 6))))
    guess = piece(Part(PIANO, [Note(1, 3, 60, release_s=2.5)], ((1.2, 3), (5.5, 6))))
    scores = evaluate(truth, guess).scores
    assert (scores["pedal"].precision, scores["pedal"].recall) == (1, 230 / 300)
    assert scores["pedal_press"].f_measure == 0.5
    assert (scores["note_with_offset"].recall, scores["note_with_release"].recall) == (1, 0)
    assert evaluate(truth, guess, pedal=False).note_with_offset.recall == 0


def test_beats_are_those_of_the_tempo_map_and_scored_as_mir_eval_does(tmp_path):
    times_s = 0.5 * np.arange(1, 41) + np.random.default_rng(0).normal(0, 0.06, 40)
    write(tmp_path / "x.beats.csv", "time,beat", [(t, i % 3 + 1) for i, t in enumerate(times_s)])
    guess = Transcription.of_notes([Note(0.3, 17.2, 60)])
    guess.save(tmp_path / "x.mid")
    scores = evaluate(save_table(tmp_path / "x.csv", guess.notes), tmp_path / "x.mid").scores
    midi, trim = guess.to_pretty_midi(), mir_eval.beat.trim_beats
    for name, truth, found in (
        ("beat", times_s, midi.get_beats()),
        ("downbeat", times_s[::3], midi.get_downbeats()),
    ):
        assert (
            0
            < scores[name].f_measure
            == pytest.approx(mir_eval.beat.f_measure(trim(truth), trim(found)))
        )


@pytest.mark.parametrize(
    "text",
    [
        "time,beat\n0.5,2\n1,1\n1.6,2",
        "Beat;Time (ms)\n2;500\n1;1.000\n2;1.600",
        "0.5 2\n1 1\n1.6 2",
        "0,5\t2\n1\t1\n1,6\t2",
        "0.5,b\n1,db\n1.6,b",
    ],
)
def test_tables_of_beats_come_in_many_dialects(text, tmp_path):
    (tmp_path / "x.beats.txt").write_text(text)
    scores = evaluate(tmp_path / "x.beats.txt", SONG, end=2).scores
    assert {name: (s.precision, s.recall) for name, s in scores.items()} == {
        "beat": (3 / 4, 1),
        "downbeat": (1 / 2, 1),
    }


@pytest.mark.parametrize(
    ("name", "header", "separator"),
    [("x.chords.csv", "onset,offset,label", ","), ("x.lab", "", " "), ("x.lab", "", "\t")],
)
def test_chords_are_scored_as_mir_eval_does(name, header, separator, tmp_path):
    rows = [(0, 0.4, "N"), (0.4, 1, "C"), (1, 2, "C:7"), (2, 2.5, "X"), (2.5, 3.8, "F:min")]
    scores = evaluate(write(tmp_path / name, header, rows, separator), SONG).to_dict()["chords"]
    theirs = mir_eval.chord.evaluate(
        np.array([row[:2] for row in rows]),
        [row[2] for row in rows],
        np.array([(chord.onset_s, chord.offset_s) for chord in SONG.chords]),
        [chord.label for chord in SONG.chords],
    )
    assert scores == pytest.approx({name: theirs[name] for name in scores})
    assert len(set(scores.values())) == 3


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("x.chords.csv", "onset,offset,label\n0,1,Am", "line 2: 'Am' is not a chord label"),
        ("x.beats.csv", "time\n0,5\n1,0", "line 2: 2 values under 1"),
        ("x.beats.csv", "time,beat\n1,1\nsoon,2", "line 3: .* 'soon' is not a number"),
    ],
)
def test_bad_annotations_are_named(name, text, cause, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: {cause}"):
        evaluate(tmp_path / name, SONG)


def test_a_recording_is_transcribed_for_what_lies_beside_it(tmp_path):
    notes = waltz(120)
    for name in ("beats", "chords", "notes"):
        save(tmp_path / f"{name}.wav", play(notes))
    write(tmp_path / "beats.beats.csv", "time,beat", [(0.5 + i / 2, i % 3 + 1) for i in range(24)])
    write(tmp_path / "chords.lab", "", [(0.5, 2, "G:maj"), (2, 3.5, "D:maj")], " ")
    save_table(tmp_path / "notes.csv", notes)
    write(tmp_path / "notes.tab.csv", "onset,pitch,string", [(0.5, 43, 6)])
    folder = evaluate(tmp_path)
    assert folder.files["beats"].figures["beat"] > 0.8
    assert folder.files["chords"].figures["chords.majmin"] > 0.8
    assert (folder.note, folder.left_out) == (folder.files["notes"].note, [])


def test_an_excerpt_cuts_the_estimate_that_the_report_shows():
    shown = evaluate(SONG, replace(SONG), start=1, end=2.1).comparison.estimate
    assert (shown.start_s, shown.duration_s) == (1, 2.1)
    assert [(chord.onset_s, chord.offset_s) for chord in shown.chords] == [(1, 2.1)]
