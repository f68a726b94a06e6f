"""Labelled sound as the network sees it, stored in shards that training maps into memory."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import HOP_S, centred_frames, hz_to_pitch
from ost_transcribe.formats.dictionary_file import SHIPPED_NAMES
from ost_transcribe.methods.dictionary import PITCHES, Dictionary
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd
from ost_transcribe.music.pitch import LOWEST_PITCH

STORED_SCALE = 256  # centres the magnitudes in float16's range
_PARTIAL_FRAMES = 15
_PARTIAL_SMOOTHING_SEMITONES = 3


@dataclass(frozen=True)
class Clip:
    bands: Floats
    """(frames, windows, bands), divided by the level and multiplied by STORED_SCALE."""
    level_db: Floats
    notes: Floats
    """Rows of onset in frames, offset in frames, pitch counted from A0, and loudness in dB."""
    dictionary: str
    partial_weights: Floats
    """What calibrating on this instrument would roughly give."""


def analyse(
    sound: Floats,
    notes: Floats,
    dictionary: Dictionary,
    front_end: FrontEnd,
    *,
    a4_hz: float,
    earlier_peak_db: float = -100.0,
) -> Clip:
    """Return the clip for sound and rows of onset, offset, MIDI pitch and loudness in dB."""
    centres_hz = front_end.band_centres_hz(a4_hz, dictionary.tuning_cents)
    bands = BandAnalyser(front_end, centres_hz)(centred_frames(sound))
    peaks_db = front_end.peaks_db(bands)
    peaks_db[0] = max(peaks_db[0], peaks_db.max() + earlier_peak_db)
    level_db = LevelFollower().follow(peaks_db)
    bands *= STORED_SCALE * 10 ** (-level_db / 20)[:, None, None]
    rows = notes / (HOP_S, HOP_S, 1, 1)
    rows[:, 2] = np.clip(np.round(rows[:, 2]) - LOWEST_PITCH, 0, len(PITCHES) - 1)
    weights = _measure_partials(bands[:, 0], rows, dictionary, front_end)
    return Clip(np.minimum(bands, 6e4).astype(np.float16), level_db, rows, dictionary.name, weights)


def save_shard(clips: list[Clip], path: Path) -> None:
    """Write `path`, an .npz, last: a shard exists only once it is whole."""
    np.save(path.with_suffix(".npy"), np.concatenate([clip.bands for clip in clips]))
    with path.with_suffix(".part").open("wb") as file:
        np.savez(
            file,
            level_db=np.concatenate([clip.level_db for clip in clips]),
            notes=np.concatenate([clip.notes for clip in clips]),
            ends=np.cumsum([(len(clip.bands), len(clip.notes)) for clip in clips], axis=0),
            dictionaries=[SHIPPED_NAMES.index(clip.dictionary) for clip in clips],
            partial_weights=np.array([clip.partial_weights for clip in clips], np.float32),
        )
    path.with_suffix(".part").replace(path)


def load_shard(path: Path) -> list[Clip]:
    bands = np.asarray(np.load(path.with_suffix(".npy"), mmap_mode="r"))
    with np.load(path) as shard:
        frame_ends, note_ends = shard["ends"][:-1].T
        columns = (
            np.split(bands, frame_ends),
            np.split(shard["level_db"], frame_ends),
            np.split(shard["notes"], note_ends),
            [SHIPPED_NAMES[index] for index in shard["dictionaries"]],
            shard["partial_weights"],
        )
    return [Clip(*fields) for fields in zip(*columns, strict=True)]


def _measure_partials(
    bands: Floats, notes: Floats, dictionary: Dictionary, front_end: FrontEnd
) -> Floats:
    if not len(notes):
        return dictionary.partial_weights
    partial_pitches = hz_to_pitch(dictionary.partials_hz())
    logs = []
    for onset, offset, row, _ in notes:
        start = int(np.clip(onset + 1, 0, len(bands) - 1))
        spectrum = bands[start : max(min(start + _PARTIAL_FRAMES, int(offset)), start + 1)].mean(0)
        weights = np.interp(partial_pitches[int(row)], front_end.band_pitches, spectrum, right=0)
        logs.append(np.log(weights / (weights.max() + 1e-9) + 0.01))
    distance = np.abs(np.arange(len(PITCHES))[:, None] - notes[:, 2])
    nearness = np.exp(-distance / _PARTIAL_SMOOTHING_SEMITONES)
    smoothed = np.exp(nearness @ np.array(logs) / nearness.sum(axis=1, keepdims=True))
    return smoothed / smoothed.max(axis=1, keepdims=True)
