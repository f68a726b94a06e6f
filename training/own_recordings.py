"""A user's labelled recordings as clips to fine-tune on."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, hz_to_pitch
from ost_transcribe.audio.tuning import estimate_a4_hz
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.annotation import read_agreed
from ost_transcribe.evaluation.pairing import pair_folders
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.music.instruments import DRUM_OF_KEY, VOICE
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import A4_PITCH
from training.music.notes import PlayedNote
from training.network.clips import Clip, analyse
from training.scenes.take import CLIP_S, CLIP_SAMPLES, Player, Take


def labelled_recordings(folder: Path) -> list[tuple[Path, Piece]]:
    pairs, unpaired = pair_folders(folder, None)
    for path in unpaired:
        print(f"no partner, not used: {path}")
    labelled = [
        (p.recording, read_agreed(p.references)) for p in pairs if p.recording and p.references
    ]
    if not labelled:
        raise InputError(f"{folder}: no recording has a reference beside it")
    return labelled


def labelled_clips(folder: Path) -> list[Clip]:
    return [clip for path, piece in labelled_recordings(folder) for clip in _cut(path, piece)]


def _cut(recording: Path, reference: Piece) -> Iterator[Clip]:
    sound = FileRecording(recording).samples()
    semitones = float(hz_to_pitch(estimate_a4_hz([sound]))) - A4_PITCH
    sound = np.pad(sound, (0, max(CLIP_SAMPLES - len(sound), 0)))
    last = len(sound) - CLIP_SAMPLES
    for first in sorted({*range(0, last, CLIP_SAMPLES), last}):
        players = [_player(part, first / SAMPLE_RATE_HZ, semitones) for part in reference.parts]
        take = Take(sound[first : first + CLIP_SAMPLES], players)
        yield analyse(take, load_dictionary("general"), grid_semitones=semitones)


def _player(part: Part, start_s: float, tuning_semitones: float) -> Player:
    # Whole pitches name notes in the recording's own tuning, and fractional ones are measured.
    named = part.instrument.pitched and all(note.pitch % 1 == 0 for note in part.notes)
    notes = [
        PlayedNote(
            note.onset_s - start_s,
            note.offset_s - start_s,
            note.pitch + named * tuning_semitones,
            release_s=note.key_up_s - start_s,
        )
        for note in part.notes
        if note.offset_s > start_s and note.onset_s < start_s + CLIP_S
        if part.instrument.pitched or note.pitch in DRUM_OF_KEY
    ]
    pedal = [(down_s - start_s, up_s - start_s) for down_s, up_s in part.pedal]
    # Velocities say nothing sure about level in an unknown recording, so loudness goes unlabelled.
    return Player(
        part.instrument, notes, math.nan, lead=part.instrument is VOICE, pedal=pedal or None
    )
