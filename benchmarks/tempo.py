"""Beat and downbeat F for each folder of NAME.beats.csv files, with and without hints.

Beside each table lies NAME.flac, which is transcribed, or NAME.mid. A table has a row of time and
count for each beat, counted from 1.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import mir_eval
import numpy as np

from benchmarks.tables import print_table
from ost_transcribe import Settings, transcribe
from ost_transcribe.analysis.timing import with_grid
from ost_transcribe.arrays import Floats
from ost_transcribe.music.piece import Piece


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=Path)
def main(folders: tuple[Path, ...]) -> None:
    rows = {}
    for folder in folders:
        scores = np.array([_clip_scores(table) for table in sorted(folder.glob("*.beats.csv"))])
        rows[folder.name] = [len(scores), *scores.mean(axis=0)]
    columns = ["beat F", "downbeat F", "warned", "beat F, --tempo-near", "downbeat F, --tempo-near"]
    print_table(["music", "clips", *columns], rows)


def _clip_scores(table: Path) -> list[float]:
    truth = np.loadtxt(table, delimiter=",", skiprows=1)
    stem = str(table).removesuffix(".beats.csv")
    source = next(path for suffix in (".flac", ".mid") if (path := Path(stem + suffix)).exists())
    piece = replace(transcribe(source), grid=None, warnings=())

    def found(**hints: Any) -> Piece:
        return with_grid(piece, Settings(needs_bars=True, **hints))

    unaided, aided = found(), found(tempo_near=60 / np.median(np.diff(truth[:, 0])))
    return [*_f_measures(truth, unaided), bool(unaided.warnings), *_f_measures(truth, aided)]


def _f_measures(truth: Floats, piece: Piece) -> list[float]:
    """Return mir_eval's scores, from 5 s on to the end of the last note."""
    assert piece.grid
    beats_s = np.array(piece.grid.beats_s)
    end_s = max(note.offset_s for part in piece.parts for note in part.notes)
    pairs = (truth[:, 0], beats_s), (truth[truth[:, 1] == 1, 0], beats_s[[*piece.grid.downbeats]])
    trim = mir_eval.beat.trim_beats
    return [mir_eval.beat.f_measure(trim(true), trim(own[own < end_s])) for true, own in pairs]


if __name__ == "__main__":
    main()
