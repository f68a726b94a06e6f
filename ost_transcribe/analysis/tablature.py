"""Giving the guitar's and the bass's notes their strings and frets."""

from dataclasses import replace

import numpy as np

from ost_transcribe.analysis.fingering import choose_strings
from ost_transcribe.music.fretboard import Fretboard, parse_open_strings
from ost_transcribe.music.instruments import BASS, GUITAR, UNNAMED, Instrument
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import pitch_name
from ost_transcribe.settings import Settings

NOTHING_FRETTED = (
    "there is no guitar or bass, so there is no tablature; "
    "--one-track puts all the notes on a guitar"
)


def with_tablature(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with tablature, and a warning of any notes that it has no place for."""
    if not settings.wants_tablature or not piece.notes:
        return piece
    tunings = parse_open_strings(settings.open_strings) if settings.open_strings else {}
    played_on = [_fretted_instrument(part, piece, tunings) for part in piece.parts]
    capo_on = GUITAR if GUITAR in played_on else BASS
    warnings = [] if any(played_on) else [NOTHING_FRETTED]
    if tunings and any(played_on) and tunings.keys().isdisjoint(played_on):
        warnings.append(f"--open-strings tunes a {next(iter(tunings)).name}, and there is none")
    parts = []
    for part, instrument in zip(piece.parts, played_on, strict=True):
        if instrument:
            open_strings = tunings.get(instrument, part.open_strings or instrument.open_strings)
            fretboard = Fretboard(
                open_strings, settings.capo * (instrument is capo_on) or part.capo
            )
            part = part if _is_fretted(part, fretboard) else _fretted(part, fretboard)
            warnings += _unplayable_warnings(part, instrument)
        parts.append(part)
    return replace(piece, parts=parts, warnings=tuple(dict.fromkeys((*piece.warnings, *warnings))))


def _fretted_instrument(
    part: Part, piece: Piece, tunings: dict[Instrument, tuple[int, ...]]
) -> Instrument | None:
    if part.instrument.open_strings:
        return part.instrument
    if part.instrument is not UNNAMED or not 0 < len(part.notes) == len(piece.notes):
        return None
    if len(tunings) == 1:
        return next(iter(tunings))
    low, high = np.percentile([note.pitch for note in part.notes], (10, 90))
    return (
        BASS if low < min(GUITAR.open_strings) and high < max(GUITAR.open_strings) - 6 else GUITAR
    )


def _is_fretted(part: Part, fretboard: Fretboard) -> bool:
    """A file's own tablature stays, unless it was for another tuning or other pitches."""
    placed = [note for note in part.notes if note.string]
    return (
        bool(placed)
        and fretboard == Fretboard(part.open_strings, part.capo)
        and all((n.string, n.fret) in fretboard.places(round(n.pitch)) for n in placed)
    )


def _fretted(part: Part, fretboard: Fretboard) -> Part:
    notes = [
        replace(note, string=string, fret=string and fretboard.fret(round(note.pitch), string))
        for note, string in zip(part.notes, choose_strings(part.notes, fretboard), strict=True)
    ]
    return replace(part, notes=notes, open_strings=fretboard.open_strings, capo=fretboard.capo)


def _unplayable_warnings(part: Part, instrument: Instrument) -> list[str]:
    pitches = [round(note.pitch) for note in part.notes if note.string is None]
    if not pitches:
        return []
    warning = (
        f"the {instrument.name}'s tablature has no place for {len(pitches):,} "
        f"of its {len(part.notes):,} notes"
    )
    if min(pitches) < min(part.open_strings) + part.capo:
        advice = "a lower --capo" if part.capo else "--open-strings"
        return [f"{warning}; they go down to {pitch_name(min(pitches))}, so try {advice}"]
    return [f"{warning}, which are out of one hand's reach"]
