"""Likely tempos for the scores that give none, by regression on those that do."""

import re
from dataclasses import replace

import numpy as np

from training.bars.corpus.score import Score

_WORD_STEMS = (
    "grave|larg|lent|langsam|slow|marche? fun",
    "adagio|sosten|ruhig|tranq|calm|noct",
    "andant|cantab|romanc|berceuse",
    "moderat|modéré|mässig|mäßig|maestoso",
    "allegretto|bewegt|grazioso|moto",
    "allegro|lebhaft|anim|agitat|fuoco|brio",
    "viva|vivo|vif|schnell|rasch|scherz",
    "prest|galop|tarant",
    "val[sz]|wal[ctz]",
    "mazur|ober|kujaw",
    "polon",
    "men[ue]|minu",
    "polka|krakow|marc|marsz",
)
_RIDGE = 2.0
_PLAUSIBLE_QUARTERS_PER_MINUTE = (15, 420)


def with_tempos(scores: list[Score]) -> list[Score]:
    """Return the scores with a tempo in every bar. Give many, so that there is much to learn from.

    A score's tempo is kept only while its metre lasts: later sections often go unmarked.
    """
    sections = [(score, bars) for score in scores for bars in _sections(score)]
    traits = np.array([_traits(*section) for section in sections])
    given = np.log([_given_tempo(*section) for section in sections])
    known = np.isfinite(given)
    gram = traits[known].T @ traits[known] + _RIDGE * np.eye(traits.shape[1])
    usual = given[known].mean()
    guesses = np.exp(
        usual + traits @ np.linalg.solve(gram, traits[known].T @ (given[known] - usual))
    )
    filled = {id(score): replace(score, bars=score.bars.copy()) for score in scores}
    for (score, bars), guess, is_known in zip(sections, guesses, known, strict=True):
        tempos = filled[id(score)].bars["quarters_per_minute"][bars]
        tempos[np.isnan(tempos) | ~is_known] = guess
    return list(filled.values())


def _sections(score: Score) -> list[slice]:
    metres = score.bars[["numerator", "denominator"]]
    edges = [0, *(np.flatnonzero(metres[1:] != metres[:-1]) + 1), len(metres)]
    return list(map(slice, edges, edges[1:]))


def _given_tempo(score: Score, bars: slice) -> float:
    tempos = score.bars["quarters_per_minute"]
    tempo = float(np.median(tempos[bars]))
    inherited = bars.start > 0 and tempo == tempos[bars.start - 1]
    slowest, fastest = _PLAUSIBLE_QUARTERS_PER_MINUTE
    return tempo if slowest < tempo < fastest and not inherited else np.nan


def _traits(score: Score, bars: slice) -> list[float]:
    first, last = score.bars[bars][[0, -1]]
    starts = score.notes["start"]
    starts = starts[(starts >= first["start"]) & (starts < last["start"] + last["length"])]
    gaps = np.diff(np.unique([*starts, first["start"] - 1, last["start"] + last["length"]]))
    words = score.words.lower() if bars.start == 0 else ""
    numerator, denominator = first["numerator"], first["denominator"]
    return [
        1,
        *np.log(np.quantile(gaps, (0.1, 0.5, 0.9))),
        np.log(gaps.mean()),
        "voice" in score.staves,
        numerator == 3,
        numerator in (6, 9, 12),
        denominator == 2,
        denominator >= 8,
        *(re.search(stems, words) is not None for stems in _WORD_STEMS),
    ]
