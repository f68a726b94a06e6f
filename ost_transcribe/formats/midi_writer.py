"""Notes as a Standard MIDI file, with a tempo map and pitch bends where the piece has them."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import mido
import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.notes import BEND_RANGE_CENTS, Note
from ost_transcribe.music.piece import GENERATOR, Piece

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

_RESOLUTIONS = (960, 480, 240, 120)
_MOST_TICKS = 9_900_000  # pretty_midi refuses more than ten million
_PLAIN_TEMPO_US = 500_000
_BEND_CHANNELS = (*range(1, 9), *range(10, 16))  # channel 0 never bends, and 9 is for drums
_RELEASE_S = 0.1  # a note's tail is still heard, so its channel is taken last
_BEND_RANGE_MESSAGES = ((101, 0), (100, 0), (6, BEND_RANGE_CENTS // 100), (38, 0))

_Timed: TypeAlias = mido.Message | mido.MetaMessage
"""A message whose `time` counts ticks from the start, until `_track` makes it a delta."""


class _TempoMap:
    def __init__(self, piece: Piece) -> None:
        self._grid = grid = piece.grid
        self._quarters_per_beat = grid.metre.quarters_per_beat if grid else 1.0
        if grid:
            self._tempos_us = np.round(np.diff(grid.beats_s) * 1e6 / self._quarters_per_beat)
        else:
            self._tempos_us = np.full(
                int(piece.duration_s * 1e6 / _PLAIN_TEMPO_US) + 2, _PLAIN_TEMPO_US
            )
        self._beats_s = np.cumsum([0, *self._tempos_us]) * self._quarters_per_beat / 1e6
        quarters = len(self._beats_s) * self._quarters_per_beat
        self.resolution = next(
            (r for r in _RESOLUTIONS if r * quarters < _MOST_TICKS), _RESOLUTIONS[-1]
        )
        self._beat_ticks = np.arange(len(self._beats_s)) * self._quarters_per_beat * self.resolution

    def ticks(self, times_s: list[float] | Floats) -> list[int]:
        return np.round(np.interp(times_s, self._beats_s, self._beat_ticks)).astype(int).tolist()

    def events(self) -> Iterator[_Timed]:
        for beat in np.flatnonzero(np.diff(self._tempos_us, prepend=0)):
            tick, tempo_us = int(self._beat_ticks[beat]), int(self._tempos_us[beat])
            yield mido.MetaMessage("set_tempo", time=tick, tempo=tempo_us)
        written = None
        for start, end in pairwise(self._grid.downbeats) if self._grid else ():
            if self._grid and (metre := self._grid.metre.with_beats(end - start)) != written:
                signature = {"numerator": metre.numerator, "denominator": metre.denominator}
                tick = int(self._beat_ticks[start])
                yield mido.MetaMessage("time_signature", time=tick, **signature)
                written = metre


def encode(piece: Piece) -> bytes:
    tempo_map = _TempoMap(piece)
    conductor = [mido.MetaMessage("text", text=GENERATOR), *tempo_map.events()]
    if piece.key:
        key = piece.key.tonic + "m" * piece.key.minor
        conductor.append(mido.MetaMessage("key_signature", key=key))
    tracks = [_track(conductor)]
    for channel, notes in sorted(_assign_channels(piece.notes).items()):
        tracks.append(_track(_channel_events(channel, notes, piece.program, tempo_map)))
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=tempo_map.resolution, tracks=tracks).save(file=file)
    return file.getvalue()


def to_pretty_midi(piece: Piece) -> PrettyMIDI:
    import pretty_midi

    return pretty_midi.PrettyMIDI(io.BytesIO(encode(piece)))


def _assign_channels(notes: list[Note]) -> dict[int, list[Note]]:
    """Give each bent note a channel to itself. When all are busy, it goes unbent."""
    channels: dict[int, list[Note]] = {0: []}
    free_from_s = dict.fromkeys(_BEND_CHANNELS, -np.inf)
    for note in notes:
        channel = 0
        if note.bends:
            free = [number for number, time_s in free_from_s.items() if time_s <= note.onset_s]
            channel = min(
                free, key=lambda n: max(free_from_s[n], note.onset_s - _RELEASE_S), default=0
            )
        if channel:
            free_from_s[channel] = note.offset_s
        channels.setdefault(channel, []).append(note)
    return channels


def _channel_events(
    channel: int, notes: list[Note], program: int, tempo_map: _TempoMap
) -> Iterator[_Timed]:
    def message(tick: int, kind: str, **fields: int) -> mido.Message:
        return mido.Message(kind, time=tick, channel=channel, skip_checks=True, **fields)

    yield message(0, "program_change", program=program)
    for control, value in _BEND_RANGE_MESSAGES if channel else ():
        yield message(0, "control_change", control=control, value=value)
    onsets = tempo_map.ticks([note.onset_s for note in notes])
    offsets = tempo_map.ticks([note.offset_s for note in notes])
    for note, onset, offset in zip(notes, onsets, offsets, strict=True):
        offset = max(offset, onset + 1)
        if channel:
            times_s, cents = np.array(note.bends).T
            wheel = np.clip(np.round(8192 * cents / BEND_RANGE_CENTS), -8192, 8191).astype(int)
            ticks = np.clip(tempo_map.ticks(times_s), onset, offset).tolist()
            for tick, value in zip([onset, *ticks[1:]], wheel.tolist(), strict=True):
                yield message(tick, "pitchwheel", pitch=value)
        yield message(onset, "note_on", note=round(note.pitch), velocity=note.velocity)
        yield message(offset, "note_off", note=round(note.pitch))
        if channel:
            yield message(offset, "pitchwheel", pitch=0)


def _track(events: Iterable[_Timed]) -> mido.MidiTrack:
    """Return the events in time order. Those on one tick keep the order that they came in."""
    track, previous = mido.MidiTrack(events), 0
    track.sort(key=lambda message: message.time)
    for message in track:
        message.time, previous = message.time - previous, message.time
    return track
