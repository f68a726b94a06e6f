import io
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pretty_midi
import pytest

from ost_transcribe import Note, Part, Transcription
from ost_transcribe.formats.suffixes import read_piece
from ost_transcribe.music.instruments import GUITAR, PIANO, WINDS
from tests.formats.pieces import PEDALLED, SONG


def test_each_part_has_its_name_program_and_pedal_and_notes_end_with_their_keys():
    tracks = SONG.to_pretty_midi().instruments
    assert [(track.name, track.program, track.is_drum) for track in tracks] == [
        ("voice", 53, False),
        ("guitar", 25, False),
        ("piano", 0, False),
        *[("strings", 40, False)] * 3,  # a unison within a part takes a channel of its own
        ("drums", 0, True),
    ]
    piano = tracks[2]
    assert [n.end for n in piano.notes] == pytest.approx([n.key_up_s for n in PEDALLED], abs=1e-3)
    np.testing.assert_allclose(
        [(change.number, change.value, change.time) for change in piano.control_changes],
        [(64, 127, 0.6), (64, 0, 2), (64, 127, 2.5), (64, 0, 3)],
        atol=1e-3,
    )


def test_the_conductor_has_metres_that_click_on_the_beat_keys_and_chords():
    conductor = mido.MidiFile(file=io.BytesIO(SONG.encode(Path("a.mid")))).tracks[0]
    signatures = [m for m in conductor if m.type == "time_signature"]
    assert [(m.numerator, m.denominator, m.clocks_per_click) for m in signatures] == [
        (6, 8, 36),
        (9, 8, 36),
    ]
    assert [m.key for m in conductor if m.type == "key_signature"] == ["C", "Cm"]
    assert [m.text for m in conductor if m.type == "marker"] == ["C:maj", "F:min7/b3", "N"]


def test_notes_past_the_last_bar_keep_their_times():
    late = replace(SONG, parts=[Part(PIANO, [Note(9, 10, 60)])])
    (note,) = late.to_pretty_midi().instruments[0].notes
    assert (note.start, note.end) == pytest.approx((9, 10), abs=1e-3)


def test_parts_share_the_channels_for_their_bends():
    chord = [Note(0, 1, 50 + i, 80, ((0.0, 300.0),)) for i in range(10)]
    song = Transcription(parts=[Part(GUITAR, chord), Part(WINDS, chord[:2])], duration_s=1)
    tracks = mido.MidiFile(file=io.BytesIO(song.encode(Path("a.mid")))).tracks[1:]
    channels = [{m.channel for m in track if not m.is_meta} for track in tracks]
    assert len(set().union(*channels) - {9}) == len(channels) == 14
    for track in tracks:
        if wheels := [m.pitch for m in track if m.type == "pitchwheel"]:
            assert [m.value for m in track if m.is_cc(6)] == [3]
            assert (wheels, sum(m.type == "note_on" for m in track)) == ([8191, 0], 1)


def test_more_parts_than_channels_keep_their_own_programs_and_pedals(tmp_path):
    parts = [Part(PIANO, [Note(0, 1, 60)], given_program=number % 7) for number in range(20)]
    parts[0] = Part(PIANO, [Note(0, 2, 60, release_s=1)], ((0.5, 2),))
    Transcription(parts=parts, duration_s=2).save(tmp_path / "a.mid")
    assert [(part.program, part.notes) for part in read_piece(tmp_path / "a.mid").parts] == [
        (part.program, part.notes) for part in parts
    ]


def test_hours_of_notes_keep_their_times_in_pretty_midi(tmp_path):
    notes = [Note(0.1, 0.1001, 60), Note(1, 2, 61), Note(2, 3, 61), Note(10_799.123, 10_799.9, 62)]
    Transcription.of_notes(notes, duration_s=10_800).save(tmp_path / "a.mid")
    (track,) = pretty_midi.PrettyMIDI(str(tmp_path / "a.mid")).instruments
    wanted = [(note.onset_s, note.offset_s, note.pitch) for note in notes]
    np.testing.assert_allclose([(n.start, n.end, n.pitch) for n in track.notes], wanted, atol=0.002)


def test_overlapping_notes_never_share_a_bend_and_bends_return_to_centre():
    notes = [
        Note(0.01 * i, 1 + 0.01 * i, 50 + i, 80, ((0.01 * i, 5.0 * i + 5),)) for i in range(20)
    ]
    tracks = (
        Transcription.of_notes([*notes, Note(0.5, 0.7, 90)], duration_s=2)
        .to_pretty_midi()
        .instruments
    )
    bent = [track for track in tracks if track.pitch_bends]
    assert (sum(len(track.notes) for track in tracks), len(bent)) == (21, 14)
    assert not any(track.is_drum for track in tracks)
    for track in bent:
        (note,) = track.notes
        assert [bend.pitch / 40.96 for bend in track.pitch_bends] == pytest.approx(
            [5 * (note.pitch - 49), 0], abs=0.1
        )
