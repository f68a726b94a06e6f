"""Finding the tune."""

from dataclasses import replace
from itertools import groupby
from statistics import median

from ost_transcribe.engraving.performance import Performance
from ost_transcribe.music.instruments import BASS, UNNAMED, VOICE
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece

_FEWEST_SUNG_SHARE = 0.15
_STILL_HELD_S = 0.1
_WIDEST_DROP, _WIDEST_DROP_TO_A_CHORD = 12, 9
_CLOSE_SEMITONES = 5
_PHRASE_GAP_S = 1.5


def tune_of(piece: Piece) -> Part:
    """Return the voice or, where there is little or none of it, the highest part's top line."""
    parts = [part for part in piece.parts if part.instrument.pitched and part.notes]
    if not parts:
        return Part(UNNAMED, [], one_staff=True)
    lines = [replace(part, notes=_top_line(part), pedal=(), one_staff=True) for part in parts]
    most = max(len(line.notes) for line in lines)
    return max(
        lines,
        key=lambda line: (
            len(line.notes) >= _FEWEST_SUNG_SHARE * most,
            line.instrument == VOICE,
            line.instrument != BASS,
            median(note.pitch for note in line.notes),
        ),
    )


def _top_line(part: Part) -> list[Note]:
    """Return each chord's top note, but for the accompaniment under a held or resting tune."""
    played = Performance.of_notes(part.notes)
    rows = zip(played.chords.tolist(), played.indices.tolist(), strict=True)
    line: list[Note] = []
    for _, chord in groupby(rows, lambda row: row[0]):
        *below, note = (part.notes[index] for _, index in chord)
        if line and not part.instrument.one_line:
            drop, last = line[-1].pitch - note.pitch, line[-1]
            under_held_note = drop > 2 and last.key_up_s - note.onset_s > _STILL_HELD_S
            close_chord = below and note.pitch - below[-1].pitch <= _CLOSE_SEMITONES
            widest = _WIDEST_DROP_TO_A_CHORD if close_chord else _WIDEST_DROP
            in_a_rest = drop > widest and note.onset_s - last.key_up_s < _PHRASE_GAP_S
            if under_held_note or in_a_rest:
                continue
        line.append(note)
    return line
