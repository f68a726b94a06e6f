"""Notes with known beats, downbeats and keys, for measuring the tempo map without audio."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pretty_midi

from ost_transcribe.arrays import Floats
from ost_transcribe.formats.suffixes import read_notes
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note

_EXCERPT_S = 40.0


@dataclass(frozen=True)
class Annotated:
    notes: list[Note]
    beats_s: Floats
    downbeats_s: Floats | None = None
    sharps: int | None = None
    """In the key signature, modulo 12."""


def guitar_performances(folder: Path, pattern: str) -> Iterator[Annotated]:
    for path in sorted(folder.glob(f"{pattern}.beats.csv")):
        times_s, positions = np.loadtxt(path, delimiter=",", skiprows=1).T
        notes = read_notes(path.with_name(re.sub(r"beats(?=\.csv$)", "notes", path.name)))
        signature = Key.parse(re.split("[-_]", path.name)[3]).sharps % 12
        yield Annotated(notes, times_s, times_s[positions == 1], signature)


def played_scores(folder: Path, *, drift: float) -> Iterator[Annotated]:
    """Yield each score's opening with 12 ms of jitter, and a tempo that swings by `drift`."""
    paths = sorted(folder.glob("mutopia/*.mid"))
    for seed, path in enumerate(paths):
        with warnings.catch_warnings(action="ignore"):
            midi = pretty_midi.PrettyMIDI(str(path))
        yield _play(midi, np.random.default_rng(seed), drift)


def _play(midi: pretty_midi.PrettyMIDI, random: np.random.Generator, drift: float) -> Annotated:
    swing_s, phase = random.uniform(8, 25) / (2 * np.pi), random.uniform(0, 2 * np.pi)

    def warp(times_s: Floats) -> Floats:
        return 1 + times_s + drift * swing_s * (np.sin(times_s / swing_s + phase) - np.sin(phase))

    rows = np.array([(n.start, n.end, n.pitch) for part in midi.instruments for n in part.notes])
    rows = rows[rows[:, 0] < _EXCERPT_S]
    times_s = warp(rows[:, :2]) + random.normal(0, 0.012, (len(rows), 1))
    velocities = random.integers(60, 90, len(rows))
    notes = sorted(map(Note, *times_s.T.tolist(), rows[:, 2].tolist(), velocities.tolist()))
    beats_s = midi.get_beats()
    played = (beats_s > rows[:, 0].min() - 0.1) & (beats_s <= rows[:, 0].max())
    return Annotated(notes, warp(beats_s[played]))
