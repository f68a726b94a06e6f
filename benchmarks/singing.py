"""Note F-measure on synthetic singers that training never saw, by their range."""

import click
import numpy as np

from benchmarks.tables import print_table
from ost_transcribe import Note, evaluate, transcribe
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance
from training.music.invented import melody
from training.music.notes import tidy
from training.sound.room import add_room, through_microphone
from training.sound.singing import sing

_SINGERS, _LENGTH_S, _UNUSED_SEED = 20, 20, 1_000_000


@click.command(help=__doc__)
def main() -> None:
    rows = {}
    for name, lowest in {"bass": 41, "tenor": 48, "alto": 55, "soprano": 62}.items():
        scores = [
            _score(Chance(_UNUSED_SEED, lowest, singer), lowest) for singer in range(_SINGERS)
        ]
        rows[name] = [np.mean(scores), np.min(scores)]
    print_table(["voice", f"mean of {_SINGERS}", "worst"], rows)


def _score(chance: Chance, lowest: int) -> float:
    tune = melody(chance, _LENGTH_S, low=lowest, high=lowest + 14, beat_s=chance.between(0.25, 0.6))
    notes = tidy(tune, end_s=_LENGTH_S, low=21, high=108)
    sound = through_microphone(
        add_room(sing(notes, chance, _LENGTH_S * SAMPLE_RATE_HZ), chance, wettest_db=-6), chance
    )
    sung = [Note(note.onset_s, note.offset_s, note.pitch) for note in notes]
    return evaluate(sung, transcribe(sound, SAMPLE_RATE_HZ)).note.f_measure


if __name__ == "__main__":
    main()
