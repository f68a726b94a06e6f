"""Chords and guitar strings on recordings, and chords on arranged songs.

Each FOLDER holds set/clip.flac, beside clip.chords.csv (onset, offset, label) or clip.tab.csv
(onset, pitch, string).
"""

import csv
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import mir_eval
import numpy as np

from benchmarks.tables import print_table
from ost_transcribe import transcribe
from ost_transcribe.analysis.chord_estimation import with_chords
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings
from training.chance import Chance
from training.chords.examples import labelled_piece

_MEASURES = ("root", "majmin", "tetrads", "tetrads_inv")
_ARRANGED_SONGS = 200
_ONSET_TOLERANCE_S = 0.05


@click.command(help=__doc__)
@click.argument("folders", type=Path, nargs=-1)
def main(folders: tuple[Path, ...]) -> None:
    chords, strings = defaultdict(list), defaultdict(list)
    for folder in folders:
        for table in sorted(folder.glob("*/*.chords.csv")):
            _, *rows = csv.reader(table.read_text(encoding="utf-8").splitlines())
            truth = [Chord(float(onset), float(offset), label) for onset, offset, label in rows]
            found = transcribe(_recording(table), chords=True).chords
            chords[table.parent.name].append(chord_scores(truth, found))
        for table in sorted(folder.glob("*/*.tab.csv")):
            piece = transcribe(_recording(table), tab=True)
            strings[table.parent.name].append([_string_score(table, piece)])
    chords["arranged songs"] = [arranged_song_scores(seed) for seed in range(_ARRANGED_SONGS)]
    for titles, scores in ((_MEASURES, chords), (("right string",), strings)):
        means = {name: [len(rows), *np.mean(rows, axis=0)] for name, rows in scores.items()}
        print_table(["set", "clips", *titles], means)


def arranged_song_scores(seed: int) -> list[float]:
    """Score a badly transcribed song of the training's kind, which it has not seen."""
    piece = labelled_piece(Chance(2, seed))
    found = with_chords(replace(piece, chords=()), Settings(chords=True))
    return chord_scores(piece.chords, found.chords)


def chord_scores(truth: Sequence[Chord], found: Sequence[Chord]) -> list[float]:
    """Return each measure's share of the labelled time."""
    times_s = np.arange(truth[0].onset_s + 0.005, truth[-1].offset_s, 0.01)
    places = [np.searchsorted([c.onset_s for c in side[1:]], times_s) for side in (truth, found)]
    pairs, counts = np.unique(places, axis=1, return_counts=True)
    labels = [truth[i].label for i in pairs[0]], [found[i].label for i in pairs[1]]
    return [
        mir_eval.chord.weighted_accuracy(getattr(mir_eval.chord, name)(*labels), counts)
        for name in _MEASURES
    ]


def _string_score(table: Path, piece: Piece) -> float:
    """Return the share of the rightly found notes that are on the player's string."""
    onsets_s, pitches, strings = np.loadtxt(table, delimiter=",", skiprows=1).T
    found = np.array([(note.onset_s, note.pitch, note.string or 0) for note in piece.notes])
    same = (np.abs(found[:, :1] - onsets_s) <= _ONSET_TOLERANCE_S) & (found[:, 1:2] == pitches)
    return float((found[:, 2:] == strings)[same].mean())


def _recording(table: Path) -> Path:
    return table.with_suffix("").with_suffix(".flac")


if __name__ == "__main__":
    main()
