"""Fitting each method to the instrument, and scoring it on stretches that the fit never saw."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from ost_transcribe.arrays import Floats
from ost_transcribe.calibration.cues import find_candidates, fit_cue_weights
from ost_transcribe.calibration.segments import Segment
from ost_transcribe.evaluation.metrics import note_f_measure
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.pipeline import Hearing
from ost_transcribe.settings import DEFAULT_SENSITIVITY, OST_METHODS, Settings

_SENSITIVITIES = np.array([DEFAULT_SENSITIVITY, 0.4, 0.6, 0.3, 0.7])
_LEAST_GAIN = 0.004
_CONFIDENCE = 0.975  # by Student's t, since there may be only three stretches


@dataclass(frozen=True)
class MethodFit:
    f_before: float
    f_after: float
    sensitivity: float | None = None
    cue_weights: Floats | None = None


def fit_method(
    method: str, segments: list[Segment], prior: Dictionary, unseen: list[Dictionary]
) -> MethodFit:
    """`unseen[fold]` is the dictionary that was fitted without that fold."""
    before = np.mean([_scores(segment, prior, method, [None]) for segment in segments])
    pieces = [segment for segment in segments if segment.has_reference]
    cue_weights = None
    if pieces and method in OST_METHODS:
        found = {piece: find_candidates(piece, unseen[piece.fold], method) for piece in pieces}
        cue_weights = fit_cue_weights(list(found.values()))
        unseen = [
            replace(
                dictionary,
                cue_weights={method: fit_cue_weights([found[p] for p in pieces if p.fold != fold])},
            )
            for fold, dictionary in enumerate(unseen)
        ]
    tried = _SENSITIVITIES.tolist() if pieces else [None]
    table = np.array(
        [_scores(segment, unseen[segment.fold], method, tried) for segment in segments]
    )
    folds = np.array([segment.fold for segment in segments])
    is_piece = np.array([segment.has_reference for segment in segments])
    after = np.mean(
        [
            row[_choose(table[is_piece & (folds != fold)])]
            for row, fold in zip(table, folds, strict=True)
        ]
    )
    return MethodFit(float(before), float(after), tried[_choose(table[is_piece])], cue_weights)


def _choose(table: Floats) -> int:
    """Return the column of the best sensitivity, or the default's unless its lead is sure."""
    if len(table) < 2:
        return 0
    gains = table - table[:, :1]
    standard_error = gains.std(axis=0, ddof=1) / np.sqrt(len(table))
    assured = gains.mean(axis=0) - stdtrit(len(table) - 1, _CONFIDENCE) * standard_error
    return int(assured.argmax()) if assured.max() > _LEAST_GAIN else 0


def _scores(
    segment: Segment, dictionary: Dictionary, method: str, sensitivities: list[float | None]
) -> list[float]:
    """Return the note F-measure at each sensitivity."""
    settings = Settings(method=method, dictionary=dictionary, tuning=segment.a4_hz, one_track=True)
    hearing = Hearing(segment.samples, settings)
    found = (hearing.piece(sensitivity=sensitivity).notes for sensitivity in sensitivities)
    owned = ([note for note in notes if segment.owns(note.onset_s)] for notes in found)
    return [note_f_measure(segment.own_notes, notes) for notes in owned]
