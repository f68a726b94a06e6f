import itertools
from dataclasses import replace
from functools import partial

import librosa
import numpy as np
import pytest

from ost_transcribe import (
    InputError,
    Note,
    Settings,
    Transcriber,
    Transcription,
    calibrate,
    evaluate,
    transcribe,
)
from ost_transcribe.audio.spectrum import HOP_SAMPLES, centred_frames, magnitude_spectra
from ost_transcribe.settings import METHODS
from tests.sounds import EXAMPLE, EXAMPLE_NOTES, PIECE_NOTES, RATE, glide, play

SCALE = [Note(0.3 + 0.4 * i, 0.6 + 0.4 * i, p) for i, p in enumerate((60, 62, 64, 65, 67, 69, 71))]


def test_spectra_equal_librosas(piece):
    ours = magnitude_spectra(centred_frames(piece), window_samples=640, fft_size=2048)
    theirs = np.abs(librosa.stft(piece, n_fft=2048, hop_length=HOP_SAMPLES, win_length=640)).T / 160
    np.testing.assert_allclose(ours[:, 48:], theirs[:, 48:], atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_hears_the_piece(method, piece):
    assert evaluate(PIECE_NOTES, transcribe(piece, RATE, method=method)).note.f_measure >= 0.9


def test_the_example_is_transcribed():
    result = evaluate(EXAMPLE_NOTES, EXAMPLE)
    assert min(result.note.f_measure, result.note_with_offset.f_measure) > 0.95


def test_the_whole_keyboard_is_heard():
    keys = [Note(0.3 + 0.5 * i, 0.7 + 0.5 * i, pitch) for i, pitch in enumerate(range(21, 109))]
    assert evaluate(keys, transcribe(play(keys), RATE)).note.f_measure > 0.95


@pytest.mark.parametrize("live", [False, True])
@pytest.mark.parametrize("method", ["learned", "ost-eg"])
def test_the_result_does_not_depend_on_the_block_size(method, live):
    samples = np.tile(play(PIECE_NOTES, a4=433, rate=44_100), 1 if live else 8)

    def feed(cuts, threads):
        transcriber = Transcriber(
            Settings(method=method), sample_rate=44_100, live=live, threads=threads
        )
        events = [event for block in np.split(samples, cuts) for event in transcriber.push(block)]
        return events + transcriber.flush(), transcriber.finish().notes

    events, notes = feed([], 1)
    assert len(notes) >= 15
    assert feed(np.sort(np.random.default_rng(0).integers(0, len(samples), 300)), 3) == (
        events,
        notes,
    )


@pytest.mark.parametrize("a4", [430, 440, 449])
def test_the_tuning_is_found(a4):
    result = transcribe(play(PIECE_NOTES, a4=a4), RATE)
    assert result.tuning_hz == pytest.approx(a4, abs=1)
    assert evaluate(PIECE_NOTES, result).note.f_measure == 1


def test_a_given_tuning_names_the_notes():
    result = transcribe(play(SCALE, a4=415), RATE, tuning=415)
    assert [note.pitch for note in result.notes] == [note.pitch for note in SCALE]


@pytest.mark.parametrize("method", ["learned", "ost-eg"])
def test_velocity_follows_loudness(method):
    played = [
        replace(note, velocity=v)
        for note, v in zip(SCALE, (50, 110, 70, 127, 60, 95, 80), strict=True)
    ]
    heard = transcribe(play(played), RATE, method=method).notes
    assert np.corrcoef([n.velocity for n in played], [n.velocity for n in heard])[0, 1] > 0.9


@pytest.mark.parametrize("method", ["learned", "ost-eg"])
@pytest.mark.parametrize("kind", ["hiss", "rumble", "clicks", "silence"])
def test_noise_gives_no_notes(kind, method):
    white = np.random.default_rng(0).standard_normal(10 * RATE)
    sounds = {
        "hiss": 0.1 * white,
        "rumble": 0.001 * np.convolve(white, np.hanning(200), "same"),
        "clicks": 0.9 * (white > 3.6),
        "silence": 0 * white,
    }
    assert transcribe(sounds[kind], RATE, method=method).notes == []


def test_silence_or_a_bang_before_the_music_changes_nothing(piece):
    bang = np.random.default_rng(0).uniform(-1, 1, 2 * RATE) * np.exp(-np.arange(2 * RATE) / 800)
    for lead_in in (np.zeros(70 * RATE), bang):
        shift_s = len(lead_in) / RATE
        later = [
            replace(n, onset_s=n.onset_s + shift_s, offset_s=n.offset_s + shift_s)
            for n in PIECE_NOTES
        ]
        result = transcribe(np.concatenate([lead_in, piece]), RATE)
        assert evaluate(later, result, onset_tolerance=0.015).note.f_measure == 1


def test_notes_on_the_first_and_last_sample_are_kept():
    notes = transcribe(play([Note(0, 0.4, 60), Note(0.5, 1.5, 67)], seconds=1), RATE).notes
    assert [(n.pitch, round(n.onset_s, 1), round(n.offset_s, 1)) for n in notes] == [
        (60, 0, 0.4),
        (67, 0.5, 1),
    ]


def test_options_narrow_the_notes(piece):
    def pitches(**options):
        return {note.pitch for note in transcribe(piece, RATE, **options).notes}

    assert pitches(min_pitch="D4", max_pitch=67) == {62, 64, 67}
    assert pitches(min_duration=0.75) == {48, 64, 70}
    assert pitches(dictionary="bass") == {note.pitch for note in PIECE_NOTES if note.pitch <= 67}
    counts = [len(transcribe(EXAMPLE, method="ost", sensitivity=s).notes) for s in (0.1, 0.5, 0.9)]
    assert counts[0] < counts[1] < counts[2]


def test_arrays_of_any_layout_and_type_give_the_same_notes(piece):
    stereo = np.stack([piece, piece])
    for samples in (stereo, stereo.T, (piece * 32767).astype(np.int16), piece.tolist()):
        assert evaluate(PIECE_NOTES, transcribe(samples, RATE)).note.f_measure == 1


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        ([[0.0, 0.0], [0.0]], RATE, "one length"),
        (np.ma.masked_greater(np.arange(9.0), 5), RATE, "masked"),
        (None, RATE, "axes"),
        (np.zeros(9, complex), RATE, "real numbers"),
        (np.zeros(100_000), 0, "sample rate"),
        (np.zeros(9), "44100", "sample rate"),
        (np.zeros(9), None, "needs its sample_rate"),
    ],
)
def test_bad_arrays_name_their_cause(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        transcribe(samples, rate)


def test_mono_gives_one_note_at_a_time(piece):
    notes = transcribe(piece, RATE, mono=True).notes
    assert [note.pitch for note in notes[:8]] == [60, 62, 64, 67, 72, 69, 69, 69]
    assert len(notes) == 11
    assert all(a.offset_s <= b.onset_s for a, b in itertools.pairwise(notes))


@pytest.mark.parametrize("centre", [45, 60, 76])
@pytest.mark.parametrize("shape", ["slide", "vibrato"])
def test_bends_follow_the_pitch_within_ten_cents(shape, centre):
    times_s = np.arange(2 * RATE) / RATE
    curves = {
        "slide": 2 * np.clip(times_s - 0.5, 0, 1),
        "vibrato": 0.4 * np.sin(2 * np.pi * 5.5 * times_s),
    }
    truth = centre + curves[shape]
    midi = transcribe(glide(truth), RATE, bends=True).to_pretty_midi()
    errors = []
    for time_s in np.arange(0.4, 2.2, 0.013):
        for track in midi.instruments:
            wheel = [0, *(bend.pitch for bend in track.pitch_bends if bend.time <= time_s)][-1]
            sounding = [n.pitch + wheel / 4096 for n in track.notes if n.start <= time_s < n.end]
            errors += [
                100 * abs(pitch - np.interp(time_s - 0.3, times_s, truth)) for pitch in sounding
            ]
    assert len(errors) > 120
    assert np.percentile(errors, 95) < 10


def test_steady_notes_and_the_default_have_no_bends():
    assert not any(note.bends for note in transcribe(play(SCALE), RATE, bends=True).notes)
    assert not any(note.bends for note in transcribe(glide(np.linspace(60, 61, RATE)), RATE).notes)


def test_saving_never_replaces_unasked_and_never_the_recording(song, tmp_path):
    result, taken = transcribe(song), tmp_path / "song.mid"
    taken.write_text("ground truth")
    with pytest.raises(InputError, match="already exists"):
        result.save(taken)
    assert taken.read_text() == "ground truth"
    with pytest.raises(InputError, match="is an input"):
        result.save(song, force=True)
    result.save(taken, force=True)
    assert evaluate(PIECE_NOTES, taken).note.f_measure == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["song.mid", "song.wav"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "nmf"}, "method must be"),
        ({"sensitivity": float("nan")}, "sensitivity must be"),
        ({"min_pitch": "H2"}, "not a pitch"),
        ({"min_pitch": "C5", "max_pitch": "C4"}, "lies above"),
        ({"min_pitch": "C7", "dictionary": "bass"}, "dictionary covers"),
        ({"start": 2, "end": 1}, "must come after"),
        ({"tuning": "sharp"}, "tuning must be"),
        ({"program": 1.5}, "whole number"),
        ({"smoothing": 30}, "choose that method"),
        ({"dictionary": "kazoo"}, "no such dictionary"),
        ({"model": EXAMPLE}, "not a model"),
        ({"metre": "3:4"}, "metre must"),
        ({"key": "H"}, "key must"),
        ({"quantize": 7}, "quantize must"),
        ({"tempo": 0}, "tempo must"),
        ({"tempo": [120]}, "tempo must"),
        ({"tempo": 90, "tempo_near": 90}, "not both"),
        ({"colour": "red"}, "no option 'colour'"),
        ({"mono": "no"}, "True or False"),
        ({"start": "1"}, "start must be a number"),
        ({"transpose": True}, "whole number"),
        ({"dictionary": 3}, "a name or a file"),
        ({"model": 3}, "a file's name"),
        ({"key": 3}, "must be text"),
        ({"instrument": ["piano", "kazoo"]}, "'kazoo' is not one of"),
        ({"instrument": "piano", "only": "bass"}, "none plays"),
        ({"audio_track": 0}, "audio-track must be"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        transcribe(EXAMPLE, **options)


@pytest.mark.parametrize("call", [Settings, partial(calibrate, "."), partial(evaluate, [], [])])
def test_an_unknown_option_is_named(call):
    with pytest.raises(InputError, match="no option 'tempoo'"):
        call(tempoo=90)


@pytest.mark.parametrize("suffix", [".mid", ".csv", ".json", ".wav"])
@pytest.mark.parametrize("field", ["onset_s", "offset_s", "pitch"])
def test_a_note_with_nan_is_not_saved(field, suffix, tmp_path):
    note = replace(Note(0.5, 1, 60), **{field: np.nan})
    with pytest.raises(InputError, match=r"note 1: .* nan "):
        Transcription.of_notes([note], duration_s=1).save(tmp_path / f"notes{suffix}")
    assert not list(tmp_path.iterdir())
