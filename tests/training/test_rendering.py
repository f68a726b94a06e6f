"""The training renderer's labels must describe its sound. None of this needs PyTorch."""

import numpy as np
import pytest
from training.clips import analyse, load_shard, save_shard

from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.learned.bands import FrontEnd
from tests.sounds import PIECE_NOTES, RATE
from training.chance import Chance
from training.music.invented import melody
from training.music.notes import tidy
from training.sound import lines, singing
from training.sound.sampler import Sampler
from training.sound.strings import modelled_instruments


def on_a_guitar(notes, chance, length):
    return Sampler(next(modelled_instruments(0, pianos=0, guitars=1)), chance).play(notes, length)


@pytest.mark.parametrize("perform", [on_a_guitar, lines.play_line, singing.sing])
def test_rendered_sound_is_seeded_and_matches_its_labels(perform):
    def render():
        chance = Chance(3)
        notes = tidy(melody(chance, 10, low=55, high=72, beat_s=0.5), end_s=10, low=21, high=108)
        return perform(notes, chance, 10 * RATE), notes

    sound, notes = render()
    assert np.array_equal(sound, render()[0])
    in_tune = [best_semitone(sound, note) == 0 for note in notes if note.duration_s > 0.2]
    assert len(in_tune) > 8
    assert np.mean(in_tune) > 0.85


def best_semitone(sound, note):
    """Return the semitones from the label at which a harmonic comb catches the most."""
    part = sound[round(note.onset_s * RATE) : round(note.offset_s * RATE)]
    spectrum = np.abs(np.fft.rfft(part * np.hanning(len(part)), 4 * RATE))

    def caught(step):
        hz = 440 * 2 ** ((note.pitch + step + np.linspace(-0.3, 0.3, 13) - 69) / 12)
        return spectrum[np.round(4 * np.outer(hz, [1, 2, 3])).astype(int)].sum()

    return max(range(-5, 6), key=caught)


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
