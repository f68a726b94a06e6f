"""The note network's building blocks.

A full map has the shape (clips, channels, pitches, time). A row is one pitch through one stretch of
time, and chosen rows have the shape (clips * rows, channels, 1, time).
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS
from ost_transcribe.music.pitch import PITCH_COUNT

# The semitones of a pitch's partials and of the pitches that it could be a partial of, as
# (first, spacing, count): evenly spaced ones are a dilated convolution, which copies nothing.
_PARTIAL_COMBS = ((-24, 12, 6), (19, 12, 2), (28, 6, 3), (-19, 57, 2))
_STEM_WIDTH = 16
_WIDEST_FOLDED = 64  # wider layers have small weights, which 8 bits would lose beside a 1
_MAGNITUDE_FLOOR = 3e-4


def compress(magnitude: Tensor) -> Tensor:
    return (torch.log(magnitude + _MAGNITUDE_FLOOR) + 5) / 2


def head(inputs: int, outputs: int, *, logits: int) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, 1)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    nn.init.constant_(layer.bias[:logits], -3.0)  # notes are rare
    return layer


def convolution(
    inputs: int, outputs: int, size: tuple[int, int] = (1, 1), stride: int = 1
) -> nn.Sequential:
    """Return a normalised, rectified convolution that keeps every frame."""
    padding = (size[0] // 2 if stride > 1 else 0, size[1] // 2)
    layer = nn.Conv2d(inputs, outputs, size, (stride, 1), padding, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU())


class Mixer(nn.Sequential):
    """A normalised, rectified linear map of the channels of several inputs."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(*convolution(inputs, outputs))

    def forward(self, parts: list[Tensor]) -> Tensor:
        return super().forward(torch.cat([part.to(parts[0].dtype) for part in parts], 1))


class TimeBlocks(nn.Module):
    """Residual convolutions along time. Causal ones add no look-ahead."""

    def __init__(self, width: int, *dilations: int, causal: bool = False) -> None:
        super().__init__()
        self._present_tap, self._folded = 2 if causal else 1, False
        self.blocks = nn.ModuleList()
        for dilation in dilations:
            padding = (0, 0 if causal else dilation)
            norm = nn.BatchNorm2d(width)
            nn.init.constant_(norm.weight, 0.5)
            layers = [nn.Conv2d(width, width, (1, 3), 1, padding, (1, dilation), bias=False), norm]
            past = [nn.ZeroPad2d((2 * dilation, 0, 0, 0))] if causal else []
            self.blocks.append(nn.Sequential(*past, *layers))

    def forward(self, features: Tensor) -> Tensor:
        for block in self.blocks:
            features = torch.relu(block(features) if self._folded else block(features) + features)
        return features

    @torch.no_grad()
    def fold(self) -> None:
        """Move each norm into its convolution, and the residual too: the same, in one pass."""
        for block in self.blocks:
            fused = nn.utils.fuse_conv_bn_eval(block[-2], block.pop(-1))
            self._folded = fused.in_channels <= _WIDEST_FOLDED
            if self._folded:
                fused.weight[:, :, 0, self._present_tap] += torch.eye(fused.in_channels)
            block[-1] = fused


class Harmonics(nn.Module):
    """Describes each pitch by what lies at its partials."""

    def __init__(self, channels: int, semitones: int, width: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(channels, _STEM_WIDTH, 3, padding=1, bias=False)
        self.stem_norm = nn.BatchNorm2d(_STEM_WIDTH)
        self.semitones = semitones
        self.combs = nn.ModuleList(
            nn.Conv2d(_STEM_WIDTH, width, (count, 1), dilation=(spacing, 1), bias=False)
            for _, spacing, count in _PARTIAL_COMBS
        )
        self.norm = nn.BatchNorm2d(width)
        self._joined: nn.Conv2d | None = None

    def forward(self, spectrum: Tensor) -> Tensor:
        # A low sine's pitch lies in differences between bands that bfloat16 would round away.
        with torch.autocast(spectrum.device.type, enabled=False):
            stem = torch.relu(self.stem_norm(self.stem(spectrum)))
        if self._joined:
            return torch.relu(self._joined(self._at_partials(stem)))
        total = None
        for comb, (first, spacing, count) in zip(self.combs, _PARTIAL_COMBS, strict=True):
            above = first + spacing * (count - 1) + PITCH_COUNT - self.semitones
            reached = stem[:, :, first:] if first > 0 else stem
            heard = comb(functional.pad(reached, (0, 0, max(-first, 0), above)))
            total = heard if total is None else total + heard
        return torch.relu(self.norm(total))

    @torch.no_grad()
    def fold(self) -> None:
        """Make one convolution of the combs and the norm: in 8 bits, each sum would add noise."""
        weight = torch.cat([comb.weight for comb in self.combs], 2)
        teeth = weight.shape[2]
        joined = nn.Conv2d(_STEM_WIDTH, len(weight), (teeth, 1), (teeth, 1), bias=False)
        joined.weight.copy_(weight)
        self._joined = nn.utils.fuse_conv_bn_eval(joined.eval(), self.norm)

    def _at_partials(self, stem: Tensor) -> Tensor:
        """Return the semitones under the teeth of all the combs, for one pitch after another."""
        teeth = [first + step * n for first, step, count in _PARTIAL_COMBS for n in range(count)]
        reached = (torch.arange(PITCH_COUNT)[:, None] + torch.tensor(teeth)).flatten()
        reached = reached.where((reached >= 0) & (reached < self.semitones), self.semitones)
        # Convolutions of bytes run with the channels last, and it is quicker to turn them first.
        padded = functional.pad(stem, (0, 0, 0, 1)).permute(0, 2, 3, 1)
        return padded.index_select(1, reached).permute(0, 3, 1, 2)


class Gather(nn.Module):
    """Gives each chosen row the channels of the rows some semitones away from it."""

    def __init__(self, *semitones: int) -> None:
        super().__init__()
        self.count, self._below, self._above = len(semitones), -min(semitones), max(semitones)
        self.register_buffer("shifts", torch.tensor(semitones) + self._below, persistent=False)

    def forward(self, by_pitch: Tensor, rows: Tensor) -> Tensor:
        """Shapes: by_pitch (clips, pitches, channels, time) and rows (clips, rows)."""
        if self._below or self._above:
            by_pitch = functional.pad(by_pitch, (0, 0, 0, 0, self._below, self._above))
        # Plain integers become constants in the exported graph, and sizes become dozens of nodes.
        clips, pitches, channels = map(int, by_pitch.shape[:3])
        firsts = pitches * torch.arange(clips, device=rows.device)[:, None, None]
        index = rows[..., None] + (firsts + self.shifts)
        flat = by_pitch.reshape(clips * pitches, channels, -1)
        taken = flat.index_select(0, index.reshape(-1))
        return taken.reshape(-1, self.count * channels, 1, by_pitch.shape[3])


def spread(features: Tensor, rows: Tensor) -> Tensor:
    """Return the chosen rows as (clips, pitches, channels, time), with zeros between them."""
    taken = rows.new_zeros(rows.shape[0], PITCH_COUNT).scatter(1, rows, 1).flatten()
    padded = functional.pad(features.flatten(2), (0, 0, 0, 0, 1, 0))
    every = padded.index_select(0, taken.cumsum(0) * taken)
    return every.reshape(rows.shape[0], PITCH_COUNT, features.shape[1], -1)


def add_to_rows(features: Tensor, stream: Tensor) -> Tensor:
    """Add each clip's (clips, channels, 1, time) stream to all of its rows."""
    if stream.shape[0] == 1:
        return features + stream
    return (features.unflatten(0, (len(stream), -1)) + stream[:, None]).flatten(0, 1)


class Transport(nn.Module):
    """One `ost-eg` step whose prices the network sets.

    A band's mass is shared among the pitches in proportion to kernel * weight, where a pitch's
    weight is exp(-price). A learned constant is the noise column.
    """

    def __init__(self) -> None:
        super().__init__()
        self.log_noise = nn.Parameter(torch.tensor(-4.0))
        self.own_row = Gather(0)

    def forward(self, mass: Tensor, kernel: Tensor, weights: Tensor, rows: Tensor) -> Tensor:
        """Return each chosen row's mass on offer to a weight of 1, with a channel for each group.

        Shapes: mass (clips, bands, time), kernel (clips, groups, pitches, bands), and weights
        (clips, pitches, time) or, with one for each group, (clips, groups * pitches, time).
        """
        claiming = kernel.sum(1) if weights.shape[1] == PITCH_COUNT else kernel.flatten(1, 2)
        claims = claiming.transpose(1, 2) @ weights + self.log_noise.exp()
        clips, bands = map(int, mass.shape[:2])
        chosen = self.own_row(kernel.transpose(1, 2), rows).reshape(clips, -1, bands)
        return (chosen @ (mass / claims)).reshape(-1, len(PARTIAL_GROUPS), 1, mass.shape[2])


class InstrumentTransport(nn.Module):
    """A transport step to pairs of pitch and instrument. Each instrument learns its own kernel."""

    def __init__(self, instruments: int, width: int) -> None:
        super().__init__()
        self.transport = Transport()
        self.log_gains = nn.Parameter(0.5 * torch.randn(instruments, len(PARTIAL_GROUPS)))
        self.to_rows = nn.Conv2d(instruments, width, 1)

    def forward(self, mass: Tensor, kernel: Tensor, chances: Tensor, rows: Tensor) -> Tensor:
        gains = self.log_gains.exp()
        weights = torch.einsum("cpit,ig->cgpt", spread(chances, rows), gains).flatten(1, 2)
        offered = self.transport(mass, kernel, weights, rows)
        return self.to_rows(compress(chances * torch.einsum("rgot,ig->riot", offered, gains)))
