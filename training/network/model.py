"""The learned-transport network: band magnitudes in, and named activations out.

A cheap dense stage proposes which pitches may be sounding, and its proposals set the prices of one
`ost-eg` step. A wider stage reads the result, but only along the rows where something was
proposed: most rows of a piano roll are empty. Both share their weights among all 88 pitches.
Beside them runs a stream over the whole spectrum. It collects what each instrument's rows have
found, gives the drums, the pedal and the two lines, and tells the rows what surrounds them.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS, FrontEnd
from ost_transcribe.music.instruments import DRUM_KIT, PITCHED_INSTRUMENTS
from training.network.layers import (
    Gather,
    Harmonics,
    InstrumentTransport,
    Mixer,
    TimeBlocks,
    Transport,
    add_to_rows,
    compress,
    convolution,
    head,
    spread,
)

LOUDNESS_UNIT_DB = 10.0
LEVEL_LEAD_FRAMES = 2  # loudness is relative to the level just after the attack
TRANSPORTS = ("pitch", "instrument", "none")
SOURCES = len(PITCHED_INSTRUMENTS) + 1
"""The instruments, and last the singer of the tune."""

# Each head's outputs and their channels. Those that are not logits come last.
EARLY_OUTPUTS = {"onset": 1, "frame": 1, "offset": 1, "loudness": 1}
ROW_OUTPUTS = {"onset": 1, "frame": 1, "offset": 1, "key": 1, "source_onset": SOURCES}
ROW_OUTPUTS |= {"source_frame": SOURCES, "loudness": 1, "lead_deviation": 1}
STREAM_OUTPUTS = {"drum_onset": len(DRUM_KIT), "line_onset": 2, "line_frame": 2, "pedal": 1}
STREAM_OUTPUTS |= {"pedal_onset": 1, "speech": 1, "drum_loudness": len(DRUM_KIT)}

_DENSE_WIDTH, _ROW_WIDTH, _SPECTRUM_WIDTH, _STREAM_WIDTH = 32, 64, 128, 192
_MESSAGES, _POOLED = 4, 24


class Proposal(NamedTuple):
    spectrum: Tensor
    """(clips, channels, semitones, time)"""
    mass: Tensor
    kernel: Tensor
    features: Tensor
    logits: Tensor
    """(clips, 2, pitches, time): onset and frame."""
    messages: Tensor
    weights: Tensor


class Outputs(NamedTuple):
    early: dict[str, Tensor]
    rows: dict[str, Tensor]
    stream: dict[str, Tensor]
    first_source_frame: Tensor
    """The guess at who plays each row by which the stream pools them."""


def _named(outputs: Tensor, channels: dict[str, int]) -> dict[str, Tensor]:
    parts = outputs.float().flatten(2).split(list(channels.values()), 1)
    return dict(zip(channels, parts, strict=True))


def _head(inputs: int, channels: dict[str, int]) -> nn.Conv2d:
    measures = sum(n for name, n in channels.items() if name.endswith(("loudness", "deviation")))
    return head(inputs, sum(channels.values()), logits=sum(channels.values()) - measures)


class Network(nn.Module):
    def __init__(self, front_end: FrontEnd, *, transport: str = "pitch") -> None:
        super().__init__()
        self.front_end, self.uses_transport = front_end, transport != "none"
        self._band_channels = len(front_end.window_samples) * front_end.bands_per_semitone
        channels = self._band_channels + 2
        self.harmonics = Harmonics(channels, front_end.semitones, _DENSE_WIDTH)
        self.dense_blocks = TimeBlocks(_DENSE_WIDTH, 1, 2)
        # Onset and frame logits, a log gain for the price, and messages to other pitches.
        self.proposal_head = head(_DENSE_WIDTH, 3 + _MESSAGES, logits=2)
        self.transport = Transport()

        self.own_row = Gather(0)
        self.relatives = Gather(1, -1, 2, -2, -5, 7, -7, 12, -12, 19, -19, -24)
        self.partials = Gather(0, 1, -1, 2, -2, -12, 12, 19, 24, 28, 31, 34, 36, 38, 40, 43)
        inputs = _DENSE_WIDTH + 2 * len(PARTIAL_GROUPS) + self.relatives.count * (_MESSAGES + 2)
        self.to_rows = Mixer(inputs + self.partials.count * self._band_channels, _ROW_WIDTH)
        self.from_all_pitches = nn.Conv2d(2 * (_MESSAGES + 2), _ROW_WIDTH, 1)
        self.early_blocks = TimeBlocks(_ROW_WIDTH, 1, 4, causal=True)
        self.early_head = _head(_ROW_WIDTH, EARLY_OUTPUTS)

        self.to_spectrum = nn.Sequential(
            convolution(channels, 16, (5, 3), 3),
            convolution(16, 32, (3, 3), 2),
            convolution(32, 32, (3, 1), 2),
            convolution(32, _SPECTRUM_WIDTH, (-(-front_end.semitones // 12), 1)),
            TimeBlocks(_SPECTRUM_WIDTH, 1, 2, 4, 8),
        )
        self.from_spectrum = nn.Conv2d(_SPECTRUM_WIDTH, _ROW_WIDTH, 1)
        self.late_blocks = TimeBlocks(_ROW_WIDTH, 2, 8)
        self.rival_message = nn.Conv2d(_ROW_WIDTH, 8, 1)
        self.rivals = Gather(1, -1, 2, -2, 12, -12, -19, 7)
        self.from_rivals = nn.Conv2d(8 * self.rivals.count, _ROW_WIDTH, 1)
        self.rival_blocks = TimeBlocks(_ROW_WIDTH, 1, 4)

        self.pooling_head = head(_ROW_WIDTH, SOURCES + _POOLED, logits=SOURCES)
        self.to_stream = nn.Sequential(
            convolution(_SPECTRUM_WIDTH + SOURCES * _POOLED, _STREAM_WIDTH),
            TimeBlocks(_STREAM_WIDTH, 1, 2, 4, 8, 16, 1),
        )
        self.stream_head = _head(_STREAM_WIDTH, STREAM_OUTPUTS)
        self.from_stream = nn.Conv2d(_STREAM_WIDTH, _ROW_WIDTH, 1)
        self.instrument_transport = (
            InstrumentTransport(SOURCES, _ROW_WIDTH) if transport == "instrument" else None
        )
        self.final_blocks = TimeBlocks(_ROW_WIDTH, 2, 1)
        self.final_head = _head(_ROW_WIDTH, ROW_OUTPUTS)

    def propose(self, bands: Tensor, level_db: Tensor, kernel: Tensor) -> Proposal:
        """Run the dense stage.

        Shapes: bands (clips, time, windows, bands), level_db (clips, time) and kernel
        (clips, groups, pitches, bands).
        """
        by_band = bands.flatten(2).transpose(1, 2) * torch.pow(10.0, -level_db / 20)[:, None]
        spectrum = self._fold(compress(by_band), level_db)
        features = self.dense_blocks(self.harmonics(spectrum))
        logits, log_gain, messages = self.proposal_head(features).split([2, 1, _MESSAGES], 1)
        chances = torch.sigmoid(logits)
        return Proposal(
            spectrum=spectrum,
            mass=by_band[:, : kernel.shape[3]],
            kernel=kernel,
            features=features,
            logits=logits.float(),
            messages=torch.cat([torch.relu(messages), 2 * chances], 1),
            weights=(chances[:, 1:] * torch.exp(3 * torch.tanh(log_gain / 3))).flatten(1, 2),
        )

    def refine(self, proposal: Proposal, rows: Tensor) -> Outputs:
        """Run the other stages on each clip's chosen rows, which are in rising order."""
        early = self.early_blocks(self._describe(proposal, rows))
        early_outputs = self.early_head(early)
        spectrum = self.to_spectrum(proposal.spectrum)
        late = self.late_blocks(add_to_rows(early, self.from_spectrum(spectrum)))

        # Rows count as much as they sound, so that it matters little which others were chosen.
        onset, frame = torch.sigmoid(early_outputs[:, :2]).detach().split(1, 1)
        claims = torch.maximum(onset, frame) * torch.relu(self.rival_message(late))
        late = self.rival_blocks(late + self.from_rivals(self.rivals(spread(claims, rows), rows)))

        source_logits, messages = self.pooling_head(late).split([SOURCES, _POOLED], 1)
        chances = torch.sigmoid(source_logits)
        stream = self.to_stream(torch.cat([spectrum, _pool(chances, messages, rows)], 1))
        late = add_to_rows(late, self.from_stream(stream))
        if self.instrument_transport:
            late = late + self.instrument_transport(proposal.mass, proposal.kernel, chances, rows)
        return Outputs(
            early=_named(early_outputs, EARLY_OUTPUTS),
            rows=_named(self.final_head(self.final_blocks(late)), ROW_OUTPUTS),
            stream=_named(self.stream_head(stream), STREAM_OUTPUTS),
            first_source_frame=source_logits.float().flatten(2),
        )

    def _describe(self, proposal: Proposal, rows: Tensor) -> Tensor:
        """Return each row's own features, the mass that it got, its relatives and its timbre."""
        offered = self.transport(proposal.mass, proposal.kernel, proposal.weights, rows)
        # What is on offer at a fixed price shows a note that the proposal doubted.
        weights = self.own_row(proposal.weights[:, :, None], rows)
        received = compress(torch.cat([offered * weights, offered * 0.1], 1))
        inputs = [
            self.own_row(proposal.features.transpose(1, 2), rows),
            received if self.uses_transport else torch.zeros_like(received),
            self.relatives(proposal.messages.transpose(1, 2), rows),
            self.partials(proposal.spectrum[:, : self._band_channels].transpose(1, 2), rows),
        ]
        described = self.to_rows(inputs)
        overall = [proposal.messages.amax(2, True), 8 * proposal.messages.mean(2, True)]
        return add_to_rows(described, self.from_all_pitches(torch.cat(overall, 1)))

    def _fold(self, by_band: Tensor, level_db: Tensor) -> Tensor:
        """Return each semitone's bands as channels, with its height and the level's last step."""
        semitones, fine = self.front_end.semitones, self.front_end.bands_per_semitone
        clips, frames = level_db.shape
        by_semitone = by_band.reshape(-1, semitones, fine, frames)
        folded = by_semitone.transpose(1, 2).reshape(clips, self._band_channels, semitones, frames)
        step_db = level_db - torch.cat([level_db[:, :1], level_db[:, :-1]], 1)
        zeros = torch.zeros_like(folded[:, :1])
        rise = zeros + torch.tanh(step_db / 17)[:, None, None]
        height = zeros + torch.linspace(-2, 2, semitones, device=level_db.device)[:, None]
        return torch.cat([folded, rise, height], 1)


def _pool(chances: Tensor, messages: Tensor, rows: Tensor) -> Tensor:
    """Return, for each source, the mean message of the rows that it plays."""
    clips, frames = rows.shape[0], chances.shape[3]
    by_source = chances.reshape(clips, -1, SOURCES, frames)
    shares = (by_source / (by_source.sum(1, True) + 0.5)).permute(0, 3, 2, 1)
    pooled = shares @ messages.reshape(clips, -1, _POOLED, frames).permute(0, 3, 1, 2)
    return pooled.flatten(2).transpose(1, 2)[:, :, None]
