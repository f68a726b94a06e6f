"""Scores of pitched notes, and what kind of mistakes were made."""

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.evaluation.matching import (
    ROUNDING_S,
    count_matched_events,
    count_octave_blind_matches,
    match,
    match_nearby,
)
from ost_transcribe.evaluation.measures import Measure, Scores
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.music.notes import Note

FRAMES_PER_S = 100
_NEAR_MISS_S = 0.15  # how far past the tolerance a note counts as early or late
_VELOCITY_TOLERANCE = 0.1  # of the reference's range


class NoteMatching:
    def __init__(self, reference: list[Note], estimate: list[Note], tolerances: Tolerances) -> None:
        self._ours, self._theirs = as_array(reference), as_array(estimate)
        self._velocities = [
            np.array([n.velocity for n in notes]) for notes in (reference, estimate)
        ]
        self._tolerances = tolerances
        self.matches = match(self._ours, self._theirs, tolerances, offsets=False)
        self._with_offsets = match(self._ours, self._theirs, tolerances, offsets=True)

    def strict_scores(self) -> Scores:
        return {
            "note": self._measure(len(self.matches)),
            "note_with_offset": self._measure(len(self._with_offsets)),
            "frame": frame_measure(self._ours, self._theirs),
        }

    def lenient_scores(self) -> Scores:
        reach_s = self._tolerances.onset_tolerance + ROUNDING_S
        onsets = count_matched_events(self._ours[:, 0], self._theirs[:, 0], reach_s)
        classes = count_octave_blind_matches(self._ours, self._theirs, self._tolerances)
        return {"onset_only": self._measure(onsets), "octave_blind": self._measure(classes)}

    def velocity_scores(self) -> Scores:
        """Return nothing where the reference has one velocity throughout, as one without does."""
        ours, theirs = self._velocities
        if len(set(ours)) < 2:
            return {}
        paired = ours[self.matches[:, 0]], theirs[self.matches[:, 1]]
        both_vary = all(len(set(velocities)) > 1 for velocities in paired)
        return {
            "velocity": self._measure(self._count_as_loud(self.matches)),
            "velocity_with_offset": self._measure(self._count_as_loud(self._with_offsets)),
            "velocity_correlation": float(np.corrcoef(*paired)[0, 1]) if both_vary else 0.0,
        }

    def near_misses(self) -> dict[str, Integers]:
        """Pair as many unmatched notes as a wrong time or a wrong octave explains, by the kind."""
        tolerances, taken = self._tolerances, [self.matches]

        def explain(semitones: int, reach_s: float) -> Integers:
            ours, theirs = np.concatenate(taken).T
            missed = np.delete(np.arange(len(self._ours)), ours)
            extra = np.delete(np.arange(len(self._theirs)), theirs)
            moved = self._theirs[extra] + np.array([0, 0, semitones])
            found = match_nearby(
                self._ours[missed], moved, reach_s=reach_s, reach_cents=tolerances.pitch_tolerance
            )
            taken.append(np.column_stack([missed[found[:, 0]], extra[found[:, 1]]]))
            return taken[-1]

        mistimed = explain(0, tolerances.onset_tolerance + _NEAR_MISS_S)
        octave = [explain(step, tolerances.onset_tolerance) for step in (12, -12, 24, -24)]
        early = self._theirs[mistimed[:, 1], 0] < self._ours[mistimed[:, 0], 0]
        return {
            "octave": np.concatenate(octave),
            "early": mistimed[early],
            "late": mistimed[~early],
        }

    def _measure(self, hits: int) -> Measure:
        return Measure.from_counts(hits, len(self._ours), len(self._theirs))

    def _count_as_loud(self, matches: Integers) -> int:
        """Count as mir_eval does, after the straight line that best maps one scale to the other."""
        ours, theirs = self._velocities
        wanted = ((ours - ours.min()) / max(np.ptp(ours), 1))[matches[:, 0]]
        terms = np.column_stack([theirs[matches[:, 1]], np.ones(len(matches))])
        fitted = terms @ np.linalg.lstsq(terms, wanted)[0]
        return int(np.count_nonzero(np.abs(fitted - wanted) < _VELOCITY_TOLERANCE))


def as_array(notes: list[Note]) -> Floats:
    return np.array([(n.onset_s, n.offset_s, n.pitch) for n in notes], float).reshape(-1, 3)


def frame_measure(reference: Floats, estimate: Floats) -> Measure:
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
