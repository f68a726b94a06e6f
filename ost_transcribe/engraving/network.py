"""The network that says how each played note was probably written. `training.engraving` fits it."""

from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import accumulate, chain, repeat
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.engraving.features import note_features, note_places
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.methods.learned.runtime import open_session
from ost_transcribe.sequences.viterbi import viterbi

POSITIONS = np.unique([tick for step in (6, 8, 9) for tick in range(0, TICKS_PER_BEAT, step)])
"""The ticks of a beat on which a note can start."""
LENGTHS = np.array(
    [
        *(6, 8, 9, 12, 16, 18, 24, 27, 36, 48, 54, 72, 96, 108, 120, 144, 168, 180, 192, 216),
        *(240, 252, 288, 324, 336, 360, 384, 432, 504, 576, 720, 864, 1152),
    ]
)
PLAIN, GRACE, ORNAMENT = range(3)
LINKS = 6
"""How many of the notes before it a note's staff and voice depend on."""
CLASS_COUNTS = {
    "two_voices": 2,
    "role": 3,
    "position": len(POSITIONS),
    "joins": 2,
    "length": len(LENGTHS),
    "legato": 2,
    "spelling": 3,
    "two_stems": 2,
}
OUTPUT_SIZES = (1 + LINKS, 1 + LINKS, *CLASS_COUNTS.values())

_BLOCK_NOTES = 256
_CONTEXT_NOTES = 64


@dataclass(frozen=True)
class Guesses:
    """A row for each note. All but the first two are log probabilities of classes."""

    staff: Floats
    """The log odds of the lower staff, then the pull of each note before: see `likeliest_sides`."""
    voice: Floats
    """The same for the lower voice of its staff."""
    two_voices: Floats
    """Whether its staff has two voices in its bar."""
    role: Floats
    """An ornament is a note of a trill or a mordent other than the written one."""
    position: Floats
    joins: Floats
    """Whether it starts together with the previous note of its staff."""
    length: Floats
    legato: Floats
    """Whether it lasts until the next note of its voice."""
    spelling: Floats
    """Twelve fifths flatter than `spelling.usual_fifths`, the same, or twelve sharper."""
    two_stems: Floats
    """Whether it is also a shorter note of its staff's other voice."""

    @classmethod
    def of_logits(cls, logits: Floats) -> Self:
        staff, voice, *heads = np.split(logits, list(accumulate(OUTPUT_SIZES))[:-1], axis=1)
        return cls(staff, voice, *map(_log_softmax, heads))

    def __getitem__(self, chosen: Booleans | Integers) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))


def guess_notation(played: Performance, timeline: Timeline, sharps: Integers) -> Guesses:
    logits = np.empty((len(played), sum(OUTPUT_SIZES)), np.float32)
    for start in range(0, len(played), _BLOCK_NOTES):
        lead = min(start, _CONTEXT_NOTES)
        seen = slice(start - lead, start + _BLOCK_NOTES + _CONTEXT_NOTES)
        features = note_features(played[seen], timeline, sharps[seen])
        places = note_places(played[seen], timeline)
        (block,) = _session().run(None, {"features": features[None], "places": places[None]})
        logits[start : start + _BLOCK_NOTES] = block[0, lead : lead + _BLOCK_NOTES]
    return Guesses.of_logits(logits)


def likeliest_sides(odds: Floats, groups: Integers, own_weight: float) -> Booleans:
    """Return which notes go on the lower side, choosing all together so that lines stay whole.

    A note's log odds are its first column, plus each later column if the note that many before
    it is on the lower side, or minus it if on the upper. Only notes of one group pull each other.
    Its own odds count again, by `own_weight`, so that a long run cannot follow one wrong note.
    """
    pulls = odds[:, 1:] * (earlier(groups, -1) == groups[:, None])
    # A state holds the sides of the last notes in its bits, with the latest lowest.
    states = np.arange(1 << LINKS)
    signs = (2 * (states >> np.arange(LINKS)[:, None] & 1) - 1).astype(np.float32)
    lower = odds[:, :1] + pulls @ signs
    normalisers = np.logaddexp(0, lower)
    to_upper = len(states) * states + 2 * states % len(states)
    matrix = np.full(len(states) ** 2, -np.inf)

    def transitions(step: int) -> Floats:
        matrix[to_upper] = -normalisers[step]
        matrix[to_upper + 1] = lower[step] - normalisers[step] + own_weight * odds[step, 0]
        return matrix.reshape(len(states), -1)

    opening = [odds[0, 0] * (states & 1)]
    path = viterbi(chain(opening, repeat(np.zeros(len(states)), len(odds) - 1)), transitions)
    return path & 1 == 1


def earlier(values: Integers, missing: int) -> Integers:
    """Return (notes, `LINKS`): the values of the notes before each, the nearest first."""
    padded = np.concatenate([np.full(LINKS, missing), values])
    return sliding_window_view(padded, LINKS)[:-1, ::-1]


def nearest_length(ticks: Integers) -> Integers:
    return np.searchsorted(np.sqrt(LENGTHS[1:] * LENGTHS[:-1]), ticks)


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@cache
def _session() -> Any:
    return open_session((files(__package__) / "notation.onnx").read_bytes())
