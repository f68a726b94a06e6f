"""Stretches of music in one metre, timed in beats, and the one small file that holds them."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats

START, LENGTH, MARK = range(3)
"""The columns before the pitch, velocity and role, which lie as in a table of notes."""
STACCATO, TRILL = 1, 2
_TICKS_PER_BEAT = 120
_SCALES = np.array([_TICKS_PER_BEAT, _TICKS_PER_BEAT, 1, 1, 1, 1])


@dataclass(frozen=True)
class Passage:
    notes: Floats
    """In order of start, which counts beats from a downbeat. Grace notes have no length."""
    metre: int
    """Its index in `METRES`."""
    period_s: float


Library = dict[str, list[Passage]]


def save_library(library: Library, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        for name, passages in library.items():
            columns = np.round(np.concatenate([p.notes for p in passages]) * _SCALES).T
            columns[START] = np.diff(columns[START], prepend=0)  # small steps compress well
            index = np.array([(len(p.notes), p.metre, p.period_s) for p in passages])
            for kind, array in (("notes", columns.astype(np.int32, "C")), ("index", index)):
                with archive.open(f"{name}/{kind}.npy", "w") as file:
                    np.save(file, array)


def load_library(path: Path) -> Library:
    library: Library = {}
    with np.load(path) as arrays:
        for name in sorted({key.partition("/")[0] for key in arrays}):
            columns, index = arrays[f"{name}/notes"], arrays[f"{name}/index"]
            columns[START] = columns[START].cumsum()
            rows = (columns.T / _SCALES).astype(np.float32)
            tables = np.split(rows, index[:-1, 0].cumsum().astype(int))
            library[name] = [
                Passage(notes, int(metre), period_s)
                for notes, (_, metre, period_s) in zip(tables, index, strict=True)
            ]
    return library


def in_beats(rows: Floats, beats_s: Floats) -> Floats:
    """Return a passage's notes from rows of onset_s, offset_s, pitch, velocity and role."""
    starts, ends = np.interp(rows[:, :2], beats_s, np.arange(len(beats_s))).T
    return np.column_stack([starts, np.maximum(ends - starts, 0.02), 0 * starts, rows[:, 2:]])
