"""The labelled recordings: FOLDER/set/clip.flac, with clip.notes.csv beside each."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ost_transcribe import Note, evaluate
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.formats.suffixes import read_notes

# The singers' references are measured pitches, and each singer has a tuning of their own.
_SINGERS_TUNINGS = tuple(np.linspace(-0.45, 0.45, 7).tolist())


@dataclass(frozen=True, eq=False)
class Clip:
    path: Path
    samples: Floats
    """Mono, at 16 kHz."""
    notes: list[Note]

    def copy_to(self, folder: str | Path) -> None:
        """Copy the recording and its reference."""
        for path in (self.path, self.path.with_suffix(".notes.csv")):
            shutil.copy(path, folder)


def load_clips(folder: Path, pattern: str = "*/*.flac") -> list[Clip]:
    return [
        Clip(
            path,
            FileRecording(path).samples(),
            read_notes(path.with_suffix(".notes.csv")),
        )
        for path in sorted(folder.glob(pattern))
    ]


def scores_by_set(
    clips: Iterable[Clip], estimate: Callable[[Clip], list[Note]]
) -> dict[str, Floats]:
    """Return each set's mean note, note-with-offset and frame F, and under "mean" their mean."""
    scores = defaultdict(list)
    for clip in clips:
        found = estimate(clip)
        shifts = _SINGERS_TUNINGS if clip.path.parent.name == "voice" else (0,)
        results = [
            evaluate([replace(n, pitch=n.pitch - s) for n in clip.notes], found) for s in shifts
        ]
        result = max(results, key=lambda result: result.note.f_measure)
        measures = (result.note, result.note_with_offset, result.frame)
        scores[clip.path.parent.name].append([measure.f_measure for measure in measures])
    means = {name: np.mean(rows, axis=0) for name, rows in scores.items()}
    return means | {"mean": np.mean(list(means.values()), axis=0)}


def as_row(scores: dict[str, Floats]) -> list[float]:
    """Return the note F of each set, and then the three means."""
    return [*(float(row[0]) for row in scores.values()), *scores["mean"][1:].tolist()]
