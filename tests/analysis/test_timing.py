from dataclasses import replace

import mir_eval
import numpy as np
import pretty_midi
import pytest

from ost_transcribe import Note, Settings, Transcription, transcribe
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Piece
from tests.sounds import EXAMPLE, RATE, play, waltz


def as_midi(notes, **options):
    return Transcription.of(Piece.of_notes(notes), Settings(**options)).to_pretty_midi()


def times(midi):
    return sorted((note.start, note.end) for note in midi.instruments[0].notes)


def test_the_example_gets_its_tempo_metre_and_key():
    result = transcribe(EXAMPLE, tempo="auto")
    assert (round(result.grid.bpm), str(result.grid.metre), str(result.key)) == (
        130,
        "3/4",
        "G major",
    )
    assert result.to_pretty_midi().key_signature_changes[0].key_number == 7


@pytest.mark.parametrize("start_s", [0, 0.03, 0.1, 0.5, 7.3])
def test_the_beats_follow_a_drifting_tempo_and_notes_keep_their_times(start_s):
    def warp(time_s):
        return start_s + time_s + 0.3 * (1 - np.cos(time_s / 3))

    notes = [
        replace(n, onset_s=warp(n.onset_s), offset_s=warp(n.offset_s))
        for n in waltz(120, bars=20, start_s=0)
    ]
    midi = as_midi(notes, tempo="auto")
    np.testing.assert_allclose(
        times(midi), sorted((n.onset_s, n.offset_s) for n in notes), atol=0.002
    )
    for found_s, step_s in ((midi.get_beats(), 0.5), (midi.get_downbeats(), 1.5)):
        assert (
            mir_eval.beat.f_measure(
                warp(np.arange(0, 30, step_s)), found_s[found_s > start_s - 0.05]
            )
            > 0.95
        )
    assert midi.get_tempo_changes()[1].max() <= 961


@pytest.mark.parametrize(
    ("metre", "first_beat", "bar_s"), [("4/4", None, 2.4), ("3/4", 1.1, 1.8), ("6/8", 4.0, 1.2)]
)
def test_a_given_tempo_starts_a_bar_on_the_first_note_or_where_asked(metre, first_beat, bar_s):
    midi = as_midi(waltz(100), tempo=100, metre=metre, first_beat=first_beat, key="Bb minor")
    for bar in range(4):
        assert np.abs(midi.get_downbeats() - (first_beat or 0.5) - bar * bar_s).min() < 0.002
    signature = midi.time_signature_changes[-1]
    assert f"{signature.numerator}/{signature.denominator}" == metre
    assert (
        pretty_midi.key_number_to_key_name(midi.key_signature_changes[0].key_number) == "Bb minor"
    )


@pytest.mark.parametrize(("value", "step_s"), [(16, 0.125), ("8t", 1 / 6), ("4", 0.5)])
def test_quantising_snaps_to_the_nearest_step(value, step_s):
    random = np.random.default_rng(0)
    notes = sorted(
        Note(t, t + random.uniform(0.02, 1), 40 + i) for i, t in enumerate(random.uniform(1, 9, 40))
    )
    snapped = np.array(times(as_midi(notes, tempo=120, metre="4/4", first_beat=1, quantize=value)))
    steps = (snapped - 1) / step_s
    np.testing.assert_allclose(steps, np.round(steps), atol=0.01)
    assert np.abs(snapped[:, 0] - [note.onset_s for note in notes]).max() <= step_s / 2 + 0.001
    assert (snapped[:, 1] > snapped[:, 0]).all()


def test_without_a_pulse_it_says_so_and_writes_plain_time():
    random = np.random.default_rng(0)
    onsets_s = np.cumsum(0.15 + random.exponential(0.4, 50))
    notes = [Note(t, t + 0.14, int(random.integers(55, 80))) for t in onsets_s]
    result = transcribe(play(notes), RATE, tempo="auto")
    assert result.grid is None
    assert "no steady pulse" in result.warnings[0]
    assert result.to_pretty_midi().get_tempo_changes()[1].tolist() == [120]


@pytest.mark.parametrize(
    ("text", "name", "pitch", "spelt"),
    [
        ("c#m", "C# minor", 60, ("B", 1, 3)),
        ("Bb", "Bb major", 63, ("E", -1, 4)),
        ("bm", "B minor", 70, ("A", 1, 4)),
        ("G flat major", "Gb major", 59, ("C", -1, 4)),
        ("D#", "Eb major", 68, ("A", -1, 4)),
    ],
)
def test_keys_are_read_and_spell_their_pitches(text, name, pitch, spelt):
    assert (str(Key.parse(text)), Key.parse(text).spell(pitch)) == (name, spelt)
