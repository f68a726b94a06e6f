"""Labelled sound as the network sees it, stored in shards."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import HOP_S, centred_frames, hz_to_pitch
from ost_transcribe.formats.dictionary_file import SHIPPED_NAMES
from ost_transcribe.methods.dictionary import PITCHES, Dictionary
from ost_transcribe.methods.learned.bands import BandAnalyser, FrontEnd
from ost_transcribe.music.instruments import DRUM_KIT, DRUM_OF_KEY, DRUMS, PITCHED_INSTRUMENTS
from ost_transcribe.music.pitch import LOWEST_PITCH, STANDARD_A4_HZ
from training.scenes.take import Player, Take
from training.sound.sampler import velocity_db

STORED_SCALE = 256  # centres the magnitudes in float16's range
MOST_NOTES = 1200
ONSET, OFFSET, RELEASE, ROW, LOUDNESS, SOURCE, LEAD = range(7)
"""The columns of a clip's notes. Times are in frames, and a drum's row is its place in the kit."""
DRUM_SOURCE, UNNAMED_SOURCE, NO_NOTE = -1, -2, -3

_PARTIAL_FRAMES = 15
_PARTIAL_SMOOTHING_SEMITONES = 3
_MOST_MEASURED_NOTES = 40


class Clip(NamedTuple):
    """With one more axis in front, the same fields hold a shard, or a pool of tensors."""

    bands: Floats
    """(frames, windows, bands), divided by the level and multiplied by STORED_SCALE."""
    level_db: Floats
    notes: Floats
    """(MOST_NOTES, 7)"""
    pedal: Floats
    """1 in the frames where it is down, and NaN throughout where it is not known."""
    speech: Floats
    dictionary: Floats
    """Its place in SHIPPED_NAMES."""
    partial_weights: Floats
    """What calibrating on this instrument would roughly give."""


def analyse(
    take: Take, dictionary: Dictionary, *, grid_semitones: float, earlier_peak_db: float = -100.0
) -> Clip:
    """Return the clip, on a grid of pitches that lies `grid_semitones` above the standard one."""
    front_end, a4_hz = FrontEnd(), STANDARD_A4_HZ * 2 ** (grid_semitones / 12)
    centres_hz = front_end.band_centres_hz(a4_hz, dictionary.tuning_cents)
    bands = BandAnalyser(front_end, centres_hz)(centred_frames(take.sound))
    peaks_db = front_end.peaks_db(bands)
    peaks_db[0] = max(peaks_db[0], peaks_db.max() + earlier_peak_db)
    level_db = LevelFollower().follow(peaks_db)
    bands *= STORED_SCALE * 10 ** (-level_db / 20)[:, None, None]
    rows = [row for player in take.players for row in _rows(player, grid_semitones)]
    notes = np.full((MOST_NOTES, 7), NO_NOTE, np.float32)
    notes[: len(rows)] = np.reshape(sorted(rows)[:MOST_NOTES], (-1, 7))
    pitched = notes[(notes[:, SOURCE] >= 0) | (notes[:, SOURCE] == UNNAMED_SOURCE)]
    return Clip(
        bands=np.minimum(bands, 6e4).astype(np.float16),
        level_db=level_db,
        notes=notes,
        pedal=_pedal_frames(take.players, len(bands)),
        speech=np.array(any(player.speaks for player in take.players), np.float32),
        dictionary=np.array(SHIPPED_NAMES.index(dictionary.name), np.float32),
        partial_weights=_measure_partials(bands[:, 0], pitched, dictionary, front_end),
    )


def stack(clips: list[Clip]) -> Clip:
    return Clip(*map(np.stack, zip(*clips, strict=True)))


def save_shard(clips: list[Clip], path: Path) -> None:
    """A shard exists only once it is whole."""
    with path.with_suffix(".part").open("wb") as file:
        np.savez(file, **stack(clips)._asdict())
    path.with_suffix(".part").replace(path)


def load_shard(path: Path) -> Clip:
    with np.load(path) as shard:
        return Clip(**shard)


def _rows(player: Player, grid_semitones: float) -> list[tuple[float, ...]]:
    source = DRUM_SOURCE if player.instrument is DRUMS else UNNAMED_SOURCE
    if player.instrument in PITCHED_INSTRUMENTS:
        source = PITCHED_INSTRUMENTS.index(player.instrument)
    rows: list[tuple[float, ...]] = []
    for note in player.notes:
        row = min(max(note.pitch - grid_semitones - LOWEST_PITCH, 0), len(PITCHES) - 1)
        if source == DRUM_SOURCE:
            row = DRUM_KIT.index(DRUM_OF_KEY[round(note.pitch)])
        times_s = note.onset_s, note.offset_s, min(note.release_s or np.inf, note.offset_s)
        loudness_db = velocity_db(note.velocity) + player.gain_db
        rows.append(
            (*(time_s / HOP_S for time_s in times_s), row, loudness_db, source, player.lead)
        )
    return rows


def _pedal_frames(players: list[Player], frames: int) -> Floats:
    pedals = [player.pedal for player in players if player.pedal is not None]
    if len(pedals) != 1:
        return np.full(frames, np.nan, np.float32)
    downs, ups = np.reshape(pedals[0], (-1, 2)).T[..., None] / HOP_S
    inside = np.minimum(np.arange(frames) - downs, ups - np.arange(frames)) + 0.5
    return inside.clip(0, 1).max(axis=0, initial=0).astype(np.float32)


def _measure_partials(
    bands: Floats, notes: Floats, dictionary: Dictionary, front_end: FrontEnd
) -> Floats:
    if not len(notes):
        return dictionary.partial_weights.astype(np.float32)
    notes = notes[:: len(notes) // _MOST_MEASURED_NOTES + 1]
    partial_pitches, band_pitches = hz_to_pitch(dictionary.partials_hz()), front_end.band_pitches
    logs = []
    for onset, offset, row in notes[:, [ONSET, OFFSET, ROW]]:
        start = int(np.clip(onset + 1, 0, len(bands) - 1))
        spectrum = bands[start : max(min(start + _PARTIAL_FRAMES, int(offset)), start + 1)].mean(0)
        weights = np.interp(partial_pitches[round(row)], band_pitches, spectrum, right=0)
        logs.append(np.log(weights / (weights.max() + 1e-9) + 0.01))
    distance = np.abs(np.arange(len(PITCHES))[:, None] - notes[:, ROW])
    nearness = np.exp(-distance / _PARTIAL_SMOOTHING_SEMITONES)
    smoothed = np.exp(nearness @ np.array(logs) / nearness.sum(axis=1, keepdims=True))
    return (smoothed / smoothed.max(axis=1, keepdims=True)).astype(np.float32)
