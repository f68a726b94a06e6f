"""Random crops of clips, with the targets of each head."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ost_transcribe.arrays import Floats
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.activations import FRAME, LOUDNESS, OFFSET, ONSET
from ost_transcribe.methods.learned.bands import FrontEnd, transport_kernel
from ost_transcribe.music.pitch import PITCH_COUNT
from training.chance import Chance
from training.clips import STORED_SCALE, Clip
from training.network import LEVEL_LEAD_FRAMES, LOUDNESS_UNIT_DB

CROPS_PER_BATCH = 6
CROP_FRAMES = 112
_PEAK_HALF_WIDTH_FRAMES = 2


class Batch(NamedTuple):
    bands: Tensor
    level_db: Tensor
    kernel: Tensor
    targets: Tensor
    """(batch, heads, pitches, time). Loudness is NaN where it is not known."""


def draw_batch(clips: list[Clip], front_end: FrontEnd, chance: Chance) -> Batch:
    crops = [_crop(chance.one_of(clips), front_end, chance) for _ in range(CROPS_PER_BATCH)]
    return Batch(*(torch.from_numpy(np.stack(field)) for field in zip(*crops, strict=True)))


def _crop(clip: Clip, front_end: FrontEnd, chance: Chance) -> tuple[Floats, ...]:
    start = chance.whole(0, len(clip.bands) - CROP_FRAMES)
    frames = slice(start, start + CROP_FRAMES)
    band_count = clip.bands.shape[-1]
    colour_db = 1.5 * chance.wander(band_count, 30) + chance.uniform(0, 1.5) * chance.wander(
        band_count, 5
    )
    level_db = clip.level_db[frames]
    bands = torch.tensor(clip.bands[frames]).float().numpy()
    bands *= (10 ** (colour_db / 20) / STORED_SCALE).astype(np.float32)
    bands *= 10 ** (level_db / 20)[:, None, None]

    dictionary = load_dictionary(clip.dictionary)
    if chance.happens(0.2 if clip.dictionary == "general" else 0.6):
        dictionary = replace(dictionary, partial_weights=clip.partial_weights)
    targets = _targets(clip.notes - (start, start, 0, 0))
    leading = np.minimum(np.arange(CROP_FRAMES) + LEVEL_LEAD_FRAMES, CROP_FRAMES - 1)
    targets[LOUDNESS] = (targets[LOUDNESS] - level_db[leading]) / LOUDNESS_UNIT_DB
    return bands, level_db, transport_kernel(front_end, dictionary), targets


def _targets(notes: Floats) -> Floats:
    """Return triangles at onsets and offsets, whose shape gives the time between frames."""
    targets = np.zeros((4, PITCH_COUNT, CROP_FRAMES), np.float32)
    targets[LOUDNESS] = np.nan
    frames = np.arange(CROP_FRAMES)
    reach = _PEAK_HALF_WIDTH_FRAMES
    for onset, offset, pitch, loudness_db in notes[
        (notes[:, 1] > -reach) & (notes[:, 0] < CROP_FRAMES + reach)
    ]:
        row = targets[:, int(pitch)]
        attack = 1 - np.abs(frames - onset) / reach
        row[ONSET] = np.maximum(row[ONSET], attack)
        row[OFFSET] = np.maximum(row[OFFSET], 1 - np.abs(frames - offset) / reach)
        row[FRAME] += np.clip(np.minimum(frames - onset, offset - frames) + 0.5, 0, 1)
        row[LOUDNESS, attack > 0] = loudness_db
    targets[FRAME] = np.minimum(targets[FRAME], 1)
    return targets
