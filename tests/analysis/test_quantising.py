import numpy as np
import pytest

from ost_transcribe import Note, Settings, Transcription
from ost_transcribe.music.instruments import PIANO
from ost_transcribe.music.piece import Part, Piece


def quantised(notes, value, pedal=()):
    piece = Piece(parts=[Part(PIANO, sorted(notes), pedal)], duration_s=10)
    settings = Settings(tempo=120, metre="4/4", first_beat=1, quantize=value)
    return Transcription.of(piece, settings).parts[0]


@pytest.mark.parametrize(("value", "step_s"), [(16, 0.125), ("8t", 1 / 6), ("4", 0.5)])
def test_notes_snap_to_the_nearest_step(value, step_s):
    random = np.random.default_rng(0)
    onsets_s = np.sort(random.uniform(1, 9, 40))
    notes = [Note(t, t + random.uniform(0.02, 1), 40 + i) for i, t in enumerate(onsets_s)]
    snapped = np.array([(n.onset_s, n.offset_s) for n in quantised(notes, value).notes])
    steps = (snapped - 1) / step_s
    np.testing.assert_allclose(steps, np.round(steps), atol=1e-6)
    assert np.abs(snapped[:, 0] - onsets_s).max() <= step_s / 2
    assert (snapped[:, 1] > snapped[:, 0]).all()


def test_two_strikes_on_one_step_become_one():
    assert quantised([Note(1, 1.1, 60), Note(1.1, 2, 60)], 4).notes == [Note(1, 2, 60)]


def test_releases_bends_and_the_pedal_move_with_the_notes():
    notes = [Note(1.1, 3.1, 60, release_s=1.6), Note(3.2, 3.7, 62, bends=((3.2, 0), (3.45, 50)))]
    part = quantised(notes, 4, pedal=((1.2, 3.1), (5.0, 5.1)))
    held, bent = part.notes
    assert (held.onset_s, held.release_s, held.offset_s) == (1, 1.5, 3)
    np.testing.assert_allclose(bent.bends, [(3, 0), (3.25, 50)])
    ((down_s, up_s),) = part.pedal
    assert (held.onset_s < down_s < held.release_s, up_s) == (True, 3)
