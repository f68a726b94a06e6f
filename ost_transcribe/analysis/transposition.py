"""Changing pitches: a whole piece by some semitones, or a line's doubtful notes into the key."""

from dataclasses import replace
from itertools import pairwise

from ost_transcribe.analysis.key_estimation import estimate_keys
from ost_transcribe.errors import InputError
from ost_transcribe.music.key import Key, key_at
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import pitch_name
from ost_transcribe.settings import Settings

_MIDI_PITCHES = range(128)
_IN_TUNE_CENTS = 15
_DELIBERATE_S = 0.25
_LEGATO_OVERLAP_S = 0.1
_MOST_OVERLAPS_IN_A_LINE = 0.1


def transposed(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with its pitched parts, keys and chords moved by `settings.transpose`."""
    if not (semitones := int(settings.transpose)):
        return piece
    for note in piece.notes:
        if round(note.pitch) + semitones not in _MIDI_PITCHES:
            raise InputError(
                f"transpose {semitones} takes the {pitch_name(round(note.pitch))} at "
                f"{note.onset_s:.1f} s out of MIDI's range"
            )
    keys = tuple((time_s, key.transposed(semitones)) for time_s, key in piece.keys)
    chords = tuple(
        chord.transposed(semitones, key_at(keys, chord.onset_s) if keys else None)
        for chord in piece.chords
    )
    moved = piece.map_parts(lambda part: _transposed_part(part, semitones))
    return replace(moved, keys=keys, chords=chords)


def _transposed_part(part: Part, semitones: int) -> Part:
    if not part.instrument.pitched:
        return part
    notes = [replace(n, pitch=n.pitch + semitones, string=None, fret=None) for n in part.notes]
    return replace(part, notes=notes, open_strings=(), capo=0)


def snapped(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with its lines' doubtful notes moved a semitone into the key.

    A note outside the key that is held, in tune and confidently heard stays: it is an accidental.
    """
    if not settings.snap:
        return piece
    given = ((0.0, Key.parse(settings.key)),) if settings.key else piece.keys
    keys = given or estimate_keys(piece.notes, piece.grid)
    return piece.map_parts(lambda part: _snapped_line(part, keys) if _is_line(part) else part)


def _is_line(part: Part) -> bool:
    overlaps = sum(
        min(first.key_up_s - second.onset_s, first.duration_s) > _LEGATO_OVERLAP_S
        for first, second in pairwise(part.notes)
    )
    few_overlaps = overlaps <= _MOST_OVERLAPS_IN_A_LINE * len(part.notes)
    return part.instrument.pitched and (part.instrument.one_line or few_overlaps)


def _snapped_line(part: Part, keys: tuple[tuple[float, Key], ...]) -> Part:
    notes = list(part.notes)
    for index, note in enumerate(notes):
        scale, pitch = key_at(keys, note.onset_s).pitch_classes, round(note.pitch)
        if pitch % 12 in scale or not _is_doubtful(note):
            continue
        neighbours = notes[max(index - 1, 0) : index + 2]
        lean = _cents_off(note) or sum(other.pitch - note.pitch for other in neighbours)
        step = 1 if lean > 0 and pitch + 1 in _MIDI_PITCHES else -1
        notes[index] = replace(
            note,
            pitch=pitch + step,
            cents=_cents_off(note) - 100 * step,
            bends=(),  # they would lead back to the pitch that was sung
            string=None,
            fret=None,
        )
    return replace(part, notes=sorted(notes))


def _is_doubtful(note: Note) -> bool:
    unsure = note.confidence is not None and note.confidence < 0.5
    return unsure or abs(_cents_off(note)) > _IN_TUNE_CENTS or note.duration_s < _DELIBERATE_S


def _cents_off(note: Note) -> float:
    return note.cents + 100 * (note.pitch - round(note.pitch))
