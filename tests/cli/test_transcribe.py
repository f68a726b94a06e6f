import csv
import json
import os
import subprocess
import sys
from dataclasses import fields

import numpy as np
import pretty_midi
import pytest
import soundfile
from matplotlib.image import imread

from ost_transcribe import Settings, evaluate, transcribe
from ost_transcribe.cli.outputs import save_each
from tests import ordinary_audio
from tests.programs import COMMAND, assert_refused, run
from tests.sounds import PIECE_NOTES, RATE, save, save_table


def test_the_default_is_midi_beside_the_recording(song):
    done = run("transcribe", song, "--program", 24)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr.startswith("17 notes, A = 440.")
    assert done.stderr.endswith(f"real time; wrote {song.with_suffix('.mid')}\n")
    (track,) = pretty_midi.PrettyMIDI(str(song.with_suffix(".mid"))).instruments
    assert track.program == 24
    assert sorted(note.pitch for note in track.notes) == sorted(note.pitch for note in PIECE_NOTES)


def test_every_format_holds_the_notes_that_python_gives(song, tmp_path):
    paths = {name: tmp_path / f"out.{name}" for name in ("CSV", "json", "mid", "wav", "png", "svg")}
    assert run("transcribe", song, *(f"-o{path}" for path in paths.values())).returncode == 0
    wanted = [[n.onset_s, n.offset_s, n.pitch, n.velocity] for n in transcribe(song).notes]
    header, *rows = csv.reader(paths["CSV"].read_text().splitlines())
    header = header[:4]
    assert header == ["onset", "offset", "pitch", "velocity"]
    assert [[float(cell) for cell in row[:4]] for row in rows] == wanted
    assert [
        [note[key] for key in header] for note in json.loads(paths["json"].read_text())["notes"]
    ] == wanted
    assert (
        evaluate(paths["CSV"], paths["mid"], onset_tolerance=0.001).note_with_offset.f_measure == 1
    )
    assert evaluate(PIECE_NOTES, paths["wav"]).note.f_measure > 0.9
    assert np.abs(soundfile.read(paths["wav"])[0]).max() < 1
    red, _, blue, _ = imread(paths["png"]).T
    assert 0.01 < np.mean(blue > red + 0.3) < 0.3
    assert ">C4</text>" in paths["svg"].read_text(encoding="utf-8")


def test_a_file_alone_is_transcribed_and_a_mistyped_command_is_not(song):
    done = run(song, "--start", "0:03.35", "--meter", "3/4", "--tempo", 100)
    assert "in 3/4" in done.stderr
    later = [note for note in PIECE_NOTES if note.onset_s > 3.3]
    assert evaluate(later, song.with_suffix(".mid")).note.f_measure == 1
    assert "No such command" in run("transcibe", song).stderr
    assert run(song, "--start", "1:75").returncode == 2


def test_several_inputs_go_beside_themselves_and_a_bad_one_costs_no_other(song, piece, tmp_path):
    save(tmp_path / "song.flac", piece)
    save(tmp_path / "other.wav", piece)
    names = ("song.wav", "gone.wav", "song.flac", "other.wav")
    assert_refused(run(*names, "-o", "all.mid", cwd=tmp_path), "--format")
    assert_refused(run("song.wav", "notes.mid", cwd=tmp_path), "put -o before it")
    done = run(*names, "--format", "csv", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("error: gone.wav")) == (1, 1)
    written = sorted(path.name for path in tmp_path.glob("*.csv"))
    assert written == ["other.csv", "song.flac.csv", "song.wav.csv"]


def test_notes_are_converted_and_their_parts_named(tmp_path):
    table = tmp_path / "band.csv"
    table.write_text("onset,offset,pitch,instrument\n0,1,60,voice\n1,2,62,voice\n0,2,36,bass\n")
    assert run(table).stderr.startswith("3 notes (voice 2, bass 1); wrote")
    assert evaluate(table, table.with_suffix(".mid")).note.f_measure == 1
    assert_refused(run(table.with_suffix(".mid"), "--force"), "is an input")


def test_playback_past_its_limit_is_refused_before_the_work(tmp_path):
    wav = ordinary_audio.sndfile(np.zeros(RATE), rate=RATE)
    (tmp_path / "long.wav").write_bytes(ordinary_audio.with_sizes(wav, 7 * 3600 * RATE * 2))
    assert_refused(run("long.wav", "-o", "a.mid", "-o", "a.wav", cwd=tmp_path), "6 hours")
    assert not (tmp_path / "a.mid").exists()


def test_an_output_that_fails_after_the_work_costs_no_other(song, tmp_path):
    outputs = [tmp_path / "gone" / "a.mid", tmp_path / "a.csv"]
    assert list(save_each(transcribe(song), outputs, force=False)) == outputs[:1]
    assert outputs[1].exists()


def test_a_name_that_the_console_cannot_show_loses_no_results(song, tmp_path):
    song.rename(tmp_path / "Dvořák.wav")
    save_table(tmp_path / "Dvořák.notes.csv", PIECE_NOTES)
    done = subprocess.run(
        [*COMMAND, "evaluate", tmp_path],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, b"Dvo" in done.stdout) == (0, True)


def test_help_puts_the_musicians_options_first():
    assert "song.mp3" in run("--help").stdout
    text = run("transcribe", "--help").stdout
    assert text.index("--instrument NAME") < text.index("--chords") < text.index("--smoothing")
    options = {field.name.replace("_", "-") for field in fields(Settings)} - {"needs-bars"}
    assert all(f"--{name}" in text for name in options)


def test_standard_input_takes_any_format_and_needs_an_output(tmp_path):
    m4a = ordinary_audio.ffmpeg("ipod", "aac")
    assert_refused(run("transcribe", "-", stdin=m4a), "needs -o")
    assert_refused(
        run("transcribe", "-", "-o", tmp_path / "a.csv"), "error: standard input: the file is empty"
    )
    assert run("transcribe", "-", "-o", tmp_path / "a.csv", stdin=m4a).returncode == 0
    assert evaluate(PIECE_NOTES, tmp_path / "a.csv").note.f_measure == 1


def test_silence_gives_valid_empty_files(tmp_path):
    quiet = save(tmp_path / "quiet.wav", np.zeros(RATE))
    outputs = [
        f"-o{tmp_path}/out.{name}" for name in ("mid", "musicxml", "png", "html", "wav", "json")
    ]
    done = run("transcribe", quiet, *outputs)
    assert done.returncode == 0
    assert done.stderr.startswith("no notes found")
    assert pretty_midi.PrettyMIDI(str(tmp_path / "out.mid")).instruments == []


def test_ground_truth_beside_the_recording_is_safe(song):
    song.with_suffix(".mid").write_text("ground truth")
    assert_refused(run("transcribe", song), "--force")
    assert song.with_suffix(".mid").read_text() == "ground truth"
    assert run("transcribe", song, "--force").returncode == 0
    assert song.with_suffix(".mid").read_bytes().startswith(b"MThd")


def test_an_input_is_never_an_output_under_any_name(song, tmp_path):
    before = song.read_bytes()
    os.link(song, tmp_path / "alias.mid")
    for output in (song, tmp_path / "alias.mid"):
        assert_refused(run("transcribe", song, "-o", output, "--force"), "is an input")
    assert song.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone/x.mid", "no folder"), ("x.docx", "cannot write .docx"), ("good.mid", "twice")],
)
def test_one_bad_output_stops_all_before_the_work(name, cause, song, tmp_path):
    assert_refused(
        run("transcribe", song, "-o", tmp_path / "good.mid", "-o", tmp_path / name), cause
    )
    assert list(tmp_path.iterdir()) == [song]


def test_missing_input_and_bad_usage_get_one_line(tmp_path):
    assert_refused(run("transcribe", tmp_path / "line\nbreak.wav"), "no such file")
    assert_refused(run("transcribe", tmp_path), "is a folder")
    done = run("transcribe", "a.wav", "--method", "nmf")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_dictionaries_are_listed():
    names = [line.split()[0] for line in run("dictionaries").stdout.splitlines()]
    assert names == ["general", "piano", "guitar", "bass", "voice", "paper"]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ost_transcribe", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_the_plain_path_imports_nothing_slow(song):
    assert {"click", "numpy"} & imported_by("--help") == {"click"}
    slow = {"onnxruntime", "librosa", "matplotlib", "mir_eval", "music21", "rich", "scipy", "torch"}
    assert slow & imported_by("transcribe", song) == {"onnxruntime"}


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("verovio", ["transcribe", "song.wav", "-o", "a.pdf"], "[score]"),
        ("sounddevice", ["live"], "[live]"),
        ("rtmidi", ["live", "--stdin", "--rate", "16000", "--midi-out"], "[live]"),
        ("distributed", ["batch", ".", "-o", "out", "--scheduler", "127.0.0.1:1"], "[cluster]"),
    ],
)
def test_a_missing_extra_is_named(module, arguments, extra, song, tmp_path):
    (tmp_path / f"{module}.py").write_text("raise ImportError")
    assert_refused(run(*arguments, cwd=tmp_path), extra)


def test_no_telemetry_is_stored_in_the_home_folder(song, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    # Nothing else is inherited: onnxruntime keeps quiet by itself where it sees a CI variable.
    environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    assert run("transcribe", song, env=environment | {"HOME": str(home)}).returncode == 0
    assert not [path for path in home.rglob("*") if path.is_file()]
