import numpy as np
import pytest

from ost_transcribe import Note, Part
from ost_transcribe.audio.recording import ArrayRecording
from ost_transcribe.music.instruments import DRUMS, PIANO, VOICE
from ost_transcribe.music.piece import Piece
from ost_transcribe.tracking.bends import with_bends
from tests.sounds import RATE, glide, play


@pytest.mark.parametrize(
    "chord", [(), (48, 55, 64), (57, 60, 69)], ids=["alone", "clear", "covered"]
)
def test_a_voice_bends_over_a_piano_and_drums_that_do_not(chord):
    lead_in_s, times_s = 10, np.arange(2 * RATE) / RATE
    cents = 40 * np.sin(2 * np.pi * 5 * times_s)
    sung = np.pad(glide(69 + cents / 100), (lead_in_s * RATE, 0))
    onset_s = lead_in_s + 0.3
    held = [Note(onset_s, onset_s + 2, pitch, 90) for pitch in chord]
    parts = [
        Part(DRUMS, [Note(onset_s, onset_s + 0.1, 38)]),
        Part(PIANO, held),
        Part(VOICE, [Note(onset_s, onset_s + 2, 69)]),
    ]
    sound = ArrayRecording(sung + play(held, seconds=len(sung) / RATE), RATE)
    *steady, voice = with_bends(Piece(parts=parts, duration_s=13), sound).parts
    assert steady == parts[:2]
    bend_times_s, found = np.array(voice.notes[0].bends).T
    errors = found - np.interp(bend_times_s + 0.005 - onset_s, times_s, cents)
    assert len(errors) > 100
    assert np.percentile(np.abs(errors), 90) < 10


def test_a_detuned_piano_gets_one_steady_bend():
    notes = [Note(0.2, 1, 60)]
    piece = Piece(parts=[Part(PIANO, notes)], duration_s=1, tuning_hz=432)
    (note,) = with_bends(piece, ArrayRecording(play(notes, a4=432), RATE)).notes
    assert note.bends == ((0.2, -31.8),)
