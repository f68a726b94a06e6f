import pickle
import re

import av
import numpy as np
import pytest
import soundfile

from ost_transcribe import InputError, evaluate, transcribe
from ost_transcribe.audio.container import Link
from ost_transcribe.audio.file import FileRecording
from tests import ordinary_audio
from tests.containers import CHIRPS_S, CODECS, SECONDS, chirp_times_s, encoded, sound, zeroed
from tests.sounds import PIECE_NOTES, RATE

CODEC_DELAY_S = 0.05


def checked_timeline(folder, contents, chirps_s, *, within_s=CODEC_DELAY_S):
    """Check the chirps' times, and that excerpts are stretches of the whole. Return warnings."""
    (path := folder / "sound").write_bytes(contents)
    whole = FileRecording(path)
    samples = whole.samples()
    assert chirp_times_s(samples) == pytest.approx(chirps_s, abs=within_s)
    length_s = len(samples) / RATE
    for start_s in (length_s - 1.9, *np.random.default_rng(len(contents)).uniform(0, length_s, 3)):
        excerpt = FileRecording(path, start_s=start_s, end_s=start_s + 1.5)
        stretch = samples[round(start_s * RATE) : round((start_s + 1.5) * RATE)]
        np.testing.assert_allclose(excerpt.samples(), stretch, atol=2e-3)
        assert whole.warnings or not excerpt.warnings
    return " ".join(whole.warnings)


@pytest.mark.parametrize("kind", CODECS)
def test_an_intact_file_keeps_its_times(kind, tmp_path):
    assert checked_timeline(tmp_path, encoded(kind), CHIRPS_S) == ""


@pytest.mark.parametrize("kind", ["flac", "mp4", "wav"])
def test_eight_channels_at_a_rate_whose_phase_matters(kind, tmp_path):
    assert checked_timeline(tmp_path, encoded(kind, rate=22_050, layout="7.1"), CHIRPS_S) == ""


@pytest.mark.parametrize("delay_s", [2, 40])
@pytest.mark.parametrize("kind", ["flv", "mkv", "mp4", "mpg", "ts"])
def test_sound_that_starts_after_the_picture_stays_late(kind, delay_s, tmp_path):
    assert checked_timeline(tmp_path, encoded(kind, delay_s=delay_s), CHIRPS_S + delay_s) == ""


@pytest.mark.parametrize("gap_s", [0.2, 40])
@pytest.mark.parametrize("kind", ["flv", "mkv", "mp4", "ts", "wma"])
def test_a_gap_is_kept_and_named(kind, gap_s, tmp_path):
    chirps_s = CHIRPS_S + gap_s * (CHIRPS_S > SECONDS / 2)
    warnings = checked_timeline(tmp_path, encoded(kind, gap_s=gap_s), chirps_s)
    assert f"{gap_s:.2f} s of sound are missing, at 4.0 s" in warnings


@pytest.mark.parametrize("codec", ["aac", "ac3", "libmp3lame"])
def test_a_pause_in_an_avi_keeps_its_time(codec, tmp_path):
    chirps_s = CHIRPS_S + 3 * (CHIRPS_S > SECONDS / 2)
    warnings = checked_timeline(tmp_path, encoded("avi", codec=codec, gap_s=3), chirps_s)
    assert re.fullmatch(r"damaged: (2\.9|3\.0)\d s of sound are missing, at 4\.0 s", warnings)


@pytest.mark.parametrize("second", [{}, {"layout": "stereo", "rate": 32_000}])
@pytest.mark.parametrize("kind", sorted(CODECS.keys() - {"mkv", "mp2", "opus"}))
def test_joined_files_follow_each_other(kind, second, tmp_path):
    joined, chirps_s = encoded(kind) + encoded(kind, **second), [*CHIRPS_S, *CHIRPS_S + SECONDS]
    assert checked_timeline(tmp_path, joined, chirps_s, within_s=0.08) == ""


def test_a_wav_that_was_cut_short_is_followed_by_the_next(tmp_path):
    wav = encoded("wav")
    joined = wav[: len(wav) // 4 * 2] + wav
    warnings = checked_timeline(tmp_path, joined, [*CHIRPS_S[:2], *CHIRPS_S + SECONDS / 2])
    assert warnings == "truncated: it holds 4.0 s of 8.0 s"


def test_sound_past_the_end_that_a_wav_states_is_named_and_a_tag_is_not(tmp_path):
    wav = ordinary_audio.sndfile(sound(RATE), rate=RATE)
    warnings = checked_timeline(
        tmp_path, ordinary_audio.with_sizes(wav, 4 * 2 * RATE), CHIRPS_S[:2]
    )
    assert warnings == "damaged: its header ends the sound at 4.0 s, and what follows is not read"
    assert checked_timeline(tmp_path, wav + b"ID3" + 50_000 * b"x", CHIRPS_S) == ""


def test_links_may_differ_in_codec(tmp_path):
    vorbis = ordinary_audio.sndfile(sound(22_050), "OGG", "VORBIS", 22_050)
    chirps_s = [*CHIRPS_S, *CHIRPS_S + SECONDS, *CHIRPS_S + 2 * SECONDS]
    assert checked_timeline(tmp_path, vorbis + encoded("opus") + vorbis, chirps_s) == ""
    broadcast = encoded("ts", delay_s=1) + encoded("ts", codec="mp2", delay_s=2)
    assert checked_timeline(tmp_path, broadcast, [*CHIRPS_S + 1, *CHIRPS_S + SECONDS + 3]) == ""


def test_tags_between_joined_files_are_no_damage(tmp_path):
    tagged = ordinary_audio.id3_with_cover() + encoded("mp3") + b"TAG" + bytes(125)
    assert checked_timeline(tmp_path, tagged * 2, [*CHIRPS_S, *CHIRPS_S + SECONDS]) == ""


@pytest.mark.parametrize("kind", ["avi", "flac", "flv", "mp4", "opus", "ts", "wma"])
def test_timestamps_keep_the_time_across_damage(kind, tmp_path):
    warnings = checked_timeline(tmp_path, zeroed(encoded(kind)), CHIRPS_S)
    assert "of sound are missing" in warnings
    assert "unsure" not in warnings


@pytest.mark.parametrize(
    ("kind", "within_s"), [("mp3", 0.002), ("mp2", 0.015), ("ac3", 0.01), ("aac", 0.15)]
)
def test_a_bare_stream_keeps_the_time_by_its_bytes_and_says_so(kind, within_s, tmp_path):
    warnings = checked_timeline(tmp_path, zeroed(encoded(kind)), CHIRPS_S, within_s=within_s)
    assert "times after 3." in warnings


def test_an_excerpt_is_warned_of_its_own_damage_only(tmp_path):
    (path := tmp_path / "damaged.flac").write_bytes(zeroed(encoded("flac")))
    assert "damaged" in transcribe(path, end=5).warnings[0]
    for excerpt in ({"end": 2}, {"start": 6}):
        assert not any("damaged" in line for line in transcribe(path, **excerpt).warnings)


@pytest.mark.parametrize("subtype", ["IMA_ADPCM", "MS_ADPCM", "GSM610"])
def test_compressed_wav_is_not_called_truncated(subtype, tmp_path):
    wav = ordinary_audio.sndfile(sound(RATE), subtype=subtype, rate=RATE)
    assert checked_timeline(tmp_path, wav, CHIRPS_S) == ""


@pytest.mark.parametrize(
    ("form", "subtype"),
    [
        ("WAV", "G721_32"),
        ("WAV", "NMS_ADPCM_16"),
        ("WAV", "NMS_ADPCM_24"),
        ("WAV", "NMS_ADPCM_32"),
        ("AU", "G721_32"),
        ("AU", "G723_24"),
        ("AU", "G723_40"),
    ],
)
def test_a_codec_that_would_give_the_wrong_sound_is_refused_by_name(form, subtype, tmp_path):
    (path := tmp_path / "call").write_bytes(
        ordinary_audio.sndfile(sound(RATE), form, subtype, RATE)
    )
    with pytest.raises(InputError, match=r"call: its codec, .* ADPCM, .* convert it to PCM"):
        transcribe(path)


def test_g726_whose_bit_order_is_known_is_read(tmp_path):
    (path := tmp_path / "call.wav").write_bytes(encoded("wav", codec="g726", rate=8000))
    assert chirp_times_s(FileRecording(path).samples()) == pytest.approx(CHIRPS_S, abs=0.01)


def test_a_header_that_points_far_past_the_end_is_called_undecodable(tmp_path):
    (path := tmp_path / "a.caf").write_bytes(encoded("caf") + b"free\x7f" + bytes(99))
    with pytest.raises(InputError, match="cannot be decoded as audio"):
        transcribe(path)


def test_64_bit_integers_are_read(tmp_path):
    assert checked_timeline(tmp_path, encoded("wav", codec="pcm_s64le"), CHIRPS_S) == ""


@pytest.mark.parametrize("scale", [1, 32_768])
@pytest.mark.parametrize("wild", [[np.nan], [np.inf] * 100, [1e30], [-3e9] * 5, [1e300], "noise"])
def test_samples_that_are_no_sound_cost_no_notes(wild, scale, piece, tmp_path):
    if wild == "noise":
        wild = np.frombuffer(np.random.default_rng(0).bytes(400), np.float32).tolist()
    samples = scale * piece.astype(float)
    samples[3000 : 3000 + len(wild)] = wild
    soundfile.write(tmp_path / "wild.wav", samples, RATE, "DOUBLE")
    result = transcribe(tmp_path / "wild.wav")
    assert evaluate(PIECE_NOTES, result).note.f_measure == 1
    assert result.warnings == ("damaged: NaN or huge samples were left out, at 0.2 s",)


def test_other_audio_tracks_are_named_and_can_be_chosen(tmp_path):
    (path := tmp_path / "film.mkv").write_bytes(encoded("mkv", gains=(0, 1)))
    first, second = FileRecording(path), FileRecording(path, audio_track=2)
    assert (len(chirp_times_s(first.samples())), len(chirp_times_s(second.samples()))) == (0, 4)
    assert "audio tracks 1, 2; these are the notes of 1" in first.warnings[0]
    assert second.warnings == []
    with pytest.raises(InputError, match="no audio track 3, only 1, 2"):
        transcribe(path, audio_track=3)


def test_ffmpeg_cannot_reach_a_neighbour_even_where_the_script_is_not_recognised(tmp_path):
    (tmp_path / "neighbour.ts").write_bytes(encoded("ts"))
    (script := tmp_path / "script.mp3").write_text("ffconcat version 1.0\nfile neighbour.ts\n")
    with av.open(script) as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(av.FFmpegError), Link(script, 0, script.stat().st_size).open():
        pass


def test_a_result_can_go_to_another_process(song):
    result = transcribe(song)
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    np.testing.assert_array_equal(copy.sound.samples(), result.sound.samples())
