"""The beat network: convolutions, banks of oscillators and LSTMs over groups of onsets."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ost_transcribe.analysis.beat_tracking.features import (
    GROUPS_PER_BLOCK,
    METRES,
    MOST_BEATS,
    PERIODS_S,
    PHASES,
    WINDOW_BEATS,
    OnsetGroups,
)

_WIDTH = 128
_OSCILLATORS_PER_OCTAVE = 16
_CYCLES_EITHER_WAY = 3.0  # for the slowest of each octave


class Logits(NamedTuple):
    beat: Tensor
    phase: Tensor
    count: Tensor
    """Which beat of its bar the group is in."""
    period: Tensor
    rubato: Tensor
    """The log of how much a beat's length differs from the last, as a share of it."""
    metre_and_period: Tensor
    """For each block of groups, with the period varying fastest."""


def example_inputs(groups: int) -> tuple[Tensor, ...]:
    notes = np.arange(groups)[:, None] * np.array([1, 1, 1, 0, 0, 0.0])
    inputs = OnsetGroups(notes).network_inputs(None, None)
    return tuple(torch.from_numpy(values)[None] for values in inputs.values())


class _Convolution(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(_WIDTH)
        self.mix = nn.Linear(3 * _WIDTH, _WIDTH)

    def forward(self, hidden: Tensor) -> Tensor:
        step, centre = self.dilation, self.norm(hidden)
        padded = functional.pad(centre, (0, 0, step, step))
        taps = torch.cat([padded[:, : -2 * step], centre, padded[:, 2 * step :]], -1)
        return hidden + self.mix(taps).relu()


class _Oscillators(nn.Module):
    """A tempogram of learned accents, with its phases taken from each group's own time.

    Steps are groups and not frames, so no other layer can tell that accents recur evenly.
    """

    def __init__(self) -> None:
        super().__init__()
        count = len(WINDOW_BEATS) * _OSCILLATORS_PER_OCTAVE
        self.norm = nn.LayerNorm(_WIDTH)
        self.accents = nn.Linear(_WIDTH, count)
        self.mix = nn.Linear(3 * count, _WIDTH)

    def forward(self, hidden: Tensor, cos: Tensor, sin: Tensor, windows: Tensor) -> Tensor:
        accents = self.accents(self.norm(hidden)).float().view_as(cos)
        totals = torch.cat([accents * cos, accents * sin], -1).cumsum(1)
        totals = functional.pad(totals, (0, 0, 0, 0, 1, 0))
        batch, steps, octaves, width = totals.shape
        rows = torch.arange(batch, device=cos.device)[:, None, None] * steps
        offsets = torch.arange(len(WINDOW_BEATS), device=cos.device)
        starts, ends = windows.chunk(2, -1)
        first, last = (
            functional.embedding((rows + edge) * octaves + offsets, totals.reshape(-1, width))
            for edge in (starts, ends)
        )
        sums = (last - first) * (ends - starts + 2.0).pow(-0.75)[..., None]
        real, imaginary = sums.chunk(2, -1)
        strength = (real * real + imaginary * imaginary + 1e-3).sqrt()
        turned = [real * cos + imaginary * sin, imaginary * cos - real * sin, strength]
        return hidden + self.mix(torch.cat(turned, -1).flatten(2))


class _Recurrence(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(_WIDTH)
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(_WIDTH, _WIDTH)
        for name, bias in self.lstm.named_parameters():
            if name.startswith("bias_hh"):  # start with memories both short and long
                bias.data[_WIDTH // 2 : _WIDTH] = torch.linspace(0, 3, _WIDTH // 2)

    def forward(self, hidden: Tensor) -> Tensor:
        return hidden + self.mix(self.lstm(self.norm(hidden))[0])


class BeatNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(example_inputs(2)[0].shape[-1], _WIDTH)
        self.local = nn.Sequential(_Convolution(1), _Convolution(2))
        self.oscillators = nn.ModuleList([_Oscillators(), _Oscillators()])
        self.stages = nn.ModuleList(
            nn.Sequential(_Convolution(dilation), _Recurrence()) for dilation in (4, 1)
        )
        self.norm = nn.LayerNorm(_WIDTH)
        self.sizes = [1, PHASES, MOST_BEATS, len(PERIODS_S), 1]
        self.of_group = nn.Linear(_WIDTH, sum(self.sizes))
        self.of_block = nn.Linear(_WIDTH, len(METRES) * len(PERIODS_S))
        steps = 2 ** (torch.arange(_OSCILLATORS_PER_OCTAVE) / _OSCILLATORS_PER_OCTAVE)
        slowest = _CYCLES_EITHER_WAY / torch.tensor(WINDOW_BEATS, dtype=torch.float32)
        self.register_buffer("radians_per_beat", 2 * math.pi * slowest[:, None] * steps, False)

    def forward(self, features: Tensor, clock: Tensor, windows: Tensor) -> Logits:
        """Shapes: (batch, groups, ...), with the groups in whole blocks."""
        angles = clock[..., None, None] * self.radians_per_beat
        cos, sin = angles.cos(), angles.sin()
        hidden = self.local(self.embed(features))
        for oscillators, stage in zip(self.oscillators, self.stages, strict=True):
            hidden = stage(oscillators(hidden, cos, sin, windows))
        hidden = self.norm(hidden)
        blocks = hidden.reshape(hidden.shape[0], -1, GROUPS_PER_BLOCK, _WIDTH).mean(2)
        beat, phase, count, period, rubato = self.of_group(hidden).float().split(self.sizes, -1)
        return Logits(
            beat[..., 0], phase, count, period, rubato[..., 0] - 3, self.of_block(blocks).float()
        )
