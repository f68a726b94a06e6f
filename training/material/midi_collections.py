"""Reads the collections of scores and performances."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import symusic

from ost_transcribe.arrays import Floats
from training.material.scores import Scores, Track
from training.music.drumming import (
    CLOSED_HAT,
    CRASH,
    HIGH_TOM,
    KICK,
    LOW_TOM,
    MID_TOM,
    OPEN_HAT,
    PEDAL_HAT,
    RIDE,
    RIDE_BELL,
    SIDE_STICK,
    SNARE,
)

_SUSTAIN_PEDAL = 64
_STEEL_GUITAR = 25
_FEWEST_BAND_NOTES = 100
# The Groove MIDI drummers played a Roland kit, which has keys for rims and edges too.
_DRUM_OF_ROLAND_KEY = {
    **{36: KICK, 37: SIDE_STICK, 38: SNARE, 40: SNARE},
    **{43: LOW_TOM, 58: LOW_TOM, 45: MID_TOM, 47: MID_TOM, 48: HIGH_TOM, 50: HIGH_TOM},
    **{22: CLOSED_HAT, 42: CLOSED_HAT, 44: PEDAL_HAT, 26: OPEN_HAT, 46: OPEN_HAT},
    **{49: CRASH, 52: CRASH, 55: CRASH, 57: CRASH, 51: RIDE, 59: RIDE, 53: RIDE_BELL},
}


def read_collections(scores: Path, downloads: Path) -> Scores:
    """Read the folder of scores that docs/training.md describes, and the fetched MIDI."""
    band_files = _files(downloads, "freedoom/musics/*.mid") + _files(downloads, "CC0-midis/*/*.mid")
    return {
        "piano_performances": [read_midi(p) for p in _files(scores, "vienna4x22/*.mid")],
        "piano_scores": [read_midi(p) for p in _files(scores, "mutopia/piano_*.mid")],
        "guitar_performances": [_read_table(p) for p in _files(scores, "guitarset/*.notes.csv")],
        "guitar_scores": [read_midi(p) for p in _files(scores, "mutopia/guitar_*.mid")],
        "songs": [read_midi(p) for p in _files(scores, "openscore-lieder/*.mid")],
        "quartets": [read_midi(p) for p in _files(scores, "openscore-quartets/*.mid")],
        "bands": [
            tracks
            for tracks in map(read_midi, band_files)
            if sum(len(track.notes) for track in tracks) >= _FEWEST_BAND_NOTES
        ],
        "grooves": list(_grooves(downloads / "drums-with-llm/groove")),
    }


def read_midi(path: Path) -> list[Track]:
    tracks = []
    score: Any = symusic.Score(path, ttype="second")
    for track in score.tracks:
        if rows := sorted((n.time, n.end, n.pitch, n.velocity) for n in track.notes):
            notes = np.array(rows, float)
            pedal = [(c.time, c.value >= 64) for c in track.controls if c.number == _SUSTAIN_PEDAL]
            presses = _presses(pedal, end_s=notes[:, 1].max())
            tracks.append(Track(track.program, track.is_drum, notes, presses))
    return tracks


def _presses(pedal: list[tuple[float, bool]], end_s: float) -> Floats:
    """Return rows of down_s and up_s, from times at which the pedal is or is not down."""
    changes_s: list[float] = []
    for time_s, down in pedal:
        if down != len(changes_s) % 2:
            changes_s.append(time_s)
    if len(changes_s) % 2:
        changes_s.append(max(end_s, changes_s[-1]))
    return np.reshape(changes_s, (-1, 2))


def _read_table(path: Path) -> list[Track]:
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    notes = np.column_stack([rows, np.full(len(rows), 80.0)])
    return [Track(_STEEL_GUITAR, False, notes[np.argsort(notes[:, 0])], np.empty((0, 2)))]


def _grooves(folder: Path) -> Iterator[list[Track]]:
    for row in csv.DictReader((folder / "info.csv").read_text().splitlines()):
        if row["time_signature"] == "4-4":
            (track,) = read_midi(folder / row["midi_filename"])
            track.notes[:, 2] = [_DRUM_OF_ROLAND_KEY[int(key)] for key in track.notes[:, 2]]
            yield [replace(track, bpm=float(row["bpm"]))]


def _files(folder: Path, pattern: str) -> list[Path]:
    if paths := sorted(folder.glob(pattern)):
        return paths
    raise FileNotFoundError(f"no scores match {folder / pattern}")
