"""Plain block chords of every kind in any order, so that a rare one is named when it is clear."""

from dataclasses import replace

from training.chance import Chance
from training.music.arranger import Song, arrange
from training.music.harmony import QUALITIES, Harmony
from training.music.notes import PlayedNote

_INVERTED = ("maj", "min", "7", "maj7", "min7", "dim")


class _AnyHarmony(Harmony):
    def _chord(self) -> tuple[int, str, int]:
        chance = self._chance
        quality = chance.weighted(dict.fromkeys(QUALITIES, 1) | {"maj": 3, "min": 2})
        inversion = chance.weighted({0: 3, 1: 1, 2: 1}) if quality in _INVERTED else 0
        return chance.whole(0, 11), quality, QUALITIES[quality][inversion]


def chord_exercise(chance: Chance, duration_s: float) -> Song:
    song = arrange(chance, duration_s, _AnyHarmony)
    feel, low, below = song.feel, chance.whole(45, 62), chance.one_of(((), (), (12,), (24,)))
    stride = feel.steps_per_beat * chance.one_of((1, 2, 64, 64))
    held = chance.one_of((1, 1, 0.95, 0.85))
    notes: list[PlayedNote] = []
    for chord in song.harmony.chords[: len(song.chords)]:
        bass, last = low + (chord.bass - low) % 12, min(chord.end, feel.steps)
        pitches = [*(bass - interval for interval in below), *chord.tones(bass, bass + 11)]
        for step in range(chord.start, last, stride):
            end = step + held * min(stride, last - step)
            notes += [feel.note(step, end, pitch) for pitch in pitches]
    tunes = [part for part in song.parts if part[0] == "tune" and chance.happens(0.3)]
    return replace(song, parts=[("keys", notes), *tunes])
