"""Real scores and performances, stored together in one small file."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats, Integers

_FILE_NAME = "scores.npz"


@dataclass(frozen=True)
class Track:
    program: int
    drums: bool
    notes: Floats
    """Rows of onset_s, the key's release_s, pitch and velocity, by onset. No pedal is applied."""
    pedal: Floats
    """Rows of down_s and up_s."""
    bpm: float = 0
    """For a groove, the tempo of its click, in 4/4 with the first beat at time 0."""


Scores = dict[str, list[list[Track]]]
"""For each collection, its pieces."""


def save_scores(scores: Scores, material: Path) -> None:
    """Write the scores, with their times rounded to milliseconds."""
    arrays = {}
    for collection, pieces in scores.items():
        tracks = [track for piece in pieces for track in piece]
        arrays[f"{collection}/tracks"] = np.array(
            [
                (number, track.program, track.drums, track.bpm, len(track.notes), len(track.pedal))
                for number, piece in enumerate(pieces)
                for track in piece
            ]
        )
        arrays[f"{collection}/notes"] = _packed(np.concatenate([t.notes for t in tracks]))
        arrays[f"{collection}/pedal"] = _packed(np.concatenate([t.pedal for t in tracks]))
    np.savez_compressed(material / _FILE_NAME, allow_pickle=False, **arrays)


def load_scores(material: Path) -> Scores:
    scores: Scores = {}
    with np.load(material / _FILE_NAME) as arrays:
        for collection in dict.fromkeys(name.partition("/")[0] for name in arrays):
            table = arrays[f"{collection}/tracks"]
            ends = np.cumsum(table[:-1, 4:], axis=0).astype(int)
            notes = np.split(_unpacked(arrays[f"{collection}/notes"]), ends[:, 0])
            pedals = np.split(_unpacked(arrays[f"{collection}/pedal"]), ends[:, 1])
            pieces = scores[collection] = [[] for _ in range(int(table[-1, 0]) + 1)]
            for row, track_notes, pedal in zip(table[:, :4].tolist(), notes, pedals, strict=True):
                piece, program, drums, bpm = row
                pieces[int(piece)].append(Track(int(program), bool(drums), track_notes, pedal, bpm))
    return scores


def _packed(rows: Floats) -> Integers:
    """Return columns in which starts and ends are steps and lengths, which compress well."""
    columns = np.rint([*rows.T[:2] * 1000, *rows.T[2:]]).astype(np.int32)
    columns[1] -= columns[0]
    columns[0] = np.diff(columns[0], prepend=0)
    return columns


def _unpacked(columns: Integers) -> Floats:
    starts_ms = np.cumsum(columns[0])
    return np.column_stack([starts_ms / 1000, (starts_ms + columns[1]) / 1000, *columns[2:]])
