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


def within_limits(piece: Piece, settings: Settings) -> Piece:
    """Return what a file of notes has within the user's times, pitches and lengths."""
    if settings.start >= piece.duration_s > 0:
        end_s = piece.duration_s
        raise InputError(f"start ({settings.start:g} s) is past the end, at {end_s:.1f} s")
    if settings.start or settings.end:
        piece = piece.excerpt(settings.start, settings.end or math.inf)
    lowest, highest = settings.pitch_limits
    pitches = range(lowest or 0, (highest or 127) + 1)
    # The default length is meant for a transcriber's stray notes, not for a file's grace notes.
    shortest_s = settings.min_duration * (settings.min_duration != Settings.min_duration)

    def limited(part: Part) -> Part:
        notes = [n for n in part.notes if round(n.pitch) in pitches and n.duration_s >= shortest_s]
        return replace(part, notes=notes) if part.instrument.pitched else part

    return piece.map_parts(limited)


def selected(piece: Piece, settings: Settings) -> Piece:
    """Return the parts that the settings name, as one track or one line if they ask for that."""
    parts, warnings = piece.parts, piece.warnings
    if len(given := [i for i in instruments_named(settings.instrument) if i.pitched]) == 1:
        parts = [replace(p, instrument=given[0]) if p.instrument is UNNAMED else p for p in parts]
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
    if len(parts) != 1:  # one part's pedal would hold the others' notes too
        track = Part(UNNAMED, _merged([note for part in parts for note in _ringing(part).notes]))
    elif settings.instrument or settings.only:
        track = parts[0]
    else:
        track = replace(parts[0], instrument=UNNAMED)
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
