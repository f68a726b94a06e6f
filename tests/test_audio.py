from pathlib import Path

import numpy as np
import pytest
import soundfile

from ost_transcribe import InputError, Note, evaluate, transcribe
from tests import ordinary_audio
from tests.programs import assert_refused, run
from tests.sounds import PIECE_NOTES, RATE, play, save

SAME = ordinary_audio.same_files()
EDGE = ordinary_audio.edge_files(SAME)
UNKNOWN_DELAY = ("no_xing", "adts", "fragmented", "wma")


def transcribe_bytes(folder, name, contents, **options):
    (folder / name).write_bytes(contents)
    return transcribe(folder / name, **options)


@pytest.mark.parametrize("name", SAME)
def test_ordinary_files_give_the_pieces_notes(name, tmp_path):
    result = transcribe_bytes(tmp_path, name, SAME[name])
    tolerance = 0.08 if any(word in name for word in UNKNOWN_DELAY) else 0.05
    assert evaluate(PIECE_NOTES, result, onset_tolerance=tolerance).note.f_measure >= 0.94
    assert result.warnings == ()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.wav", "is empty"),
        ("empty.flac", "is empty"),
        ("text.wav", "cannot be decoded"),
        ("score.wav", "MIDI file, not audio"),
        ("video_without_audio.mp4", "no audio track"),
        ("playlist.m3u8", "is a playlist"),
        ("script.mp3", "is a playlist"),
    ],
)
def test_bad_files_get_one_line_and_no_output(name, cause, tmp_path):
    (tmp_path / name).write_bytes(ordinary_audio.refuse_files()[name])
    assert_refused(run("transcribe", tmp_path / name, "-o", tmp_path / "out.mid"), cause)
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["truncated.wav", "truncated.mp3", "truncated.flac"])
def test_truncated_files_give_their_notes_and_a_warning(name, tmp_path):
    result = transcribe_bytes(tmp_path, name, EDGE[name])
    assert evaluate(PIECE_NOTES, result, end=3.3).note.f_measure == 1
    assert "truncated" in result.warnings[0]


@pytest.mark.parametrize("name", ["silence.wav", "clip_10_ms.wav", "zero_frames.wav"])
def test_next_to_no_sound_gives_no_notes(name, tmp_path):
    assert transcribe_bytes(tmp_path, name, EDGE[name], tempo="auto").notes == []


def test_the_commonest_mp3_is_read_on_time():
    result = transcribe(Path(__file__).with_name("stored") / "piece-44100-cbr.mp3")
    assert evaluate(PIECE_NOTES, result, onset_tolerance=0.015).note.f_measure == 1
    assert result.warnings == ()


def test_joined_files_keep_both_halves(tmp_path):
    result = transcribe_bytes(tmp_path, "joined.mp3", EDGE["joined_12_s.mp3"])
    assert [note.pitch for note in result.notes if note.onset_s > 6][:5] == [60, 62, 64, 67, 72]
    assert result.warnings == ()


def test_a_change_of_rate_mid_stream_keeps_the_pitch(tmp_path):
    result = transcribe_bytes(tmp_path, "joined.mp3", SAME["mp3_cbr.mp3"] + SAME["mp3_vbr_22k.mp3"])
    assert [note.pitch for note in result.notes if note.onset_s > 6][:5] == [60, 62, 64, 67, 72]


def test_damage_in_the_middle_does_not_move_later_notes(tmp_path):
    damaged = bytearray(SAME["flac.flac"])
    middle = len(damaged) // 4
    damaged[middle : middle + 3000] = bytes(3000)
    result = transcribe_bytes(tmp_path, "damaged.flac", damaged)
    assert evaluate(PIECE_NOTES, result, start=3.39, onset_tolerance=0.02).note.f_measure == 1
    assert "damaged" in result.warnings[0]


@pytest.mark.parametrize(
    "name", ["wav_16bit.wav", "flac.flac", "mp3_vbr.mp3", "aac.m4a", "opus.opus"]
)
def test_an_excerpt_keeps_the_recordings_times(name, tmp_path):
    result = transcribe_bytes(tmp_path, name, SAME[name], start=3.35, end=4.75)
    wanted = [note for note in PIECE_NOTES if 3.35 < note.onset_s < 4.75]
    assert evaluate(wanted, result, onset_tolerance=0.015).note.f_measure == 1


def test_times_do_not_drift_an_hour_in(tmp_path):
    rate, path = 11_025, tmp_path / "long.flac"
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        for _ in range(60):
            file.write(np.zeros(60 * rate, np.int16))
        file.write(play([Note(0.5, 1.0, 60)], rate=rate))
    (note,) = transcribe(path, method="ost", tuning=440).notes
    assert note.onset_s == pytest.approx(3600.5, abs=0.02)


def test_a_colon_in_a_name_is_not_a_protocol(tmp_path, piece, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "take:1.wav", piece)
    assert len(transcribe("take:1.wav").notes) == len(PIECE_NOTES)


def test_limits_are_refused(tmp_path, song):
    with pytest.raises(InputError, match="sample rate"):
        transcribe(save(tmp_path / "slow.wav", np.zeros(100), rate=100))
    with pytest.raises(InputError, match="24 hours"):
        transcribe(np.broadcast_to(np.float32(0), 25 * 3600 * RATE), RATE)
    with pytest.raises(InputError, match="past the end"):
        transcribe(song, start=100)
