"""Scoring an estimate on all that its reference annotates."""

from dataclasses import replace

from ost_transcribe.arrays import Integers
from ost_transcribe.evaluation.annotation import Annotation
from ost_transcribe.evaluation.chord_scores import chord_scores
from ost_transcribe.evaluation.event_scores import beat_scores, drum_scores, pedal_scores
from ost_transcribe.evaluation.matching import match
from ost_transcribe.evaluation.measures import Measure, Mistakes, Scores
from ost_transcribe.evaluation.note_scores import NoteMatching, as_array
from ost_transcribe.evaluation.results import Evaluation
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.formats.comparison import Comparison, Pairs
from ost_transcribe.music.instruments import (
    INSTRUMENTS,
    UNNAMED,
    Instrument,
    instrument_of_program,
)
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece


def score(reference: Annotation, estimate: Annotation, tolerances: Tolerances) -> Evaluation:
    truth, guess = reference.piece, estimate.piece
    others = _instrument_scores(truth, guess, tolerances) if estimate.has_notes else {}
    others |= beat_scores(reference.beats, estimate.beats)
    others |= chord_scores(truth.chords, guess.chords) if truth.chords else {}
    if others and not (truth.notes and estimate.has_notes):
        return Evaluation(scores=others, comparison=Comparison([], guess, []))

    matching = NoteMatching(truth.notes, guess.notes, tolerances)
    scores = matching.strict_scores() | matching.lenient_scores() | matching.velocity_scores()
    if any(part.pedal for part in truth.parts):
        scores |= pedal_scores(truth, guess)
        scores["note_with_release"] = _release_measure(truth.notes, guess.notes, tolerances)
    matches = _listed(matching.matches)
    near_misses = {kind: _listed(pairs) for kind, pairs in matching.near_misses().items()}
    counts = {kind: len(pairs) for kind, pairs in near_misses.items()}
    paired = len(matches) + sum(counts.values())
    return Evaluation(
        scores=scores | others,
        errors=Mistakes(len(truth.notes) - paired, len(guess.notes) - paired, **counts),
        reference_notes=len(truth.notes),
        estimated_notes=len(guess.notes),
        comparison=Comparison(truth.notes, guess, matches, near_misses),
        warnings=() if truth.notes else ("the reference holds no notes",),
    )


def note_f_measure(reference: list[Note], estimate: list[Note]) -> float:
    """Return the headline score alone, with the default tolerances."""
    hits = len(match(as_array(reference), as_array(estimate), Tolerances(), offsets=False))
    return Measure.from_counts(hits, len(reference), len(estimate)).f_measure


def _listed(pairs: Integers) -> Pairs:
    return [(ours, theirs) for ours, theirs in pairs.tolist()]


def _instrument_scores(truth: Piece, guess: Piece, tolerances: Tolerances) -> Scores:
    """Score the instruments that the reference names, since others may sound without labels."""
    scores: Scores = {}
    guess = guess.map_parts(_named_by_program)
    for name, instrument in INSTRUMENTS.items():
        if not (ours := _played_by(instrument, truth)):
            continue
        theirs = _played_by(instrument, guess)
        if instrument.pitched:
            found = NoteMatching(ours, theirs, tolerances).strict_scores()
        else:
            found = drum_scores(ours, theirs, tolerances.onset_tolerance)
        scores |= {f"instruments.{name}.{kind}": value for kind, value in found.items()}
    return scores


def _named_by_program(part: Part) -> Part:
    """Return a nameless part as any other reader of its MIDI would take it."""
    if part.instrument != UNNAMED:
        return part
    return replace(part, instrument=instrument_of_program(part.program))


def _played_by(instrument: Instrument, piece: Piece) -> list[Note]:
    return [note for part in piece.parts if part.instrument == instrument for note in part.notes]


def _release_measure(
    reference: list[Note], estimate: list[Note], tolerances: Tolerances
) -> Measure:
    ours, theirs = as_array(reference), as_array(estimate)
    ours[:, 1], theirs[:, 1] = ([n.key_up_s for n in notes] for notes in (reference, estimate))
    hits = len(match(ours, theirs, tolerances, offsets=True))
    return Measure.from_counts(hits, len(ours), len(theirs))
