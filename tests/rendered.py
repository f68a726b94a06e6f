"""Varied clips from the training renderer's own models, with seeds that training never draws."""

from functools import cache

import numpy as np

from ost_transcribe.music.instruments import BASS, VOICE, WINDS
from training.chance import Chance
from training.material.bank import SampleSet
from training.music import invented, playing
from training.music.arranger import arrange
from training.scenes.studio import Material, Studio
from training.scenes.take import CLIP_S, CLIP_SAMPLES, Player, Take
from training.sound.lines import play_line
from training.sound.room import through_microphone
from training.sound.singing import sing
from training.sound.speakers import ENVELOPE_HZ, Speaker
from training.sound.strings import modelled_guitar, modelled_piano
from training.sound.synthesisers import Synthesiser

UNSEEN = 1_000_000
FORMANTS_HZ = ((730, 1150, 2500), (530, 1840, 2480), (300, 2250, 2950), (480, 850, 2500))


def formant_speaker():
    """Return a speaker who says four vowels over and over, each after a hiss or a hum."""
    hiss = -45 + 15 * np.log2(ENVELOPE_HZ.clip(1000) / 3000)
    hum = -8 - 14 * np.log2(ENVELOPE_HZ.clip(250) / 250)
    frames, f0_hz = [], []
    for index in range(12):
        formants = np.array(FORMANTS_HZ[index % 4])[:, None]
        resonance = (1 / (1 + ((ENVELOPE_HZ - formants) / 90) ** 2)).sum(axis=0) + 0.01
        vowel = 10 * np.log10(resonance) - 7 * np.log2(ENVELOPE_HZ.clip(400) / 400)
        frames += 9 * [hum if index % 3 else hiss] + [vowel - abs(n) / 2 for n in range(-7, 8)]
        f0_hz += 9 * [130 * bool(index % 3)] + 15 * [130]
    frames += 3 * [hiss]
    f0_hz = np.array(f0_hz + 3 * [0], np.float32)
    return Speaker(np.round(frames).astype(np.int8), f0_hz, np.where(f0_hz, 0.1, 1))


@cache
def material():
    bank = [modelled_piano(UNSEEN), modelled_guitar(UNSEEN), SampleSet("none", "drums", [])]
    return Material(bank, {}, [formant_speaker()])


def pianist(studio):
    notes = invented.keyboard_textures(studio.chance, CLIP_S)
    playing.shape_dynamics(notes, studio.chance, spread=10)
    playing.loosen_timing(notes, studio.chance, spread_s=0.01)
    return studio.piano(notes, playing.draw_pedal(notes, studio.chance))


def guitarist(studio):
    notes = invented.strumming(studio.chance, CLIP_S)
    playing.shape_dynamics(notes, studio.chance, spread=10)
    return studio.play("guitar", notes)


def wind_band(studio):
    take, chance = Take(), studio.chance
    for line in invented.chorale(chance, CLIP_S, [(60, 80), (52, 70), (38, 58)]):
        notes = studio.playable(playing.as_one_line(line, chance, spread_s=0.02))
        take += Take(play_line(notes, chance, CLIP_SAMPLES, bowed=False), [Player(WINDS, notes)])
    return take


def singer(studio, notes=None):
    chance = studio.chance
    notes = studio.playable(notes or invented.melody(chance, CLIP_S, low=52, high=67, beat_s=0.5))
    sound = sing(notes, material().speakers[0], chance, CLIP_SAMPLES)
    return Take(sound, [Player(VOICE, notes, lead=True)])


def band(studio):
    parts = {}
    while not {"tune", "bass", "drums", "strum"} <= parts.keys():
        parts = dict(arrange(studio.chance, CLIP_S).parts)
    bass = studio.playable(parts["bass"])
    tracks = {
        2: singer(studio, parts["tune"]),
        -1: Take(
            Synthesiser(studio.chance, "plain").play(bass, CLIP_SAMPLES), [Player(BASS, bass)]
        ),
        -2: studio.drums(parts["drums"]),
        -5: studio.play("guitar", parts["strum"]),
    }
    return sum((take.at_level(level_db) for level_db, take in tracks.items()), Take())


@cache
def render(scene, seed):
    """Return 16 kHz samples and what was played."""
    studio = Studio(material(), Chance(UNSEEN, seed))
    take = scene(studio)
    studio.reverberate(take, wettest_db=-3)
    take.sound = through_microphone(take.sound, studio.chance)
    return take.at_level(-26).sound, take.reference()
