"""Which estimated note answers which reference note, in time and memory linear in the notes.

Notes here are arrays with rows of onset in seconds, offset in seconds and MIDI pitch.
"""

from collections.abc import Iterator

import numpy as np
from mir_eval.transcription import match_notes
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components, maximum_bipartite_matching
from scipy.spatial import KDTree

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.spectrum import pitch_to_hz
from ost_transcribe.errors import InputError
from ost_transcribe.formats.scoring import Scoring

LARGEST_TANGLE = 2500
_MOST_PAIRS = 5_000_000
_NOTES_PER_CALL = 200
_SLACK = 2e-4  # mir_eval rounds time differences to four decimals
_TANGLED = (
    f"more than {LARGEST_TANGLE:,} notes of one pitch follow each other within the tolerances, "
    "which is past the limit"
)


def match(reference: Floats, estimate: Floats, scoring: Scoring, *, offsets: bool) -> Integers:
    """Return mir_eval's matching as rows of (reference index, estimate index)."""
    pairs = [np.empty((0, 2), int)]
    for ours, theirs in _independent_groups(reference, estimate, scoring):
        found = match_notes(
            *_intervals_and_hz(reference[ours]),
            *_intervals_and_hz(estimate[theirs]),
            onset_tolerance=scoring.onset_tolerance,
            pitch_tolerance=scoring.pitch_tolerance,
            offset_ratio=scoring.offset_ratio if offsets else None,
            offset_min_tolerance=scoring.offset_tolerance,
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


def _independent_groups(
    reference: Floats, estimate: Floats, scoring: Scoring
) -> Iterator[tuple[Integers, Integers]]:
    """Yield the indices of small sets of notes that cannot match outside their set.

    mir_eval compares every note with every other, which for a whole recording takes gigabytes.
    """
    near = _neighbours(reference, estimate, scoring.onset_tolerance, scoring.pitch_tolerance)
    count = len(reference) + len(estimate)
    graph = coo_array((near.data, (near.row, near.col + len(reference))), shape=(count, count))
    _, tangles = connected_components(graph, directed=False)
    sizes = np.bincount(tangles)
    if sizes.max(initial=0) > 2 * LARGEST_TANGLE:
        raise InputError(_TANGLED)
    linked = np.flatnonzero(sizes[tangles] > 1)
    groups = (np.cumsum(sizes * (sizes > 1)) // _NOTES_PER_CALL)[tangles[linked]]
    order = np.argsort(groups, kind="stable")
    for members in np.split(linked[order], np.flatnonzero(np.diff(groups[order])) + 1):
        if len(members):
            is_reference = members < len(reference)
            yield members[is_reference], members[~is_reference] - len(reference)


def _neighbours(
    reference: Floats, estimate: Floats, reach_s: float, reach_cents: float
) -> coo_array:
    scale = np.array([reach_s + _SLACK, reach_cents / 100 + _SLACK])
    ours, theirs = (KDTree(notes[:, [0, 2]] / scale) for notes in (reference, estimate))
    if len(reference) and len(estimate) and ours.count_neighbors(theirs, 1, p=np.inf) > _MOST_PAIRS:
        raise InputError(_TANGLED)
    pairs = ours.sparse_distance_matrix(theirs, 1, p=np.inf, output_type="ndarray")
    shape = (len(reference), len(estimate))
    indices = pairs["i"].astype(np.int32), pairs["j"].astype(np.int32)  # as SciPy 1.13 demands
    return coo_array((np.ones(len(pairs), bool), indices), shape=shape)


def _intervals_and_hz(notes: Floats) -> tuple[Floats, Floats]:
    # mir_eval refuses a note of no length.
    offsets_s = np.maximum(notes[:, 1], notes[:, 0] + 1e-6)
    return np.column_stack([notes[:, 0], offsets_s]), pitch_to_hz(notes[:, 2])
