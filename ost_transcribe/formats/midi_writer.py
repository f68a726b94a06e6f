"""A piece as a Standard MIDI File: a conductor track, and a named track for each part."""

from __future__ import annotations

import io
import math
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.formats import smf
from ost_transcribe.formats.midi_channels import Channel, assign_channels
from ost_transcribe.formats.smf import Control, Event, Meta, meta
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.music.notes import BEND_RANGE_CENTS, Note
from ost_transcribe.music.piece import GENERATOR, Piece

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

SAME_PART = b"more notes of the track above"
"""The text that starts the track of a part's extra channel."""

_RESOLUTIONS = (960, 480, 240, 120)
_MOST_TICKS = 9_900_000  # pretty_midi refuses more than ten million
_SLOWEST_TEMPO_US = 0xFFFFFF
_CLOCKS_PER_QUARTER = 24
_WIDEST_BEND_SEMITONES = 96


class _TempoMap:
    def __init__(self, piece: Piece) -> None:
        self._grid = grid = piece.grid
        self._quarters_per_beat = quarters = grid.metre.quarters_per_beat if grid else 1.0
        tempos_us = np.diff(grid.beats_s) * 1e6 / quarters if grid else [smf.DEFAULT_TEMPO_US]
        self._tempos_us = np.clip(np.round(tempos_us), 1, _SLOWEST_TEMPO_US)
        self._beats_s = np.cumsum([0, *self._tempos_us]) * quarters / 1e6
        length = (self._beats([piece.duration_s])[0] + 1) * quarters
        self.resolution = next(
            (ticks for ticks in _RESOLUTIONS if ticks * length < _MOST_TICKS), _RESOLUTIONS[-1]
        )
        self._ticks_per_beat = quarters * self.resolution

    def ticks(self, times_s: Sequence[float] | Floats) -> list[int]:
        beats = self._beats(times_s)
        if not np.isfinite(beats).all():
            raise InputError("a time is NaN or infinite")
        return np.round(beats * self._ticks_per_beat).astype(int).tolist()

    def events(self) -> Iterator[Event]:
        for beat in np.flatnonzero(np.diff(self._tempos_us, prepend=0)):
            tempo = int(self._tempos_us[beat]).to_bytes(3)
            yield round(beat * self._ticks_per_beat), meta(Meta.TEMPO, tempo)
        if self._grid is None:
            return
        written, clocks = None, round(_CLOCKS_PER_QUARTER * self._quarters_per_beat)
        for start, end in pairwise(self._grid.downbeats):
            if (metre := self._grid.metre.with_beats(end - start)) != written:
                signature = bytes((metre.numerator, metre.denominator.bit_length() - 1, clocks, 8))
                yield round(start * self._ticks_per_beat), meta(Meta.TIME_SIGNATURE, signature)
                written = metre

    def _beats(self, times_s: Sequence[float] | Floats) -> Floats:
        """Return times as counts of beats. The last tempo holds on past the grid."""
        past_s = np.maximum(np.subtract(times_s, self._beats_s[-1]), 0)
        within = np.interp(times_s, self._beats_s, np.arange(len(self._beats_s)))
        return within + past_s / (self._beats_s[-1] - self._beats_s[-2])


def encode(piece: Piece) -> bytes:
    tempo_map = _TempoMap(piece)
    tracks = (_track(channel, tempo_map) for channel in assign_channels(piece.parts))
    return smf.encode(chain([_conductor(piece, tempo_map)], tracks), tempo_map.resolution)


def to_pretty_midi(piece: Piece) -> PrettyMIDI:
    import pretty_midi

    return pretty_midi.PrettyMIDI(io.BytesIO(encode(piece)))


def _conductor(piece: Piece, tempo_map: _TempoMap) -> Iterator[Event]:
    yield 0, meta(Meta.TEXT, GENERATOR.encode())
    yield from tempo_map.events()
    changes = tempo_map.ticks([time_s for time_s, _ in piece.keys[1:]])
    for tick, (_, key) in zip([0, *changes], piece.keys, strict=False):
        yield tick, meta(Meta.KEY_SIGNATURE, struct.pack("b?", key.sharps, key.minor))
    starts = tempo_map.ticks([chord.onset_s for chord in piece.chords])
    ends = tempo_map.ticks([chord.offset_s for chord in piece.chords])
    for index, chord in enumerate(piece.chords):
        yield starts[index], meta(Meta.MARKER, chord.label.encode())
        if ends[index] not in starts[index + 1 : index + 2] and chord.label != "N":
            yield ends[index], meta(Meta.MARKER, b"N")


def _track(channel: Channel, tempo_map: _TempoMap) -> Iterator[Event]:
    part, number, notes = channel.part, channel.number, channel.notes
    if part.instrument != UNNAMED:
        yield 0, meta(Meta.TRACK_NAME, part.name.encode())
    if channel.is_extra:
        yield 0, meta(Meta.TEXT, SAME_PART)
    if channel.port:
        yield 0, meta(Meta.PORT, bytes([channel.port]))
    yield 0, bytes((smf.PROGRAM | number, part.program))
    if range_cents := _bend_range_cents(notes):
        for control, value in (
            (Control.PARAMETER, 0),
            (Control.PARAMETER_FINE, 0),
            (Control.DATA_ENTRY, range_cents // 100),
            (Control.DATA_ENTRY_FINE, 0),
        ):
            yield 0, bytes((smf.CONTROL | number, control, value))

    pedal = tempo_map.ticks([time_s for press in part.pedal for time_s in press])
    for index, tick in enumerate(pedal):
        yield tick, bytes((smf.CONTROL | number, Control.SUSTAIN, 0 if index % 2 else 127))
    presses = set(pedal[::2])

    onsets = tempo_map.ticks([note.onset_s for note in notes])
    releases = tempo_map.ticks([note.key_up_s for note in notes])
    for note, onset, release in zip(notes, onsets, releases, strict=True):
        if note.release_s is None and release in presses:
            release -= 1  # or the pedal would catch it
        release = max(release, onset + 1)
        for tick, wheel in _wheel(note, range_cents, tempo_map) if note.bends else ():
            yield max(tick, onset), bytes((smf.WHEEL | number, wheel & 0x7F, wheel >> 7))
        yield onset, bytes((smf.NOTE_ON | number, round(note.pitch), note.velocity))
        yield release, bytes((smf.NOTE_OFF | number, round(note.pitch), 64))


def _bend_range_cents(notes: list[Note]) -> int:
    """Return General MIDI's range, a wider one where the bends need it, or 0 if there are none."""
    widest = max((abs(cents) for note in notes for _, cents in note.bends), default=None)
    if widest is None:
        return 0
    return max(100 * min(math.ceil(widest / 100), _WIDEST_BEND_SEMITONES), BEND_RANGE_CENTS)


def _wheel(note: Note, range_cents: int, tempo_map: _TempoMap) -> Iterator[tuple[int, int]]:
    """Return the ticks and the places of the wheel, from the onset to its return to centre."""
    times_s, cents = np.array([(note.onset_s, note.bends[0][1]), *note.bends[1:]]).T
    ticks = tempo_map.ticks([*np.minimum(times_s, note.offset_s), note.offset_s])
    places = np.clip(np.round(smf.WHEEL_CENTRE * (1 + cents / range_cents)), 0, 0x3FFF)
    return zip(ticks, [*places.astype(int).tolist(), smf.WHEEL_CENTRE], strict=True)
