"""The learned-transport network. Its weights are shared by all 88 pitches.

A cheap dense stage proposes which pitches may be sounding. Its proposals set the prices of one
`ost-eg` step. A wider stage then reads the result, but only along the rows (one pitch through
one stretch of time) where something was proposed: most rows of a piano roll are empty.

Feature maps have the shape (rows, time, channels). In a full map, row `pitch * batch + clip`
belongs to that pitch of that clip, so that a shift in pitch is a contiguous slice.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ost_transcribe.methods.activations import FRAME, LOUDNESS, OFFSET
from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS, FrontEnd
from ost_transcribe.music.pitch import PITCH_COUNT

LOUDNESS_UNIT_DB = 10.0
LEVEL_LEAD_FRAMES = 2  # loudness is relative to the level just after the attack

# The semitones of a pitch's partials and of the pitches that it could be a partial of, as
# (first, spacing, count): evenly spaced ones are a dilated convolution, which copies nothing.
_PARTIAL_COMBS = ((-24, 12, 6), (19, 12, 2), (28, 6, 3), (-19, 57, 2))
_RELATED_SEMITONES = (1, -1, 2, -2, -5, 7, -7, 12, -12, 19, -19, -24)
_RIVAL_SEMITONES = (1, -1, 2, -2, 12, -12, -19)
_STEM_WIDTH, _DENSE_WIDTH, _ROW_WIDTH = 16, 32, 48
_MAGNITUDE_FLOOR = 3e-4


class Proposal(NamedTuple):
    features: Tensor
    logits: Tensor
    """Onset and frame."""
    messages: Tensor
    weights: Tensor
    offered: Tensor
    """(rows, groups, time): times a row's weight, the mass that transport gave it."""


def _compress(magnitude: Tensor) -> Tensor:
    return (torch.log(magnitude + _MAGNITUDE_FLOOR) + 5) / 2


def _as_image(features: Tensor) -> Tensor:
    """Return a view in the order that convolutions want: (1, channels, rows, time)."""
    return features[None].permute(0, 3, 1, 2)


def _from_image(image: Tensor, frames: int, channels: int) -> Tensor:
    return image.permute(0, 2, 3, 1).reshape(-1, frames, channels)


def _head(inputs: int, outputs: int) -> nn.Linear:
    head = nn.Linear(inputs, outputs)
    nn.init.constant_(head.bias[:LOUDNESS], -3.0)  # notes are rare
    return head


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
        image = _as_image(features)
        for block in self.blocks:
            image = (block(image) if self._folded else block(image).add_(image)).relu_()
        return _from_image(image, features.shape[1], features.shape[2])

    @torch.no_grad()
    def fold(self) -> None:
        """Move each norm and residual into its convolution: the same result, in one pass."""
        for block in self.blocks:
            convolution = nn.utils.fuse_conv_bn_eval(block[-2], block.pop(-1))
            convolution.weight[:, :, 0, self._present_tap] += torch.eye(convolution.in_channels)
            block[-1] = convolution
        self._folded = True


class Harmonics(nn.Module):
    """Describes each pitch by what lies at its partials."""

    def __init__(self, channels: int, semitones: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(channels, _STEM_WIDTH, 3, padding=1, bias=False)
        self.stem_norm = nn.BatchNorm2d(_STEM_WIDTH)
        self.semitones = semitones
        self.combs = nn.ModuleList(
            nn.Conv2d(_STEM_WIDTH, _DENSE_WIDTH, (count, 1), dilation=(spacing, 1), bias=False)
            for _, spacing, count in _PARTIAL_COMBS
        )
        self.norm = nn.BatchNorm2d(_DENSE_WIDTH)

    def forward(self, folded: Tensor) -> Tensor:
        """Shapes: (channels, semitones, batch, time) in, and a full map out."""
        # Clips lie end to end here. The frame that leaks across does no harm.
        stem = self.stem_norm(self.stem(folded.flatten(2)[None])).relu_()
        total = None
        for comb, (first, spacing, count) in zip(self.combs, _PARTIAL_COMBS, strict=True):
            # onnxruntime moves a padding with a stated value into the comb, which skips the zeros.
            above = first + spacing * (count - 1) + PITCH_COUNT - self.semitones
            reached = stem[:, :, first:] if first > 0 else stem
            heard = comb(functional.pad(reached, (0, 0, max(-first, 0), above), value=0.0))
            total = heard if total is None else total.add_(heard)
        return _from_image(self.norm(total).relu_(), folded.shape[3], _DENSE_WIDTH)


class Context(nn.Module):
    """Tells each chosen row what related pitches, and all pitches together, are doing."""

    def __init__(self, semitones: tuple[int, ...], channels: int) -> None:
        super().__init__()
        self.semitones = semitones
        self.reach = max(map(abs, semitones))
        self.outputs = (len(semitones) + 2) * channels

    def forward(self, messages: Tensor, rows: Tensor, batch: int) -> list[Tensor]:
        padded = functional.pad(messages, (0, 0, 0, 0, self.reach * batch, self.reach * batch))
        related = [padded.index_select(0, rows + (self.reach + s) * batch) for s in self.semitones]
        by_pitch = messages.reshape(PITCH_COUNT, batch, -1, messages.shape[2])
        overall = torch.cat([by_pitch.amax(0), 8 * by_pitch.mean(0)], -1)
        return [*related, overall.index_select(0, rows % batch)]


class Transport(nn.Module):
    """One `ost-eg` step whose prices the network sets.

    A band's mass is shared among the pitches in proportion to kernel * weight, where a pitch's
    weight is exp(-price). A learned constant is the noise column.
    """

    outputs = 2 * len(PARTIAL_GROUPS)

    def __init__(self) -> None:
        super().__init__()
        self.log_noise = nn.Parameter(torch.tensor(-4.0))

    def forward(self, mass: Tensor, kernel: Tensor, weights: Tensor) -> Tensor:
        """Shapes: mass (batch, bands, time) and weights (batch, pitches, time)."""
        claims = kernel.sum(1).transpose(1, 2) @ weights + self.log_noise.exp()
        offered = kernel.flatten(1, 2) @ (mass / claims)
        return offered.reshape(mass.shape[0], len(PARTIAL_GROUPS), PITCH_COUNT, -1)


class Network(nn.Module):
    """Band magnitudes in; onset, frame and offset logits and loudness out."""

    def __init__(self, front_end: FrontEnd, *, transport: bool = True) -> None:
        super().__init__()
        self.front_end = front_end
        self.uses_transport = transport
        channels = len(front_end.window_samples) * front_end.bands_per_semitone + 2
        self.harmonics = Harmonics(channels, front_end.semitones)
        self.dense_blocks = TimeBlocks(_DENSE_WIDTH, 1, 2)
        # Onset and frame logits, a log gain for the price, and four messages to other pitches.
        self.proposal_head = _head(_DENSE_WIDTH, 7)
        nn.init.zeros_(self.proposal_head.bias[OFFSET:])
        self.transport = Transport()

        self.context = Context(_RELATED_SEMITONES, 6)
        inputs = _DENSE_WIDTH + Transport.outputs + self.context.outputs
        self.to_rows = nn.Linear(inputs, _ROW_WIDTH, bias=False)
        self.rows_norm = nn.BatchNorm1d(_ROW_WIDTH)
        self.early_blocks = TimeBlocks(_ROW_WIDTH, 1, 4, causal=True)
        self.early_head = _head(_ROW_WIDTH, 4)

        self.late_blocks = TimeBlocks(_ROW_WIDTH, 4, 8)
        self.rival_message = nn.Linear(_ROW_WIDTH, 4)
        self.rivals = Context(_RIVAL_SEMITONES, 4)
        self.from_rivals = nn.Linear(self.rivals.outputs, _ROW_WIDTH)
        self.final_blocks = TimeBlocks(_ROW_WIDTH, 2, 1)
        self.final_head = _head(_ROW_WIDTH, 4)

    def propose(self, bands: Tensor, level_db: Tensor, kernel: Tensor) -> Proposal:
        """Run the dense stage.

        Shapes: bands (batch, time, windows, bands), level_db (batch, time) and kernel
        (batch, groups, pitches, bands).
        """
        relative = bands * torch.pow(10.0, -level_db / 20)[..., None, None]
        features = self.dense_blocks(self.harmonics(self._fold(_compress(relative), level_db)))
        outputs = self.proposal_head(features.flatten(0, 1)).reshape(features.shape[0], -1, 7)
        logits, log_gain, messages = outputs.split([2, 1, 4], -1)
        chances = torch.sigmoid(logits)
        # Flat, since onnxruntime is slow along a last axis of length 1.
        gain = torch.exp(3 * torch.tanh(log_gain.flatten(1) / 3))
        weights = chances[..., FRAME:].flatten(1) * gain
        by_clip = weights.reshape(PITCH_COUNT, bands.shape[0], -1).transpose(0, 1)
        offered = self.transport(relative[:, :, 0].transpose(1, 2), kernel, by_clip)
        return Proposal(
            features=features,
            logits=logits,
            messages=torch.cat([torch.relu(messages), 2 * chances], -1),
            weights=weights[..., None],
            offered=offered.permute(2, 0, 1, 3).flatten(0, 1),
        )

    def refine(self, proposal: Proposal, rows: Tensor, batch: int) -> tuple[Tensor, Tensor]:
        """Return the early and the final outputs of the chosen rows."""
        offered = proposal.offered.index_select(0, rows).transpose(1, 2)
        # What is on offer at a fixed price shows a note that the proposal doubted.
        received = torch.cat([offered * proposal.weights.index_select(0, rows), offered * 0.1], -1)
        inputs = [
            proposal.features.index_select(0, rows),
            _compress(received) if self.uses_transport else torch.zeros_like(received),
            *self.context(proposal.messages, rows, batch),
        ]
        mixed = self.rows_norm(self.to_rows(torch.cat(inputs, -1).flatten(0, 1))).relu_()
        early = self.early_blocks(mixed.reshape(rows.shape[0], -1, _ROW_WIDTH))
        early_outputs = self.early_head(early)
        late = self.late_blocks(early)

        # Rows count as much as they sound, so that it matters little which others were chosen.
        onset, frame = torch.sigmoid(early_outputs[..., :OFFSET]).detach().split(1, -1)
        claims = torch.maximum(onset, frame) * torch.relu(self.rival_message(late))
        rivals = self.rivals(spread_rows(claims, rows, batch), rows, batch)
        final = self.final_blocks(late + self.from_rivals(torch.cat(rivals, -1)))
        return early_outputs, self.final_head(final)

    def _fold(self, bands: Tensor, level_db: Tensor) -> Tensor:
        """Return each semitone's bands as channels, with its height and the level's last step."""
        semitones, windows = self.front_end.semitones, len(self.front_end.window_samples)
        # In two steps, each of which onnxruntime has a fast way to do.
        by_band = bands.flatten(2).flatten(0, 1).T
        by_semitone = by_band.reshape(windows, semitones, self.front_end.bands_per_semitone, -1)
        folded = by_semitone.transpose(1, 2).reshape(-1, semitones, *level_db.shape)
        step_db = level_db - torch.cat([level_db[:, :1], level_db[:, :-1]], 1)
        zeros = torch.zeros_like(folded[:1])
        rise = zeros + torch.tanh(step_db / 17)
        height = zeros + torch.linspace(-2, 2, semitones)[:, None, None]
        return torch.cat([folded, rise, height])


def spread_rows(features: Tensor, rows: Tensor, batch: int) -> Tensor:
    """Return a full map, with zeros in the rows that were not chosen."""
    taken = torch.zeros(PITCH_COUNT * batch, dtype=torch.long).scatter(
        0, rows, torch.ones_like(rows)
    )
    return functional.pad(features, (0, 0, 0, 0, 1, 0)).index_select(0, taken.cumsum(0) * taken)
