"""The parts and notes of a piece that the user asked for."""

import math
from dataclasses import replace

from ost_transcribe.analysis.one_line import keep_one_line
from ost_transcribe.errors import InputError
from ost_transcribe.music.instruments import UNNAMED, instruments_named
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.settings import Settings

_UNISON_S = 0.05


def excerpt(piece: Piece, settings: Settings) -> Piece:
    """Return the notes within the user's times and pitches, cut as transcribing cuts them."""
    start_s, end_s = settings.start, math.inf if settings.end is None else settings.end
    lowest, highest = settings.pitch_limits
    if not (start_s or settings.end or lowest or highest):
        return piece
    if start_s >= piece.duration_s > 0:
        raise InputError(f"start ({start_s:g} s) is past the end, at {piece.duration_s:.1f} s")

    def within(time_s: float) -> float:
        return min(max(time_s, start_s), end_s)

    def cut(part: Part) -> Part:
        notes = [
            replace(
                note,
                onset_s=within(note.onset_s),
                offset_s=within(note.offset_s),
                release_s=note.release_s and within(note.release_s),
            )
            for note in part.notes
            if note.offset_s > start_s and note.onset_s < end_s
            if not part.instrument.pitched or (lowest or 0) <= round(note.pitch) <= (highest or 127)
        ]
        pedal = tuple(
            (within(down), within(up)) for down, up in part.pedal if within(down) < within(up)
        )
        return replace(part, notes=notes, pedal=pedal)

    chords = tuple(
        replace(chord, onset_s=within(chord.onset_s), offset_s=within(chord.offset_s))
        for chord in piece.chords
        if within(chord.onset_s) < within(chord.offset_s)
    )
    duration_s = min(piece.duration_s, end_s)
    return replace(piece.map_parts(cut), start_s=start_s, duration_s=duration_s, chords=chords)


def selected(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with `only`, `ringing`, `one_track`, `program` and `mono` applied."""
    parts, warnings = piece.parts, piece.warnings
    if settings.only:
        if any(part.instrument is UNNAMED and part.notes for part in parts):
            raise InputError("only needs named parts, and these notes name no instruments")
        parts = [part for part in parts if part.name in settings.only]
        if absent := [name for name in settings.only if all(p.name != name for p in parts)]:
            warnings += (f"no {' or '.join(absent)} was found",)
    if settings.ringing or settings.mono:
        parts = [_ringing(part) for part in parts]
    if settings.one_track or settings.mono or settings.program is not None:
        parts = [_one_track([part for part in parts if part.instrument.pitched], settings)]
    return replace(piece, parts=parts or [Part(UNNAMED, [])], warnings=warnings)


def _ringing(part: Part) -> Part:
    if not part.pedal:
        return part
    return replace(part, notes=[replace(note, release_s=None) for note in part.notes], pedal=())


def _one_track(parts: list[Part], settings: Settings) -> Part:
    if len(parts) == 1:
        track = parts[0]
    else:  # one part's pedal would hold the others' notes too
        track = Part(UNNAMED, _merged([note for part in parts for note in _ringing(part).notes]))
    if len(given := instruments_named(settings.instrument)) == 1 and given[0].pitched:
        track = replace(track, instrument=given[0])
    if settings.program is not None:
        track = replace(track, given_program=settings.program)
    if settings.mono:
        line = keep_one_line(track.notes)
        long_enough = [note for note in line if note.duration_s >= settings.min_duration]
        track = replace(track, notes=long_enough, one_staff=True)
    return track


def _merged(notes: list[Note]) -> list[Note]:
    """Return notes that one channel can play: a unison is one, and a new strike ends the last."""
    merged: list[Note] = []
    latest: dict[float, int] = {}
    for note in sorted(notes):
        index = latest.get(note.pitch)
        if index is not None and (earlier := merged[index]).offset_s > note.onset_s:
            offset_s = max(earlier.offset_s, note.offset_s)
            if note.onset_s - earlier.onset_s < _UNISON_S:
                merged[index] = replace(earlier, offset_s=offset_s)
                continue
            merged[index] = replace(earlier, offset_s=note.onset_s)
        latest[note.pitch] = len(merged)
        merged.append(note)
    return sorted(merged)
