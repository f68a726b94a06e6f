"""A song's notes and beats as a transcriber might get them, from perfectly to very badly."""

from collections import defaultdict

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.instruments import BASS, OTHER, UNNAMED, VOICE, Instrument
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece
from training.chance import Chance
from training.music.arranger import Song
from training.music.notes import PlayedNote

# Partials and subharmonics that are taken for notes, and neighbours, in semitones.
_GHOSTS = {12: 5, 19: 2.5, 24: 1, 28: 0.5, -12: 2, 7: 0.7, -5: 0.4, -7: 0.3, 1: 0.4, -1: 0.4}


def as_transcribed(song: Song, difficulty: float, chance: Chance) -> Piece:
    """At a difficulty of 0 every note is right, and at 1 most of the accompaniment is lost."""
    one_track = chance.happens(0.25)
    heard: dict[Instrument, list[Note]] = defaultdict(list)
    for role, played in song.parts:
        instrument = {"tune": VOICE, "bass": BASS}.get(role, OTHER)
        if role in ("tune", "lead", "bass") and chance.happens(0.12):
            instrument = OTHER if instrument is not OTHER else VOICE
        confused = chance.one_of((0, 0.05, 0.3)) * difficulty
        for note in _heard(role, played, difficulty, chance):
            mistaken = BASS if note.pitch < 48 else OTHER
            named = mistaken if chance.happens(confused) else instrument
            heard[UNNAMED if one_track else named].append(note)
    end_s = float(song.beats_s[-1])
    heard[UNNAMED if one_track else OTHER] += _stray_notes(end_s, difficulty, chance)
    parts = [Part(instrument, sorted(notes)) for instrument, notes in heard.items()]
    return Piece(parts=parts, duration_s=end_s, grid=_found_grid(song, chance))


def _heard(role: str, played: list[PlayedNote], difficulty: float, chance: Chance) -> list[Note]:
    if not played:
        return []
    notes = np.array([(note.onset_s, note.duration_s, note.pitch) for note in played])
    onsets_s, lengths_s, pitches = notes.T
    count, stands_out = len(notes), role in ("tune", "bass")
    # What is masked stays masked for a while, and some pitches more than others.
    masking = chance.wander(int(4 * onsets_s.max()) + 1, chance.between(3, 30))
    audibility = (
        (3.2 if stands_out else 2.8) - difficulty * chance.uniform(2, 4 if stands_out else 6)
        + difficulty * masking[(4 * onsets_s).astype(int)]
        + difficulty * chance.normal(0, 1.2, 128)[pitches.astype(int)]
    )  # fmt: skip
    found = (chance.logistic(size=count) < audibility) | (not difficulty)
    lengths_s *= np.exp(difficulty * chance.normal(chance.uniform(-0.9, 0.2), 0.5, count))
    onsets_s += difficulty * chance.normal(0, 0.015, count)
    if role == "tune":
        off_key = chance.random(count) < chance.uniform(0, 0.35) * difficulty
        pitches += off_key * chance.choice((-1, -1, 1), count)
    ghosts = notes[chance.random(count) < chance.uniform(0, 0.25) * difficulty]
    shares = np.array(list(_GHOSTS.values()))
    ghosts[:, 2] += chance.choice(list(_GHOSTS), len(ghosts), p=shares / shares.sum())
    ghosts[:, 1] *= chance.uniform(0.2, 1, len(ghosts))
    return _notes(np.concatenate([notes[found], ghosts]))


def _stray_notes(end_s: float, difficulty: float, chance: Chance) -> list[Note]:
    """Return what drums and noise leave behind."""
    count = chance.poisson(end_s * difficulty * chance.between(0.02, 0.8))
    columns = chance.uniform((0, 0.05, 28), (end_s, 0.3, 80), (count, 3))
    return _notes(columns)


def _notes(rows: Floats) -> list[Note]:
    return [
        Note(max(onset_s, 0), max(onset_s, 0) + max(length_s, 0.05), round(pitch))
        for onset_s, length_s, pitch in rows.tolist()
    ]


def _found_grid(song: Song, chance: Chance) -> Grid | None:
    """Return the true beats, or none, or ones at the wrong level or in the wrong place."""
    if chance.happens(0.15):
        return None
    bpm, count = song.feel.bpm, len(song.beats_s)
    stride = chance.weighted({1: 10, 2: 2 * (bpm > 100), 0.5: 2 * (bpm < 110), 1.5: 0.3, 0.75: 0.3})
    phase = chance.weighted({0: 12, 0.5: 1, chance.random(): 0.5})
    beats_s = np.interp(np.arange(phase, count - 1, stride), np.arange(count), song.beats_s)
    beats_s += chance.normal(0, 0.008, len(beats_s))
    per_bar = song.feel.metre.beats if chance.happens(0.9) else chance.whole(2, 4)
    first = 0 if chance.happens(0.75) else chance.whole(0, per_bar - 1)
    downbeats = tuple(range(first, len(beats_s), per_bar))
    return Grid(tuple(beats_s.tolist()), downbeats, song.feel.metre, bpm / stride)
