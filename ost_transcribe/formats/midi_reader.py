"""A Standard MIDI File as a piece, with a part for each track, channel and program."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter
from pathlib import Path

from ost_transcribe.errors import InputError
from ost_transcribe.formats import smf
from ost_transcribe.formats.midi_fit import is_default, with_what_fits
from ost_transcribe.formats.midi_playing import ChannelPlayer
from ost_transcribe.formats.midi_time import Clock, read_grid, read_keys
from ost_transcribe.formats.midi_writer import SAME_PART
from ost_transcribe.formats.smf import Event, Meta, meta, meta_events
from ost_transcribe.formats.text import read_bytes, read_start
from ost_transcribe.music.chord import Chord, Harmony
from ost_transcribe.music.instruments import DRUMS, PIANO, UNNAMED, instrument_of_program
from ost_transcribe.music.notes import LONGEST_RECORDING_S
from ost_transcribe.music.piece import GENERATOR, Part, Piece

_LARGEST_FILE_BYTES = 10_000_000
_CONDUCTOR_KINDS = (Meta.TEMPO, Meta.TIME_SIGNATURE, Meta.KEY_SIGNATURE)


def read(path: Path, columns: str | None = None) -> Piece:
    """Return the piece with the bars and keys that the file states, whether or not they fit."""
    midi = smf.parse(read_bytes(path, most_bytes=_LARGEST_FILE_BYTES))
    tracks = _one_after_another(midi.tracks) if midi.in_sequence else midi.tracks
    conductor = [event for track in tracks for event in track if event[1][0] == smf.META]
    clock = Clock(midi, conductor)
    is_own = any(text == GENERATOR.encode() for _, text in meta_events(conductor, Meta.TEXT))
    parts, end = _play(tracks, clock, is_own=is_own)
    changes = (tick for tick, message in conductor if message[1] in _CONDUCTOR_KINDS)
    if clock(last_change := max(changes, default=0)) <= LONGEST_RECORDING_S:
        end = max(end, last_change)
    cut_short = f"only {len(midi.tracks)} of the {midi.stated_tracks} MIDI tracks are in the file"
    return Piece(
        parts=parts or [Part(UNNAMED, [])],
        duration_s=min(clock(end), LONGEST_RECORDING_S),
        grid=read_grid(midi, conductor, clock, end),
        keys=read_keys(conductor, clock),
        chords=_chords(conductor, clock, end),
        warnings=(cut_short,) * (len(midi.tracks) < midi.stated_tracks),
    )


def is_own_output(path: Path) -> bool:
    return meta(Meta.TEXT, bytes([len(GENERATOR)]) + GENERATOR.encode()) in read_start(path)


def as_meant(piece: Piece, path: Path) -> Piece:
    """Return this file's piece with one pianist, and no bars or keys that are mere defaults."""
    if not is_own_output(path):
        return with_what_fits(_with_hands_joined(piece))
    if meta(Meta.TIME_SIGNATURE, b"\4") not in read_start(path):
        return replace(piece, grid=None)
    # An editor that saves this tool's plain time again adds a signature.
    return with_what_fits(piece) if piece.grid and is_default(piece.grid) else piece


def _with_hands_joined(piece: Piece) -> Piece:
    """Notation programs write a track for each of a piano's two staves."""
    hands = [part for part in piece.parts if part.instrument == PIANO]
    if len(hands) != 2 or len({(hand.program, hand.pedal) for hand in hands}) > 1:
        return piece
    both = replace(hands[0], notes=sorted(hands[0].notes + hands[1].notes))
    parts = [both if part is hands[0] else part for part in piece.parts if part is not hands[1]]
    return replace(piece, parts=parts)


def _one_after_another(sequences: list[list[Event]]) -> list[list[Event]]:
    """Return the sequences of a type 2 file as one track. Each starts from MIDI's defaults."""
    defaults = (
        meta(Meta.TEMPO, smf.DEFAULT_TEMPO_US.to_bytes(3)),
        meta(Meta.TIME_SIGNATURE, bytes((4, 2, 24, 8))),
    )
    track: list[Event] = []
    for sequence in sequences:
        start = track[-1][0] if track else 0
        track += [(start, message) for message in defaults]
        track += [(start + tick, message) for tick, message in sequence]
        used = {message[0] & 0x0F for _, message in sequence if message[0] != smf.META}
        track += [
            (track[-1][0], bytes((smf.CONTROL | channel, control, 0)))
            for channel in used
            for control in (smf.Control.RESET, smf.Control.ALL_NOTES_OFF)
        ]
    return [track]


def _play(tracks: list[list[Event]], clock: Clock, *, is_own: bool) -> tuple[list[Part], int]:
    """Return the parts in the order of their tracks, and the tick at which the playing ends."""
    channels: defaultdict[tuple[bytes, int], list[tuple[int, int, bytes]]] = defaultdict(list)
    end = 0
    for number, track in enumerate(tracks):
        port = next((data for _, data in meta_events(track, Meta.PORT)), b"\0")
        for tick, message in track:
            if message[0] != smf.META:
                channels[port, message[0] & 0x0F].append((tick, number, message))
                if tick > end and _is_playing(message):
                    end = tick
    found = []
    for (_, channel), events in channels.items():
        player = ChannelPlayer(drums=channel == smf.DRUM_CHANNEL)
        for tick, number, message in sorted(events, key=itemgetter(0)):
            player.take(clock(tick), number, message)
        for (number, program), notes in player.finish(clock(end)).items():
            instrument = DRUMS if player.drums else instrument_of_program(program)
            pedal = () if player.drums else tuple(player.pedal)
            found.append((number, Part(instrument, sorted(notes), pedal, program)))
    found.sort(key=itemgetter(0))
    return _own_parts(found, tracks) if is_own else [part for _, part in found], end


def _is_playing(message: bytes) -> bool:
    kind = message[0] & 0xF0
    if kind == smf.CONTROL:
        return message[1] == smf.Control.SUSTAIN or message[1] >= smf.Control.ALL_SOUND_OFF
    return kind in (smf.NOTE_ON, smf.NOTE_OFF)


def _own_parts(found: list[tuple[int, Part]], tracks: list[list[Event]]) -> list[Part]:
    """Return the parts as this tool wrote them: extra channels joined, and nameless ones so."""
    names = [next(iter(meta_events(track, Meta.TRACK_NAME)), None) for track in tracks]
    extras = [(0, meta(Meta.TEXT, SAME_PART)) in track[:3] for track in tracks]
    groups: list[list[Part]] = []
    for number, part in found:
        if names[number] is None and part.instrument.pitched:
            part = replace(part, instrument=UNNAMED)
        above = groups[-1][0] if groups else None
        if (
            above
            and (above.instrument, above.program) == (part.instrument, part.program)
            and (part.instrument == UNNAMED or extras[number])
        ):
            groups[-1].append(part)
        else:
            groups.append([part])
    return [
        replace(group[0], notes=sorted(note for part in group for note in part.notes))
        for group in groups
    ]


def _chords(conductor: list[Event], clock: Clock, end: int) -> tuple[Chord, ...]:
    """Return the chords that markers name in Harte's syntax."""
    markers = sorted(meta_events(conductor, Meta.MARKER), key=itemgetter(0))
    texts = ((clock(tick), text.decode("latin-1")) for tick, text in markers)
    labels = [(time_s, text) for time_s, text in texts if _is_chord(text)]
    if not any(":" in label for _, label in labels):
        return ()
    return tuple(
        Chord(onset_s, offset_s, label)
        for (onset_s, label), (offset_s, _) in pairwise([*labels, (clock(end), "")])
        if onset_s < offset_s <= LONGEST_RECORDING_S
    )


def _is_chord(text: str) -> bool:
    try:
        return Harmony.parse(text) is None or ":" in text  # a bare letter is a rehearsal mark
    except InputError:
        return False
