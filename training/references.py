"""Judging a transcription by a real recording's reference, whose labels have limits."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ost_transcribe import Note, evaluate
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import hz_to_pitch
from ost_transcribe.evaluation.matching import match_nearby
from ost_transcribe.music.instruments import DRUM_KIT, DRUM_OF_KEY, UNNAMED, VOICE, Instrument
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import A4_PITCH

_ONSET_TOLERANCE_S = 0.05
_SUNG_ONSET_TOLERANCE_S = 0.1  # in a mix, sung onsets are labelled loosely
_CLASS_KEYS = {
    key: next(each.key for each in DRUM_KIT if each.drum_class == drum.drum_class)
    for key, drum in DRUM_OF_KEY.items()
}


def figures(reference: Piece, heard: Piece) -> dict[str, float]:
    """Return `evaluate`'s figures. A lone singer's are also given as the voice's."""
    heard = _as_labelled(heard, reference)
    found = evaluate(reference, heard).figures
    if _tolerance_s(reference, VOICE) != _ONSET_TOLERANCE_S:
        loose = evaluate(reference, heard, onset_tolerance=_SUNG_ONSET_TOLERANCE_S).figures
        return found | {name: value for name, value in loose.items() if ".voice." in name}
    if [part.instrument for part in heard.parts] == [VOICE]:
        return found | {f"instruments.voice.{name}": value for name, value in found.items()}
    return found


def judged_notes(reference: Piece, heard: Piece) -> Iterator[tuple[Instrument, float, bool]]:
    """Yield each heard note's instrument and confidence, and whether the reference has it."""
    for part in _as_labelled(heard, reference).parts:
        labelled = (part.instrument, UNNAMED) if part.instrument.pitched else (part.instrument,)
        truth = [note for p in reference.parts if p.instrument in labelled for note in p.notes]
        if truth and part.notes:
            ours, theirs = (_rows(notes, part.instrument) for notes in (truth, part.notes))
            reach_s = _tolerance_s(reference, part.instrument)
            right = set(match_nearby(ours, theirs, reach_s=reach_s, reach_cents=50)[:, 1].tolist())
            for index, note in enumerate(part.notes):
                yield part.instrument, note.confidence or 0, index in right


def _as_labelled(heard: Piece, reference: Piece) -> Piece:
    """Return the parts that the reference labels, at their true pitches if it measures those."""
    named = {part.instrument for part in reference.parts}
    parts = [part for part in heard.parts if named & {part.instrument, UNNAMED}]
    if any(note.pitch % 1 for note in reference.notes):
        sharp = float(hz_to_pitch(heard.tuning_hz)) - A4_PITCH
        parts = [_sharpened(part, sharp) if part.instrument.pitched else part for part in parts]
    return replace(heard, parts=parts)


def _sharpened(part: Part, semitones: float) -> Part:
    return replace(part, notes=[replace(note, pitch=note.pitch + semitones) for note in part.notes])


def _tolerance_s(reference: Piece, instrument: Instrument) -> float:
    in_a_mix = instrument is VOICE and any(part.instrument is VOICE for part in reference.parts)
    return _SUNG_ONSET_TOLERANCE_S if in_a_mix else _ONSET_TOLERANCE_S


def _rows(notes: list[Note], instrument: Instrument) -> Floats:
    """Return onsets, offsets and pitches. All the drums of a class get one key."""
    keys = {} if instrument.pitched else _CLASS_KEYS
    return np.array([(n.onset_s, n.offset_s, keys.get(round(n.pitch), n.pitch)) for n in notes])
