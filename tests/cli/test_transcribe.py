import csv
import json
import os
import subprocess
import sys

import numpy as np
import pretty_midi
import pytest
import soundfile
from matplotlib.image import imread

from ost_transcribe import evaluate, transcribe
from tests import ordinary_audio
from tests.programs import assert_refused, run
from tests.sounds import PIECE_NOTES, RATE, save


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
    assert header == ["onset", "offset", "pitch", "velocity"]
    assert [[float(cell) for cell in row] for row in rows] == wanted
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
    [("gone/x.mid", "no folder"), ("x.pdf", "cannot write .pdf"), ("good.mid", "twice")],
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
    slow = {"onnxruntime", "librosa", "matplotlib", "mir_eval", "music21", "scipy", "torch"}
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
