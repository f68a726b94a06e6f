"""The bytes of a Standard MIDI File: chunks, delta times and running status.

Reading is as forgiving as players are. mido and symusic each refuse or misread files that play,
and mido's objects for a long piece take several times the memory of the transcription.
"""

import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from operator import itemgetter

from ost_transcribe.errors import InputError

DRUM_CHANNEL = 9
DEFAULT_TEMPO_US = 500_000
NOTE_OFF, NOTE_ON, CONTROL, PROGRAM, PRESSURE, WHEEL = 0x80, 0x90, 0xB0, 0xC0, 0xD0, 0xE0
META = 0xFF
WHEEL_CENTRE = 8192

_SYSEX = (0xF0, 0xF7)
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
_SMPTE_RATES = {24: 24.0, 25: 25.0, 29: 30_000 / 1001, 30: 30.0}
_END_OF_TRACK_BYTES = 4
_DAMAGED = "a damaged or truncated MIDI file"


class Meta(IntEnum):
    TEXT = 0x01
    TRACK_NAME = 0x03
    MARKER = 0x06
    PORT = 0x21
    END_OF_TRACK = 0x2F
    TEMPO = 0x51
    TIME_SIGNATURE = 0x58
    KEY_SIGNATURE = 0x59


class Control(IntEnum):
    DATA_ENTRY = 6
    DATA_ENTRY_FINE = 38
    SUSTAIN = 64
    UNREGISTERED_FINE = 98
    UNREGISTERED = 99
    PARAMETER_FINE = 100
    PARAMETER = 101
    ALL_SOUND_OFF = 120
    RESET = 121
    ALL_NOTES_OFF = 123
    """The mode messages above it release the keys too."""


_END_OF_TRACK = bytes((META, Meta.END_OF_TRACK))

Event = tuple[int, bytes]
"""A tick from the track's start, and a message: its status and data, or FF, its type and data."""


@dataclass(frozen=True)
class MidiFile:
    tracks: list[list[Event]]
    division: int
    stated_tracks: int
    in_sequence: bool
    """Whether the tracks play one after another (type 2), each with its own tempos."""

    @property
    def ticks_per_s(self) -> float | None:
        """The fixed rate of SMPTE time, or None where `division` counts the ticks in a quarter.

        Some programs use the top bit for a fine resolution, so only a real frame rate counts.
        """
        frame_rate = _SMPTE_RATES.get(256 - (self.division >> 8))
        return frame_rate * (self.division & 0xFF) if frame_rate and self.division & 0xFF else None


def meta(kind: Meta, contents: bytes = b"") -> bytes:
    return bytes((META, kind)) + contents


def meta_events(track: Iterable[Event], kind: Meta) -> list[Event]:
    """Return the ticks and the contents of a track's meta events of one kind."""
    prefix = meta(kind)
    return [(tick, message[2:]) for tick, message in track if message.startswith(prefix)]


def encode(tracks: Iterable[Iterable[Event]], ticks_per_quarter: int) -> bytes:
    """Return a file of type 1. Events on one tick keep the order that they come in."""
    chunks = [_encode_track(track) for track in tracks]
    return struct.pack(">4sIHHH", b"MThd", 6, 1, len(chunks), ticks_per_quarter) + b"".join(chunks)


def _encode_track(events: Iterable[Event]) -> bytes:
    body, now = bytearray(), 0
    for tick, message in sorted(events, key=itemgetter(0)):
        body += _encode_number(tick - now)
        if message[0] == META:
            body += message[:2] + _encode_number(len(message) - 2) + message[2:]
        else:
            body += message
        now = tick
    body += b"\0" + _END_OF_TRACK + b"\0"
    return struct.pack(">4sI", b"MTrk", len(body)) + body


def _encode_number(number: int) -> bytes:
    digits = [number & 0x7F]
    while number := number >> 7:
        digits.append(number & 0x7F | 0x80)
    return bytes(reversed(digits))


def parse(contents: bytes) -> MidiFile:
    start = contents.find(b"MThd")  # after any RIFF or MacBinary wrapper
    if start < 0:
        raise InputError("not a MIDI file")
    try:
        size, kind, count, division = struct.unpack_from(">IHHH", contents, start + 4)
        tracks = list(_parse_tracks(contents, start + 8 + size))
    except (IndexError, struct.error):
        raise InputError(_DAMAGED) from None
    if not division:
        raise InputError("a damaged MIDI file: it has no time unit")
    if count and not tracks:
        raise InputError(_DAMAGED)
    return MidiFile(tracks, division, count, in_sequence=kind == 2)


def _parse_tracks(contents: bytes, position: int) -> Iterator[list[Event]]:
    """Yield the tracks, passing over other chunks and padding."""
    while position + 8 <= len(contents):
        name, size = struct.unpack_from(">4sI", contents, position)
        start, end = position + 8, position + 8 + size
        if name == b"MTrk":
            events, position = _parse_track(contents, start, end)
            yield events
        elif name.isalnum() and end <= len(contents):
            position = end
        elif (position := contents.find(b"MTrk", position)) < 0:
            return


def _parse_track(data: bytes, at: int, stated_end: int) -> tuple[list[Event], int]:
    """Return the events, and where they end. A stated length is often wrong, so they decide."""
    events: list[Event] = []
    tick = running = 0
    while not (at >= stated_end and _is_past_track(data, at)):
        try:
            delta, at = _parse_number(data, at)
            message, at = _parse_message(data, at, running)
        except IndexError:
            if stated_end - len(data) > _END_OF_TRACK_BYTES:
                raise
            return events, len(data)  # all that is lost is the mark of the track's end
        tick += delta
        if message:
            events.append((tick, message))
            running = running if message[0] == META else message[0]
        if message == _END_OF_TRACK:
            break
    return events, at


def _is_past_track(data: bytes, at: int) -> bool:
    following = data[at : at + 4]
    return following.isalpha() or not following.strip(b"\0\x1a")


def _parse_message(data: bytes, at: int, running: int) -> tuple[bytes, int]:
    """Return a message, or nothing for a system message, and where it ends."""
    status = data[at]
    if status == META:
        size, start = _parse_number(data, at + 2)
        return data[at : at + 2] + data[start : start + size], start + size
    if status in _SYSEX:
        size, start = _parse_number(data, at + 1)
        return b"", start + size
    if status > 0xF0:
        return b"", at + 1 + _SYSTEM_DATA_BYTES.get(status, 0)
    if status & 0x80:
        running, at = status, at + 1
    elif not running:
        raise InputError(_DAMAGED)
    if running & 0xF0 in (PROGRAM, PRESSURE):
        return bytes((running, min(data[at], 127))), at + 1
    return bytes((running, min(data[at], 127), min(data[at + 1], 127))), at + 2


def _parse_number(data: bytes, start: int) -> tuple[int, int]:
    number = 0
    for at in range(start, start + 5):
        number = number << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return number, at + 1
    raise InputError(_DAMAGED)
