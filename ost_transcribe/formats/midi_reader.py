"""Notes from Standard MIDI files.

This uses mido directly. pretty_midi ignores the pedal and tempo changes outside the first track,
and refuses long files of high resolution.
"""

import io
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import mido

from ost_transcribe.errors import InputError
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.text import read_bytes, read_start
from ost_transcribe.music.notes import Note, checked_note
from ost_transcribe.music.piece import GENERATOR

_DRUM_CHANNEL = 9
_SUSTAIN = 64
_DEFAULT_TEMPO_US = 500_000
_LARGEST_FILE_BYTES = 10_000_000

_Event = tuple[float, mido.Message]


def read(path: Path, scoring: Scoring) -> list[Note]:
    return [note for part in read_parts(path, pedal=scoring.pedal) for note in part]


def is_own_output(path: Path) -> bool:
    return b"\xff\x01" + bytes([len(GENERATOR)]) + GENERATOR.encode() in read_start(path)


def read_parts(path: Path, *, pedal: bool) -> list[list[Note]]:
    """Return the notes of each channel of each track, drums left out."""
    contents = read_bytes(path, most_bytes=_LARGEST_FILE_BYTES)
    try:
        midi = mido.MidiFile(file=io.BytesIO(contents), clip=True)
    except Exception:  # mido raises whatever its parser happens to run into
        problem = "a damaged or truncated" if contents.startswith(b"MThd") else "not a"
        raise InputError(f"{problem} MIDI file") from None
    tracks = [
        list(zip(accumulate(m.time for m in track), track, strict=True)) for track in midi.tracks
    ]
    seconds = _clock(tracks, midi.ticks_per_beat)
    keys: dict[tuple[int, int], list[_Event]] = defaultdict(list)
    pedals: dict[tuple[int, int], list[_Event]] = defaultdict(list)
    for number, track in enumerate(tracks):
        for tick, message in track:
            if message.type in ("note_on", "note_off") and message.channel != _DRUM_CHANNEL:
                keys[number, message.channel].append((seconds(tick), message))
            elif pedal and message.is_cc(_SUSTAIN):
                pedals[number, message.channel].append((seconds(tick), message))
    end_s = max((events[-1][0] for events in (*keys.values(), *pedals.values())), default=0)
    return [_sustain(_pair(keys[part], end_s), _pedal_of(part, pedals), end_s) for part in keys]


def _clock(tracks: list[list[tuple[int, mido.Message]]], division: int) -> Callable[[int], float]:
    """Return the function from ticks to seconds."""
    if division < 0 and division & 0xFF:  # SMPTE: frames a second, and ticks a frame
        frame_rate = -(division >> 8)
        ticks_per_s = (29.97 if frame_rate == 29 else frame_rate) * (division & 0xFF)
        return lambda tick: tick / ticks_per_s
    if division <= 0:
        raise InputError("a damaged MIDI file: it has no time unit")
    tempos_us = {0: _DEFAULT_TEMPO_US}
    tempos_us |= {tick: m.tempo for track in tracks for tick, m in track if m.type == "set_tempo"}
    ticks = sorted(tempos_us)
    tick_lengths_s = [tempos_us[tick] / 1e6 / division for tick in ticks]
    spans_s = ((b - a) * s for a, b, s in zip(ticks, ticks[1:], tick_lengths_s, strict=False))
    starts_s = list(accumulate(spans_s, initial=0.0))

    def seconds(tick: int) -> float:
        index = bisect_right(ticks, tick) - 1
        return starts_s[index] + (tick - ticks[index]) * tick_lengths_s[index]

    return seconds


def _pair(events: list[_Event], end_s: float) -> list[Note]:
    """Return the notes as pretty_midi pairs them: a release ends all that began before it."""
    notes = []
    held: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for time_s, message in events:
        if message.type == "note_on" and message.velocity:
            held[message.note].append((time_s, message.velocity))
            continue
        earlier = [press for press in held[message.note] if press[0] < time_s]
        notes += [checked_note(onset_s, time_s, message.note, v) for onset_s, v in earlier]
        held[message.note] = held[message.note][len(earlier) :] if earlier else []
    stuck = [(onset_s, key, v) for key, presses in held.items() for onset_s, v in presses]
    return notes + [
        checked_note(onset_s, end_s, *rest) for onset_s, *rest in stuck if onset_s < end_s
    ]


def _pedal_of(part: tuple[int, int], pedals: dict[tuple[int, int], list[_Event]]) -> list[_Event]:
    """Return a part's own pedal or, where the hands have a track each, its channel's."""
    others = (events for (_, channel), events in pedals.items() if channel == part[1])
    return pedals.get(part) or next(others, [])


def _sustain(notes: list[Note], pedal: list[_Event], end_s: float) -> list[Note]:
    """Return the notes held until the pedal lifts or their key is struck again."""
    if not pedal:
        return notes
    changes_s = [time_s for time_s, _ in pedal]
    lifts_s = [time_s for time_s, message in pedal if message.value < 64] + [end_s]
    next_strikes_s: dict[float, float] = {}
    sounding = []
    for note in sorted(notes, key=lambda note: -note.onset_s):
        offset_s = note.offset_s
        last = bisect_right(changes_s, offset_s) - 1
        if last >= 0 and pedal[last][1].value >= 64:
            lift_s = lifts_s[bisect_left(lifts_s, offset_s)]
            offset_s = min(lift_s, next_strikes_s.get(note.pitch, end_s))
        next_strikes_s[note.pitch] = note.onset_s
        if offset_s > note.onset_s:
            sounding.append(checked_note(note.onset_s, offset_s, note.pitch, note.velocity))
    return sounding[::-1]
