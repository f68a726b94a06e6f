"""From a batch's notes to what each output should be."""

import torch
from torch import Tensor
from torch.nn import functional

from ost_transcribe.music.instruments import BASS, DRUM_KIT, PITCHED_INSTRUMENTS
from ost_transcribe.music.pitch import PITCH_COUNT
from training.network import clips
from training.network.batches import Batch
from training.network.model import LEVEL_LEAD_FRAMES, LOUDNESS_UNIT_DB, SOURCES

_PEAK_HALF_WIDTH_FRAMES = 2
_PEDAL_HALF_WIDTH_FRAMES = 5


class _Rolls:
    """Draws notes into (clips, lanes, time) rolls. A note whose lane is negative is left out."""

    def __init__(self, notes: Tensor, frames: int) -> None:
        self._notes, self._frames = notes, frames

    def peaks(self, column: int, lanes: Tensor, count: int, values: Tensor | None = None) -> Tensor:
        """Return triangles, whose shape gives the time between frames, or sums of their values."""
        times, reach = self._notes[..., column, None], _PEAK_HALF_WIDTH_FRAMES
        frames = times.floor() + torch.arange(1 - reach, reach + 1, device=times.device)
        heights = (1 - (frames - times).abs() / reach) * (frames >= 0)
        if values is None:
            return self._scatter(frames, heights, lanes, count, "amax")
        return self._scatter(frames, heights * values[..., None], lanes, count, "sum")

    def spans(self, end: int, lanes: Tensor, count: int, values: Tensor | None = None) -> Tensor:
        """Return the share of each frame that is covered, or the sum of the values there."""
        edges = torch.stack([self._notes[..., at, None] for at in (clips.ONSET, end)], -2) + 0.5
        frames = edges.floor() + torch.arange(2, device=edges.device)
        shares = 1 - (frames - edges).abs()
        steps = torch.cat([shares[..., 0, :], -shares[..., 1, :]], -1)
        steps = steps if values is None else steps * values[..., None]
        sums = self._scatter(frames.flatten(2), steps, lanes, count, "sum").cumsum(2)
        return sums.clamp(0, 1) if values is None else sums

    def _scatter(
        self, frames: Tensor, values: Tensor, lanes: Tensor, count: int, how: str
    ) -> Tensor:
        places = (
            lanes.clamp(min=0)[..., None] * self._frames + frames.clamp(0, self._frames - 1).long()
        )
        values = values * ((lanes >= 0)[..., None] & (frames < self._frames))
        roll = values.new_zeros(len(values), count * self._frames)
        roll.scatter_reduce_(1, places.flatten(1), values.flatten(1), how)
        return roll.view(-1, count, self._frames)


def make_targets(batch: Batch) -> dict[str, Tensor]:
    """Return the targets by the outputs' names. NaN marks what is not known.

    The rows' have the shape (clips, pitches, channels, time), and the stream's lack the pitches.
    """
    notes, frames = batch.notes, batch.level_db.shape[1]
    rolls, source, lead = (
        _Rolls(notes, frames),
        notes[..., clips.SOURCE].long(),
        notes[..., clips.LEAD] > 0,
    )
    row = notes[..., clips.ROW].round().long()
    pitch = row.where((source >= 0) | (source == clips.UNNAMED_SOURCE), -1)
    drum = row.where(source == clips.DRUM_SOURCE, -1)
    named, sung = (
        (row * SOURCES + source).where(source >= 0, -1),
        (row * SOURCES + SOURCES - 1).where(lead, -1),
    )
    line = torch.where(lead, 0, torch.where(source == PITCHED_INSTRUMENTS.index(BASS), 1, -1))
    every = PITCH_COUNT * SOURCES
    unnamed = (source == clips.UNNAMED_SOURCE).any(1)[:, None, None]
    leading_db = functional.pad(
        batch.level_db[:, None, LEVEL_LEAD_FRAMES:], (0, LEVEL_LEAD_FRAMES), "replicate"
    )

    def loudness(lanes: Tensor, count: int) -> Tensor:
        measured_db = notes[..., clips.LOUDNESS]
        lanes = lanes.where(measured_db.isfinite(), -1)
        total_db = rolls.peaks(clips.ONSET, lanes, count, measured_db.nan_to_num())
        mean_db = total_db / rolls.peaks(clips.ONSET, lanes, count, torch.ones_like(measured_db))
        return ((mean_db - leading_db) / LOUDNESS_UNIT_DB).clamp(-5, 3)

    def if_named(roll: Tensor) -> Tensor:
        return roll.masked_fill(unnamed, torch.nan)

    line_frame = rolls.spans(clips.OFFSET, line, 2)
    lead_row = rolls.spans(clips.OFFSET, line, 2, notes[..., clips.ROW])[:, :1]
    deviation = lead_row - torch.arange(PITCH_COUNT, device=notes.device)[:, None]
    by_pitch = {
        "onset": rolls.peaks(clips.ONSET, pitch, PITCH_COUNT),
        "frame": rolls.spans(clips.OFFSET, pitch, PITCH_COUNT),
        "offset": rolls.peaks(clips.OFFSET, pitch, PITCH_COUNT),
        "key": rolls.spans(clips.RELEASE, pitch, PITCH_COUNT) + 0 * batch.pedal[:, None],
        "loudness": loudness(pitch, PITCH_COUNT),
        "source_onset": if_named(
            rolls.peaks(clips.ONSET, named, every) + rolls.peaks(clips.ONSET, sung, every)
        ),
        "source_frame": if_named(
            rolls.spans(clips.OFFSET, named, every) + rolls.spans(clips.OFFSET, sung, every)
        ),
        "lead_deviation": deviation.where(
            (line_frame[:, :1] > 0.999) & (deviation.abs() < 1.3), torch.nan
        ),
    }
    return {
        name: roll.view(len(roll), PITCH_COUNT, -1, frames) for name, roll in by_pitch.items()
    } | {
        "drum_onset": if_named(rolls.peaks(clips.ONSET, drum, len(DRUM_KIT))),
        "drum_loudness": loudness(drum, len(DRUM_KIT)),
        "line_onset": if_named(rolls.peaks(clips.ONSET, line, 2)),
        "line_frame": if_named(line_frame),
        "pedal": batch.pedal[:, None],
        "pedal_onset": _presses(batch.pedal[:, None]),
        "speech": batch.speech[:, None, None]
        .expand(-1, 1, frames)
        .where(line_frame[:, :1] > 0.5, torch.nan),
    }


def _presses(pedal: Tensor) -> Tensor:
    """Return wide triangles where the pedal goes down: the moment is hard to hear."""
    rises, reach = torch.relu(pedal.diff(prepend=pedal[..., :1])), _PEDAL_HALF_WIDTH_FRAMES
    padded = functional.pad(rises, (reach, reach)).unfold(2, 2 * reach + 1, 1)
    return (
        (padded * (1 - torch.linspace(-1, 1, 2 * reach + 1, device=pedal.device).abs()))
        .sum(3)
        .clamp(max=1)
    )
