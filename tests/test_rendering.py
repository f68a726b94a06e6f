"""The training renderer's labels must describe its sound. None of this needs PyTorch."""

import numpy as np
import pytest

from ost_transcribe import Note, evaluate, transcribe
from ost_transcribe.decode.bands import FrontEnd
from ost_transcribe.formats.dictionary_file import load_dictionary
from tests.sounds import PIECE_NOTES, RATE
from training.chance import Chance
from training.clips import analyse, load_shard, save_shard
from training.music.invented import melody
from training.music.notes import tidy
from training.sound import lines
from training.sound.sampler import Sampler
from training.sound.strings import modelled_instruments


def on_a_guitar(notes, chance, length):
    return Sampler(next(modelled_instruments(0, pianos=0, guitars=1)), chance).play(notes, length)


@pytest.mark.parametrize("perform", [on_a_guitar, lines.play_line, lines.sing])
def test_rendered_sound_is_seeded_and_matches_its_labels(perform):
    def render():
        chance = Chance(3)
        notes = tidy(melody(chance, 10, low=55, high=72, beat_s=0.5), end_s=10, low=21, high=108)
        return perform(notes, chance, 10 * RATE), notes

    sound, notes = render()
    assert np.array_equal(sound, render()[0])
    labels = [Note(note.onset_s, note.offset_s, note.pitch) for note in notes]
    # The paper's method is the judge, since it never learned from this renderer.
    assert (
        evaluate(labels, transcribe(sound, RATE, method="ost-eg", tuning=440)).frame.f_measure > 0.7
    )


def test_a_shard_gives_back_its_clips(piece, tmp_path):
    rows = np.array([(note.onset_s, note.offset_s, note.pitch, -20) for note in PIECE_NOTES])
    clips = [
        analyse(sound, notes, load_dictionary("guitar"), FrontEnd(), a4_hz=440)
        for sound, notes in ((piece[:RATE], rows[:0]), (piece, rows))
    ]
    save_shard(clips, tmp_path / "a.npz")
    empty, full = load_shard(tmp_path / "a.npz")
    assert (len(empty.notes), full.dictionary) == (0, "guitar")
    assert np.array_equal(full.bands, clips[1].bands)
    assert full.notes[0].tolist() == pytest.approx([15, 32.5, 60 - 21, -20])
