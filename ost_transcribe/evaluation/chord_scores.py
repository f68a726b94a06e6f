"""The share of the labelled time in which the chord is right, by mir_eval's comparisons."""

from collections import defaultdict

import mir_eval.chord
import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.measures import Scores
from ost_transcribe.music.chord import NO_CHORD, UNKNOWN_CHORD, Chord

_COMPARISONS = ("root", "majmin", "majmin_inv", "sevenths", "mirex")


def chord_scores(reference: tuple[Chord, ...], estimate: tuple[Chord, ...]) -> Scores:
    """Time that the reference leaves open does not count. The estimate has no chord there."""
    edges_s = np.unique([(chord.onset_s, chord.offset_s) for chord in (*reference, *estimate)])
    middles_s = (edges_s[1:] + edges_s[:-1]) / 2
    pairs = zip(
        _labels_at(middles_s, reference, UNKNOWN_CHORD),
        _labels_at(middles_s, estimate, NO_CHORD),
        strict=True,
    )
    lengths_s: defaultdict[tuple[str, str], float] = defaultdict(float)
    for pair, length_s in zip(pairs, np.diff(edges_s).tolist(), strict=True):
        lengths_s[pair] += length_s
    weights = np.array(list(lengths_s.values()))
    scores: Scores = {}
    for name in _COMPARISONS if lengths_s else ():
        try:
            right = getattr(mir_eval.chord, name)(*map(list, zip(*lengths_s, strict=True)))
        except mir_eval.chord.InvalidChordException as error:
            raise InputError(f"a chord cannot be scored: {error.message}") from None
        if (counts := right >= 0).any():
            scores[f"chords.{name}"] = float(np.average(right[counts], weights=weights[counts]))
    return scores


def _labels_at(times_s: Floats, chords: tuple[Chord, ...], otherwise: str) -> list[str]:
    latest = np.searchsorted([chord.onset_s for chord in chords], times_s, side="right") - 1
    return [
        chords[index].label if index >= 0 and time_s < chords[index].offset_s else otherwise
        for index, time_s in zip(latest, times_s, strict=True)
    ]
