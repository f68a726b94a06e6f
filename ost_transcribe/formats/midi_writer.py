"""Notes as a Standard MIDI file."""

from __future__ import annotations

import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import mido

from ost_transcribe.notes import GENERATOR, Piece

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI

# At 120 BPM a tick is just over a millisecond, and three hours still fit in the ten million
# ticks that pretty_midi reads.
_TICKS_PER_BEAT = 480
_LONG_PIECE_TICKS = 9_900_000
_PLAIN_TEMPO_US = 500_000

_Timed = tuple[int, mido.Message | mido.MetaMessage]


def encode(piece: Piece) -> bytes:
    # A long piece gets coarser ticks, so that it still fits.
    beats = piece.duration_s * 1e6 / _PLAIN_TEMPO_US
    ticks_per_beat = next((t for t in (960, 480, 240) if t * beats < _LONG_PIECE_TICKS), 120)
    ticks_per_s = ticks_per_beat * 1e6 / _PLAIN_TEMPO_US
    conductor = [
        (0, mido.MetaMessage("text", text=GENERATOR)),
        (0, mido.MetaMessage("set_tempo", tempo=_PLAIN_TEMPO_US)),
    ]
    releases, presses = [], []
    for note in piece.notes:
        onset, key = round(note.onset_s * ticks_per_s), round(note.pitch)
        offset = max(round(note.offset_s * ticks_per_s), onset + 1)
        presses.append((onset, mido.Message("note_on", note=key, velocity=note.velocity)))
        releases.append((offset, mido.Message("note_off", note=key)))
    program = (0, mido.Message("program_change", program=piece.program))
    tracks = [_track(conductor), _track([program, *releases, *presses])]
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=ticks_per_beat, tracks=tracks).save(file=file)
    return file.getvalue()


def to_pretty_midi(piece: Piece) -> PrettyMIDI:
    import pretty_midi

    return pretty_midi.PrettyMIDI(io.BytesIO(encode(piece)))


def _track(events: Iterable[_Timed]) -> mido.MidiTrack:
    """Return the events in time order. Those on one tick keep the order that they came in."""
    track, previous = mido.MidiTrack(), 0
    for tick, message in sorted(events, key=lambda event: event[0]):
        message.time, previous = tick - previous, tick
        track.append(message)
    return track
