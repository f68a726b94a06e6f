"""Scores of drum hits, beats and the pedal: events in time, with no pitch."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.evaluation.matching import count_matched_events
from ost_transcribe.evaluation.measures import Measure, Scores
from ost_transcribe.evaluation.note_scores import FRAMES_PER_S, frame_measure
from ost_transcribe.formats.beat_table import Beats
from ost_transcribe.music.instruments import DRUM_KIT, DRUM_OF_KEY
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

BEAT_TOLERANCE_S = 0.07
FIRST_SCORED_BEAT_S = 5.0
PRESS_TOLERANCE_S = 0.2


def drum_scores(reference: list[Note], estimate: list[Note], tolerance_s: float) -> Scores:
    """Return the hits of all classes pooled, and each class that the reference plays."""
    counts = {}
    for name in dict.fromkeys(drum.drum_class for drum in DRUM_KIT):
        ours, theirs = (_hits_s(notes, name) for notes in (reference, estimate))
        counts[name] = count_matched_events(ours, theirs, tolerance_s), len(ours), len(theirs)
    played = {f"classes.{name}": count for name, count in counts.items() if count[1]}
    pooled = {"note": tuple(map(sum, zip(*counts.values(), strict=True)))} if played else {}
    return {name: Measure.from_counts(*count) for name, count in (pooled | played).items()}


def beat_scores(reference: Beats, estimate: Beats) -> Scores:
    """Return mir_eval's F-measures. As is usual, the first seconds do not count, if any follow."""
    scores: Scores = {}
    for name, ours, theirs in (
        ("beat", reference.beats_s, estimate.beats_s),
        ("downbeat", reference.downbeats_s, estimate.downbeats_s),
    ):
        if ours:
            first_s = FIRST_SCORED_BEAT_S if ours[-1] >= FIRST_SCORED_BEAT_S else 0
            late = (
                [time_s for time_s in times_s if time_s >= first_s] for times_s in (ours, theirs)
            )
            scores[name] = _event_measure(*late, reach=BEAT_TOLERANCE_S)
    return scores


def pedal_scores(reference: Piece, estimate: Piece) -> Scores:
    ours, theirs = _pedal_frames(reference), _pedal_frames(estimate)
    ours_s, theirs_s = (
        np.array([(down, up, 0) for down, up in spans]).reshape(-1, 3) / FRAMES_PER_S
        for spans in (ours, theirs)
    )
    presses = ([down for down, _ in spans] for spans in (ours, theirs))
    return {
        "pedal": frame_measure(ours_s, theirs_s),
        "pedal_press": _event_measure(*presses, reach=PRESS_TOLERANCE_S * FRAMES_PER_S),
    }


def _event_measure(
    reference: Sequence[float], estimate: Sequence[float], *, reach: float
) -> Measure:
    hits = count_matched_events(reference, estimate, reach)
    return Measure.from_counts(hits, len(reference), len(estimate))


def _hits_s(notes: list[Note], drum_class: str) -> list[float]:
    keys = {key for key, drum in DRUM_OF_KEY.items() if drum.drum_class == drum_class}
    return [note.onset_s for note in notes if round(note.pitch) in keys]


def _pedal_frames(piece: Piece) -> list[list[int]]:
    """Return the first and the end frame of each stretch in which any part's pedal is down."""
    spans: list[list[int]] = []
    for press in sorted({press for part in piece.parts for press in part.pedal}):
        down, up = (round(time_s * FRAMES_PER_S) for time_s in press)
        if spans and down <= spans[-1][1]:
            spans[-1][1] = max(up, spans[-1][1])
        elif down < up:
            spans.append([down, up])
    return spans
