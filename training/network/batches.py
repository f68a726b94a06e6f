"""A pool of clips on the training device, and random crops of them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ost_transcribe.formats.dictionary_file import SHIPPED_NAMES, load_dictionary
from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS, FrontEnd, partial_nearness
from training.network.clips import NO_NOTE, RELEASE, SOURCE, STORED_SCALE, Clip

_OWN_PARTIALS_SHARE = 0.25
_DENOISED_SHARE = 0.08


class Batch(NamedTuple):
    bands: Tensor
    level_db: Tensor
    kernel: Tensor
    notes: Tensor
    """As a clip's, with times from the start of the crop."""
    pedal: Tensor
    speech: Tensor


class Pool:
    """Once it holds `capacity` clips, new ones replace the oldest.

    Clips with more instruments are drawn more often: the network has most to learn from them.
    """

    def __init__(self, capacity: int, device: torch.device) -> None:
        self.added, self._capacity, self._device = 0, capacity, device
        self._fields: dict[str, Tensor] = {}
        self._shares = torch.zeros(capacity, device=device)
        dictionaries = [load_dictionary(name) for name in SHIPPED_NAMES]
        self._nearness = self._tensor([partial_nearness(FrontEnd(), d) for d in dictionaries])
        self._partial_weights = self._tensor([d.partial_weights for d in dictionaries])
        self._groups = self._tensor(PARTIAL_GROUPS)

    def add(self, shard: Clip) -> None:
        places = (self.added + torch.arange(len(shard.bands), device=self._device)) % self._capacity
        for name, array in shard._asdict().items():
            values = torch.from_numpy(array).to(self._device)
            if name not in self._fields:
                self._fields[name] = values.new_empty(self._capacity, *values.shape[1:])
            self._fields[name][places] = values
        instruments = [len({*np.unique(notes[:, SOURCE])} - {NO_NOTE}) for notes in shard.notes]
        self._shares[places] = self._tensor(instruments).clamp(min=1).sqrt()
        self.added += len(places)

    def draw(self, crops: int, frames: int) -> Batch:
        fields, device = self._fields, self._device
        clips = torch.multinomial(self._shares, crops, replacement=True)
        # Crops that would overhang are moved in, so that the first frames are seen often enough.
        last = fields["level_db"].shape[1] - frames
        starts = torch.randint(-frames // 4, last + 1, (crops, 1), device=device).clamp(min=0)
        crop = clips[:, None], starts + torch.arange(frames, device=device)
        level_db = fields["level_db"][crop]
        bands = _degraded(fields["bands"][crop].float() / STORED_SCALE)
        notes = fields["notes"][clips]
        notes[..., : RELEASE + 1] -= starts[..., None]

        dictionaries = fields["dictionary"][clips].long()
        own = torch.rand(crops, 1, 1, device=device) < _OWN_PARTIALS_SHARE
        weights = fields["partial_weights"][clips].where(own, self._partial_weights[dictionaries])
        kernel = (self._groups * weights[:, :, None]) @ self._nearness[dictionaries]
        return Batch(
            bands=bands * 10 ** (level_db / 20)[..., None, None],
            level_db=level_db,
            kernel=kernel.transpose(1, 2).contiguous(),
            notes=notes,
            pedal=fields["pedal"][crop],
            speech=fields["speech"][clips],
        )

    def _tensor(self, values: object) -> Tensor:
        return torch.tensor(np.array(values), dtype=torch.float32, device=self._device)


def _degraded(bands: Tensor) -> Tensor:
    """Return the bands through a random equaliser, and some through a phone's noise reduction."""
    crops, device = len(bands), bands.device

    def curve_db(knots: int) -> Tensor:
        points = torch.randn(crops, 1, knots, device=device)
        return functional.interpolate(points, bands.shape[3], mode="linear")[:, None]

    roughness, chance, depth = torch.rand(3, crops, 1, 1, 1, device=device)
    bands = bands * 10 ** ((2.5 * curve_db(10) + 1.8 * roughness * curve_db(60)) / 20)
    floor = (chance < _DENOISED_SHARE) * 10 ** (-2 - 1.2 * depth)
    return bands * bands / (bands + floor + 1e-12)
