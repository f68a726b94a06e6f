"""A track for each instrument, and the options that choose among them."""

from xml.etree import ElementTree

import numpy as np
import pretty_midi
import pytest

from ost_transcribe import InputError, Note, evaluate, read, transcribe
from tests import rendered
from tests.programs import run
from tests.sounds import EXAMPLE, RATE, save, save_table


@pytest.fixture
def band(tmp_path):
    return save(tmp_path / "band.wav", rendered.render(rendered.band, 2)[0])


def tracks(path):
    return {t.name: (t.program, t.is_drum) for t in pretty_midi.PrettyMIDI(str(path)).instruments}


def test_a_song_gives_a_named_track_for_each_instrument(band):
    assert run("transcribe", band).returncode == 0
    assert tracks(band.with_suffix(".mid")) == {
        "voice": (53, False),
        "bass": (33, False),
        "guitar": (25, False),
        "drums": (0, True),
    }


def test_only_writes_just_those_parts_and_says_which_are_missing(band):
    whole = {part.name: part.notes for part in transcribe(band).parts}
    chosen = transcribe(band, only=["bass", "drums", "strings"])
    assert {part.name: part.notes for part in chosen.parts} == {
        n: whole[n] for n in ("bass", "drums")
    }
    assert chosen.warnings == ("no strings was found",)


def test_instrument_says_what_plays(band):
    parts = transcribe(band, instrument=["piano", "bass"]).parts
    assert [part.name for part in parts] == ["bass", "piano"]


@pytest.mark.parametrize(
    "options",
    [
        {"one_track": True},
        {"program": 5},
        {"mono": True},
        {"dictionary": "guitar"},
        {"method": "ost-eg"},
    ],
)
def test_these_options_give_one_track_that_one_channel_can_play(band, options):
    result = transcribe(band, **options)
    (track,) = result.to_pretty_midi().instruments
    assert not track.is_drum
    assert len(track.notes) == len(result.notes) > 10
    for pitch in {note.pitch for note in result.notes}:
        times_s = [t for n in result.notes if n.pitch == pitch for t in (n.onset_s, n.offset_s)]
        assert times_s == sorted(times_s)


def test_a_lone_piano_is_one_track_whose_pedal_gives_the_sounding_lengths(tmp_path):
    sound, _ = rendered.render(rendered.pianist, 0)
    pedalled, ringing = transcribe(sound, RATE), transcribe(sound, RATE, ringing=True)
    (piano,) = pedalled.parts
    assert piano.name == "piano"
    assert piano.pedal
    assert any(note.key_up_s < note.offset_s - 0.2 for note in piano.notes)
    pedalled.save(tmp_path / "a.mid")
    again = evaluate(pedalled.notes, tmp_path / "a.mid", offset_ratio=0, offset_tolerance=0.003)
    assert again.note_with_offset.f_measure == 1
    assert not ringing.to_pretty_midi().instruments[0].control_changes
    assert ringing.notes == pedalled.notes


@pytest.mark.parametrize("cents", [-40, 40])
def test_a_singer_played_back_off_pitch_gives_the_same_tune(cents):
    sound, speed = rendered.render(rendered.singer, 0)[0], 2 ** (cents / 1200)
    plain, moved = transcribe(sound, RATE), transcribe(sound, round(RATE * speed))
    semitones = 12 * np.log2(moved.tuning_hz / plain.tuning_hz)
    shift = round(cents / 100 - semitones)
    assert semitones + shift == pytest.approx(cents / 100, abs=0.1)
    tune = [Note(n.onset_s * speed, n.offset_s * speed, n.pitch - shift) for n in moved.notes]
    assert evaluate(plain.notes, tune).note.f_measure >= 0.9


def test_a_lead_sheet_has_only_the_tune_while_midi_keeps_every_part(band):
    score, midi = band.with_suffix(".musicxml"), band.with_suffix(".mid")
    assert run(band, "-o", score, "-o", midi, "--lead-sheet").returncode == 0
    written = ElementTree.parse(score)
    assert len(written.findall("part")) == 1
    assert written.findall(".//harmony")
    assert len(tracks(midi)) > 3


def test_transposing_moves_every_pitch():
    plain, moved = transcribe(EXAMPLE), transcribe(EXAMPLE, transpose=-3)
    assert [note.pitch - 3 for note in plain.notes] == [note.pitch for note in moved.notes]


def test_a_file_of_notes_takes_the_same_options(tmp_path):
    path = save_table(
        tmp_path / "a.csv", [Note(0, 1, 40), Note(1, 3, 60), Note(2, 4, 64), Note(5, 6, 65)]
    )
    (part,) = read(path, start=1.5, end=3.5, min_pitch="C4", instrument="guitar").parts
    assert (part.name, part.notes) == ("guitar", [Note(1.5, 3, 60), Note(2, 3.5, 64)])
    assert read(path, mono=True).notes[1] == Note(1, 2, 60)
    with pytest.raises(InputError, match="name no instruments"):
        read(path, only="voice")
