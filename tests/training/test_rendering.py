"""The training renderer's labels must describe its sound. None of this needs PyTorch."""

import numpy as np
import pytest

from ost_transcribe.formats.dictionary_file import load_dictionary
from tests import rendered
from tests.sounds import RATE
from training.chance import Chance
from training.music.arranger import arrange
from training.music.invented import melody
from training.music.notes import PlayedNote, tidy
from training.network import clips
from training.scenes.studio import Studio
from training.sound import lines, singing
from training.sound.drums import Kit
from training.sound.sampler import Sampler
from training.sound.synthesisers import KINDS, Synthesiser

PERFORMERS = {
    "guitar": lambda notes, chance, length: Sampler(rendered.material().bank[1], chance).play(
        notes, length
    ),
    "bowed": lambda *arguments: lines.play_line(*arguments, bowed=True),
    "plain line": lines.plain_line,
    "singer": lambda notes, *rest: singing.sing(notes, rendered.formant_speaker(), *rest),
    **{
        kind: lambda notes, chance, length, kind=kind: Synthesiser(chance, kind).play(notes, length)
        for kind in KINDS
    },
}


@pytest.mark.parametrize("name", PERFORMERS)
def test_rendered_sound_is_seeded_and_matches_its_labels(name):
    def render():
        chance = Chance(3)
        notes = tidy(melody(chance, 10, low=55, high=72, beat_s=0.5), end_s=10, low=21, high=108)
        return PERFORMERS[name](notes, chance, 10 * RATE), notes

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


@pytest.mark.parametrize("key", [36, 38, 42, 45, 46, 49, 51])
def test_a_drum_sounds_when_its_label_says(key):
    kit = Kit(rendered.material().bank[2:], Chance(key))
    sound = np.abs(kit.play([PlayedNote(0.5, 0.6, key)], RATE))
    assert np.argmax(sound > 0.15 * sound.max()) / RATE == pytest.approx(0.5, abs=0.01)


def test_a_songs_bass_plays_its_chords_on_its_beats():
    agreeing = []
    for seed in range(20):
        song = arrange(Chance(seed), 20)
        for note in dict(song.parts).get("bass", []):
            for chord, span in zip(song.chords, song.harmony.chords, strict=False):
                if abs(note.onset_s - chord.onset_s) < 0.04:
                    assert np.abs(song.beats_s - chord.onset_s).min() < 1e-6
                    agreeing.append(note.pitch % 12 == span.bass)
    assert len(agreeing) > 50
    assert all(agreeing)


def test_a_shard_gives_back_its_clips(tmp_path):
    take = rendered.pianist(Studio(rendered.material(), Chance(0)))
    clip = clips.analyse(take, load_dictionary("piano"), grid_semitones=0)
    clips.save_shard([clip, clip], tmp_path / "a.npz")
    shard = clips.load_shard(tmp_path / "a.npz")
    assert np.array_equal(shard.bands[1], clip.bands)
    first, row = take.players[0].notes[0], shard.notes[0, 0]
    assert (row[clips.ONSET], row[clips.ROW]) == pytest.approx(
        (50 * first.onset_s, first.pitch - 21)
    )
    down_s, up_s = take.players[0].pedal[0]
    assert shard.pedal[0, [round(50 * down_s) - 2, round(25 * (down_s + up_s))]].tolist() == [0, 1]
