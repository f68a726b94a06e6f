"""Precision, recall and F-measure, and what kind of mistakes were made."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.evaluation.matching import match, match_nearby
from ost_transcribe.evaluation.results import Evaluation, Measure, Mistakes
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

FRAMES_PER_S = 100
_NEAR_MISS_S = 0.15  # how far past the tolerance a note counts as early or late


def score_notes(reference: list[Note], estimate: Piece, scoring: Scoring) -> Evaluation:
    ours, theirs = _as_array(reference), _as_array(estimate.notes)
    matches = match(ours, theirs, scoring, offsets=False)
    with_offsets = match(ours, theirs, scoring, offsets=True)
    return Evaluation(
        note=Measure.from_counts(len(matches), len(ours), len(theirs)),
        note_with_offset=Measure.from_counts(len(with_offsets), len(ours), len(theirs)),
        frame=_frame_measure(ours, theirs),
        errors=_classify(
            np.delete(ours, matches[:, 0], 0), np.delete(theirs, matches[:, 1], 0), scoring
        ),
        reference_notes=len(ours),
        estimated_notes=len(theirs),
        comparison=Comparison(reference, estimate, [(a, b) for a, b in matches.tolist()]),
    )


def note_f_measure(reference: list[Note], estimate: list[Note]) -> float:
    """Return the headline score alone, with the default tolerances."""
    hits = len(match(_as_array(reference), _as_array(estimate), Scoring(), offsets=False))
    return Measure.from_counts(hits, len(reference), len(estimate)).f_measure


def _as_array(notes: list[Note]) -> Floats:
    return np.array([(n.onset_s, n.offset_s, n.pitch) for n in notes], float).reshape(-1, 3)


def _frame_measure(reference: Floats, estimate: Floats) -> Measure:
    ours, theirs = _covered_cells(reference), _covered_cells(estimate)
    either = _covered_cells(np.concatenate([reference, estimate]))
    return Measure.from_counts(ours + theirs - either, ours, theirs)


def _covered_cells(notes: Floats) -> int:
    """Return how many cells of a piano roll the notes fill, without making the roll."""
    frames = np.round(notes[:, :2] * FRAMES_PER_S).astype(np.int64)
    # Lay the pitches' rows end to end, so that one sweep merges all overlaps.
    cells = frames + (np.round(notes[:, 2:]).astype(np.int64) << 32)
    starts, ends = cells[np.argsort(cells[:, 0])].T
    reached = np.maximum.accumulate(np.concatenate([[0], ends]))[:-1]
    return int(np.maximum(ends - np.maximum(starts, reached), 0).sum())


def _classify(missed: Floats, extra: Floats, scoring: Scoring) -> Mistakes:
    """Explain as many of the unmatched notes as possible by a wrong octave or a wrong time."""

    def explain(semitones: int, reach_s: float) -> Floats:
        nonlocal missed, extra
        moved = extra + np.array([0, 0, semitones])
        ours, theirs = match_nearby(
            missed, moved, reach_s=reach_s, reach_cents=scoring.pitch_tolerance
        ).T
        delays_s = extra[theirs, 0] - missed[ours, 0]
        missed, extra = np.delete(missed, ours, 0), np.delete(extra, theirs, 0)
        return delays_s

    delays_s = explain(0, scoring.onset_tolerance + _NEAR_MISS_S)
    octave = sum(len(explain(step, scoring.onset_tolerance)) for step in (12, -12, 24, -24))
    early = int(np.count_nonzero(delays_s < 0))
    return Mistakes(len(missed), len(extra), octave, early, len(delays_s) - early)
