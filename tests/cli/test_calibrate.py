import json

import numpy as np
import pytest

from ost_transcribe import Note, calibrate, evaluate, transcribe
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.music.pitch import pitch_name
from tests.programs import assert_refused, run
from tests.sounds import RATE, play, save, save_table, waltz

WEIGHTS = np.array([0.5, 1, 0.2, 0.4, 0.1, 0.1, 0.05, 0.05])
PLAYED = range(40, 80, 4)


def stretch_cents(pitch):
    return 0.5 * (pitch - 60)


def inharmonicity(pitch):
    return 3e-4 * 2 ** ((pitch - 60) / 16)


def string(pitch, a4=436):
    times_s, numbers = np.arange(RATE) / RATE, np.arange(1, 9)[:, None]
    stiffness = inharmonicity(pitch)
    hz = a4 * 2 ** ((pitch + stretch_cents(pitch) / 100 - 69) / 12) * numbers
    hz = hz * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
    return np.pad(0.15 * np.exp(-3 * times_s) * (WEIGHTS @ np.sin(2 * np.pi * hz * times_s)), 3000)


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calibrate")
    for pitch in PLAYED:
        save(folder / "takes" / f"{pitch_name(pitch)}-soft.flac", string(pitch))
    save(folder / "takes" / "A3.wav", np.zeros(RATE))
    save(folder / "takes" / "B3.wav", np.clip(10 * string(59), -1, 1))
    save(folder / "takes" / "D4.wav", string(67))
    save(folder / "takes" / "untitled.wav", string(67))
    return folder, run("calibrate", folder / "takes", "-o", folder / "mine.json", "--plot")


def test_it_learns_the_instrument_and_the_pitches_between(calibrated):
    dictionary = load_dictionary(calibrated[0] / "mine.json")
    pitches = np.arange(44, 74)
    cents = dictionary.tuning_cents[pitches - 21]
    np.testing.assert_allclose(cents - cents[16], stretch_cents(pitches), atol=1.5)
    assert abs(cents[16]) < 6  # relative to the takes' own A, which lies 16 cents below 440
    np.testing.assert_allclose(
        dictionary.inharmonicity[pitches - 21], inharmonicity(pitches), rtol=0.15
    )
    np.testing.assert_allclose(dictionary.partial_weights[62 - 21, :8], WEIGHTS, atol=0.03)
    assert (dictionary.min_pitch, dictionary.max_pitch) == (21, 108)
    assert [note.pitch for note in transcribe(string(62), RATE, dictionary=dictionary).notes] == [
        62
    ]


def test_it_reports_bad_takes_and_its_scores(calibrated):
    folder, done = calibrated
    assert done.returncode == 0
    for line in (
        "A3.wav: is silent",
        "B3.wav: is clipped",
        "D4.wav: sounds G4, not D4",
        "untitled.wav: has neither",
    ):
        assert line in done.stderr
    assert done.stderr.count("left out") == 4
    assert "cross-validated note F" in done.stdout
    assert (folder / "mine.png").read_bytes().startswith(b"\x89PNG")
    assert_refused(run("calibrate", folder / "takes", "-o", folder / "mine.json"), "already exists")


def test_pieces_teach_the_ost_variants_and_options_still_override(tmp_path):
    def uneven(bpm):
        return [
            Note(n.onset_s, n.offset_s, n.pitch, 45 if 54 < n.pitch < 66 else 110)
            for n in waltz(bpm)
        ]

    for bpm in (100, 130):
        save(tmp_path / f"{bpm}.wav", play(uneven(bpm)))
        save_table(tmp_path / f"{bpm}.csv", uneven(bpm))
    save(tmp_path / "other.wav", play(uneven(100)))
    save_table(tmp_path / "other.csv", [Note(i, i + 1, 90) for i in range(9)])
    calibration = calibrate(tmp_path)
    assert len(calibration.left_out) == 1
    assert "does not sound like its reference" in calibration.left_out[0]
    calibration.save(tmp_path / "mine.json")
    assert set(json.loads((tmp_path / "mine.json").read_text())["sensitivity"]) == set(
        calibration.fits
    )

    def score(**options):
        return evaluate(
            uneven(115), transcribe(play(uneven(115)), RATE, method="ost-eg", **options)
        ).note

    assert score(dictionary=tmp_path / "mine.json").f_measure > score().f_measure + 0.05
    assert score(dictionary=tmp_path / "mine.json", min_pitch=70).recall < 0.2


def test_no_usable_take_is_an_error(tmp_path):
    save(tmp_path / "takes" / "A3.wav", np.zeros(RATE))
    assert_refused(
        run("calibrate", tmp_path / "takes", "-o", tmp_path / "mine.json"), "A3.wav: is silent"
    )
