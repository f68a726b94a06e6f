"""Renders the shipped example: a short waltz, on a modelled piano that uses no one's samples."""

from pathlib import Path

import click
import numpy as np
import soundfile

from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.music.pitch import parse_pitch
from training.chance import Chance
from training.music.notes import PlayedNote, tidy
from training.sound.filters import to_samples
from training.sound.room import add_room
from training.sound.sampler import Sampler
from training.sound.strings import modelled_piano

_BEAT_S, _START_S, _LENGTH_S = 0.46, 0.4, 12.5
# For each bar: the bass, the chord on the second and third beats, and the tune with its beats.
_BARS = (
    ("G2", "B3 D4", "B4:1 D5:1 G5:1"),
    ("D3", "A3 C4", "F#5:2 E5:.5 D5:.5"),
    ("C3", "G3 E4", "E5:1 C5:1 A4:1"),
    ("G2", "B3 D4", "D5:3"),
    ("E3", "G3 B3", "G4:.5 A4:.5 B4:1 E5:1"),
    ("C3", "A3 E4", "C5:1.5 B4:.5 A4:1"),
    ("D3", "F#3 C4", "D5:1 A4:1 F#4:1"),
    ("G2", "", "G4:3"),
)


@click.command(help=__doc__)
@click.argument("output", type=Path)
def main(output: Path) -> None:
    chance = Chance(1)
    notes = tidy(_waltz(chance), end_s=_LENGTH_S, low=21, high=108)
    piano = modelled_piano(0)
    sound = add_room(
        Sampler(piano, chance).play(notes, to_samples(_LENGTH_S)), chance, wettest_db=-6
    )
    soundfile.write(output / "example.flac", 0.6 * sound / np.abs(sound).max(), SAMPLE_RATE_HZ)
    rows = "".join(f"{note.onset_s:.3f},{note.offset_s:.3f},{note.pitch}\n" for note in notes)
    (output / "example.notes.csv").write_text(f"onset,offset,pitch\n{rows}")


def _waltz(chance: Chance) -> list[PlayedNote]:
    def play(name: str, beat: float, beats: float, velocity: float) -> PlayedNote:
        onset_s = _START_S + beat * _BEAT_S + chance.normal(0, 0.006)
        return PlayedNote(
            onset_s, onset_s + 0.92 * beats * _BEAT_S, parse_pitch(name), chance.normal(velocity, 3)
        )

    notes = []
    for bar, (bass, chord, tune) in enumerate(_BARS):
        beat = 3.0 * bar
        notes.append(play(bass, beat, 1 if chord else 3, 72))
        notes += [play(name, beat + later, 0.8, 56) for later in (1, 2) for name in chord.split()]
        for name, beats in (step.split(":") for step in tune.split()):
            notes.append(play(name, beat, float(beats), 84))
            beat += float(beats)
    return notes


if __name__ == "__main__":
    main()
