"""Excerpts of real scores and performances."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.formats.midi_reader import read_parts
from training.chance import Chance
from training.music.notes import PlayedNote

Score = list[Floats]
"""An array for each part, with rows of onset, offset, pitch and velocity."""


@dataclass(frozen=True)
class Library:
    piano_performances: list[Score]
    piano_scores: list[Score]
    guitar_performances: list[Score]
    guitar_scores: list[Score]
    songs: list[Score]
    quartets: list[Score]

    @classmethod
    def load(cls, folder: Path) -> "Library":
        """Read the collections that docs/training.md lists."""

        def read(pattern: str) -> list[Score]:
            paths = sorted(folder.glob(pattern))
            if not paths:
                raise FileNotFoundError(f"no scores match {folder / pattern}")
            return [_read_score(path) for path in paths]

        return cls(
            piano_performances=read("vienna4x22/*.mid"),
            piano_scores=read("mutopia/piano_*.mid"),
            guitar_performances=read("guitarset/*.notes.csv"),
            guitar_scores=read("mutopia/guitar_*.mid"),
            songs=read("openscore-lieder/*.mid"),
            quartets=read("openscore-quartets/*.mid"),
        )


def excerpt(
    score: Score, chance: Chance, duration_s: float, *, stretch: float, transpose: int
) -> list[list[PlayedNote]]:
    """Return the parts of a random stretch, slowed by `stretch` and starting near zero."""
    onsets_s = np.concatenate([part[:, 0] for part in score]) * stretch
    early_enough = onsets_s[onsets_s <= max(onsets_s.max() - duration_s, onsets_s.min())]
    start_s = chance.choice(early_enough) - chance.uniform(0.02, 0.6)
    parts = []
    for part in score:
        rows = part * (stretch, stretch, 1, 1) + (-start_s, -start_s, transpose, 0)
        inside = rows[(rows[:, 0] >= 0) & (rows[:, 0] < duration_s)]
        parts.append([PlayedNote(*row) for row in inside.tolist()])
    return parts


def _read_score(path: Path) -> Score:
    if path.suffix == ".csv":
        rows = np.loadtxt(path, delimiter=",", skiprows=1)
        return [np.column_stack([rows, np.full(len(rows), 80.0)])]
    parts = read_parts(path, pedal=True)
    return [
        np.array([(n.onset_s, n.offset_s, n.pitch, n.velocity) for n in part], dtype=float)
        for part in parts
        if part
    ]
