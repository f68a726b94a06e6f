"""Which estimated note answers which reference note, in time and memory linear in the notes.

Notes here are arrays with rows of onset in seconds, offset in seconds and MIDI pitch.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from mir_eval.transcription import match_notes
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching
from scipy.spatial import KDTree

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.spectrum import pitch_to_hz
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.music.notes import LONGEST_RECORDING_S

LONGEST_CHAIN = 2500
_MOST_PAIRS = 5_000_000
_NOTES_PER_CALL = 200
ROUNDING_S = 5e-5  # mir_eval rounds the differences of notes' times to four decimals
_SLACK = 4 * ROUNDING_S
_TOO_DENSE = (
    f"more than {LONGEST_CHAIN:,} notes of one pitch follow each other within the tolerances, "
    "which is past the limit"
)


def match(
    reference: Floats, estimate: Floats, tolerances: Tolerances, *, offsets: bool
) -> Integers:
    """Return mir_eval's matching as rows of (reference index, estimate index)."""
    pairs = [np.empty((0, 2), int)]
    for ours, theirs in _independent_groups(reference, estimate, tolerances):
        found = match_notes(
            *_intervals_and_hz(reference[ours]),
            *_intervals_and_hz(estimate[theirs]),
            onset_tolerance=tolerances.onset_tolerance,
            pitch_tolerance=tolerances.pitch_tolerance,
            offset_ratio=tolerances.offset_ratio if offsets else None,
            offset_min_tolerance=tolerances.offset_tolerance,
        )
        local = np.array(found, int).reshape(-1, 2)
        pairs.append(np.column_stack([ours[local[:, 0]], theirs[local[:, 1]]]))
    return np.concatenate(pairs)


def match_nearby(
    reference: Floats, estimate: Floats, *, reach_s: float, reach_cents: float
) -> Integers:
    """Return a largest matching of notes whose onsets and pitches lie within reach."""
    graph = csr_array(_neighbours(reference, estimate, reach_s, reach_cents))
    partners = maximum_bipartite_matching(graph, perm_type="column")
    return np.column_stack([np.flatnonzero(partners >= 0), partners[partners >= 0]])


def count_octave_blind_matches(reference: Floats, estimate: Floats, tolerances: Tolerances) -> int:
    """Return the size of a largest matching in which pitches an octave apart are the same."""
    reach_s, reach_cents = tolerances.onset_tolerance, tolerances.pitch_tolerance
    near = _neighbours(reference, estimate, reach_s, reach_cents, octave_blind=True)
    delays_s, _, semitones = (estimate[near.col] - reference[near.row]).T
    is_hit = (np.abs(delays_s) <= reach_s + ROUNDING_S) & (
        100 * np.abs((semitones + 6) % 12 - 6) <= reach_cents + 1e-6
    )
    graph = csr_array((near.data[is_hit], (near.row[is_hit], near.col[is_hit])), shape=near.shape)
    return int(np.count_nonzero(maximum_bipartite_matching(graph) >= 0))


def count_matched_events(
    reference: Sequence[float] | Floats, estimate: Sequence[float] | Floats, reach: float
) -> int:
    """Return the size of a largest matching of times. On a line, taking the earliest is best."""
    times, hits = sorted(reference), 0
    free = 0
    for time in sorted(estimate):
        while free < len(times) and times[free] < time - reach:
            free += 1
        if free < len(times) and times[free] <= time + reach:
            hits, free = hits + 1, free + 1
    return hits


def _independent_groups(
    reference: Floats, estimate: Floats, tolerances: Tolerances
) -> Iterator[tuple[Integers, Integers]]:
    """Yield the indices of small sets of notes that cannot match outside their set.

    mir_eval compares every note with every other, which for a whole recording takes gigabytes.
    """
    near = _neighbours(reference, estimate, tolerances.onset_tolerance, tolerances.pitch_tolerance)
    count = len(reference) + len(estimate)
    graph = coo_array((near.data, (near.row, near.col + len(reference))), shape=(count, count))
    _, components = connected_components(graph, directed=False)
    sizes = np.bincount(components)
    if sizes.max(initial=0) > 2 * LONGEST_CHAIN:
        raise InputError(_TOO_DENSE)
    linked = np.flatnonzero(sizes[components] > 1)
    groups = (np.cumsum(sizes * (sizes > 1)) // _NOTES_PER_CALL)[components[linked]]
    order = np.argsort(groups, kind="stable")
    for members in np.split(linked[order], np.flatnonzero(np.diff(groups[order])) + 1):
        if len(members):
            is_reference = members < len(reference)
            yield members[is_reference], members[~is_reference] - len(reference)


def _neighbours(
    reference: Floats,
    estimate: Floats,
    reach_s: float,
    reach_cents: float,
    *,
    octave_blind: bool = False,
) -> coo_array:
    scale = np.array([reach_s + _SLACK, reach_cents / 100 + _SLACK])
    points = [notes[:, [0, 2]] / scale for notes in (reference, estimate)]
    period = None
    if octave_blind:
        period = np.array([2 * LONGEST_RECORDING_S, 12]) / scale
        points = [np.abs(each) % period for each in points]
    ours, theirs = (KDTree(each, boxsize=period) for each in points)
    if len(reference) and len(estimate) and ours.count_neighbors(theirs, 1, p=np.inf) > _MOST_PAIRS:
        raise InputError(_TOO_DENSE)
    pairs = ours.sparse_distance_matrix(theirs, 1, p=np.inf, output_type="ndarray")
    shape = (len(reference), len(estimate))
    indices = pairs["i"].astype(np.int32), pairs["j"].astype(np.int32)  # as SciPy 1.13 demands
    return coo_array((np.ones(len(pairs), bool), indices), shape=shape)


def _intervals_and_hz(notes: Floats) -> tuple[Floats, Floats]:
    # mir_eval refuses a note of no length.
    offsets_s = np.maximum(notes[:, 1], notes[:, 0] + 1e-6)
    return np.column_stack([notes[:, 0], offsets_s]), pitch_to_hz(notes[:, 2])
