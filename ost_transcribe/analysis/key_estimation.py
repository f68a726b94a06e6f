"""The key signatures of a piece, and where they change.

A small network scores each signature in each bar from the pitch classes around it, the same way
for all twelve. `training.engraving` fits it. A passing modulation keeps the signature.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.sequences.viterbi import viterbi
from ost_transcribe.settings import Settings

SIGNATURES = np.arange(-6, 6)
CHANGE_COST = 12.0
"""In nats. `python -m training.engraving keys` shows what other costs do."""

_USUAL_BAR_S = 2.0
_EARLY_S = 0.06
_BLUR_BARS, _MOVE_COST = 2, 0.3
_WINDOWS_BARS = ((0, 1), (-3, 0), (1, 4), (-12, 0), (0, 12))
# How often each degree occurs, in D. Temperley's count of the Kostka-Payne corpus.
_PROFILES = {
    False: (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400),
    True: (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330),
}
_BASS_BONUS = 0.04


def with_keys(piece: Piece, settings: Settings) -> Piece:
    """Return the piece in the user's key or, where it has bars, in the estimated ones."""
    if settings.key:
        return replace(piece, keys=((0.0, Key.parse(settings.key).transposed(settings.transpose)),))
    if piece.keys or not settings.wants_grid:
        return piece
    return replace(piece, keys=estimate_keys(piece.notes, piece.grid))


def estimate_keys(notes: list[Note], grid: Grid | None) -> tuple[tuple[float, Key], ...]:
    """Return each key after the time from which it holds, which is a bar line if there are any."""
    if not notes:
        return ((0.0, Key(0, minor=False)),)
    onsets_s, held_s, pitches = np.array(
        [(note.onset_s, note.key_up_s - note.onset_s, round(note.pitch)) for note in notes]
    ).T
    lines_s = np.arange(0, onsets_s.max() + _USUAL_BAR_S, _USUAL_BAR_S)
    if grid:
        lines_s = np.array(grid.beats_s)[list(grid.downbeats)]
    bars = np.searchsorted(lines_s[1:], onsets_s + _EARLY_S)
    used, bars = np.unique(bars, return_inverse=True)
    presence, basses = bar_profiles(bars, held_s, pitches.astype(int))
    path = signature_path(signature_scores(key_features(presence, basses), _weights()))
    path = _with_exact_changes(path, presence)
    edges = [*np.flatnonzero(np.diff(path, prepend=-1)).tolist(), len(path)]
    return tuple(
        (
            float(lines_s[used[first]]) if first else 0.0,
            _with_mode(int(SIGNATURES[path[first]]), presence[first:end], basses[first:end]),
        )
        for first, end in pairwise(edges)
    )


def bar_profiles(bars: Integers, held_s: Floats, pitches: Integers) -> tuple[Floats, Floats]:
    """Return how much of each pitch class each bar has, and which is its lowest note's."""
    count = bars.max() + 1
    weights = np.sqrt(held_s.clip(0.1, 1))
    presence = np.bincount(12 * bars + pitches % 12, weights, 12 * count).reshape(count, 12)
    lowest = np.full(count, pitches.max())
    np.minimum.at(lowest, bars, pitches)
    return presence.astype(float), np.eye(12)[lowest % 12]


def key_features(presence: Floats, basses: Floats) -> Floats:
    """Return (bars, profiles, 12): the music around each bar, and at the piece's two ends."""
    bars, count = np.arange(len(presence)), len(presence)
    zeros = 0 * bars
    windows = [(bars + start, bars + end) for start, end in _WINDOWS_BARS]
    windows += [(zeros + start, zeros + end) for start, end in ((0, count), (0, 2), (0, 6))]
    windows.append((zeros + count - 2, zeros + count))
    profiles = []
    for amounts in (np.sqrt(presence), basses):
        totals = np.cumsum(np.vstack([np.zeros(12), amounts]), axis=0)
        for starts, ends in windows:
            sums = totals[ends.clip(0, count)] - totals[starts.clip(0, count)]
            profiles.append(2 * np.sqrt(sums / (sums.sum(axis=1, keepdims=True) + 0.5)))
    profiles.append(profiles[len(_WINDOWS_BARS) + 2] * np.exp(-bars / 16)[:, None])
    return np.stack(profiles, axis=1).astype(np.float32)


def signature_scores(features: Floats, weights: Mapping[str, Floats]) -> Floats:
    """Return (bars, signatures), as log probabilities but for a constant in each bar."""
    turned = (np.roll(features, -7 * n, axis=2).reshape(len(features), -1) for n in SIGNATURES)
    hidden = (np.maximum(x @ weights["hidden"].T + weights["bias"], 0) for x in turned)
    return np.column_stack([units @ weights["output"] for units in hidden])


def signature_path(scores: Floats, change_cost: float = CHANGE_COST) -> Integers:
    return viterbi(scores, -change_cost * (1 - np.eye(len(SIGNATURES))))


def _with_exact_changes(path: Integers, presence: Floats) -> Integers:
    """Move each change to the nearby bar that needs the fewest accidentals: the network blurs."""
    in_signature = (7 * np.arange(12)[:, None] - SIGNATURES + 1) % 12 < 7
    fits = presence @ in_signature
    exact = path.copy()
    edges = [0, *(np.flatnonzero(np.diff(path)) + 1).tolist(), len(path)]
    for opening, change, end in zip(edges, edges[1:], edges[2:], strict=False):
        first = max(change - _BLUR_BARS, (opening + change + 1) // 2)
        last = min(change + _BLUR_BARS, (change + end) // 2)
        old, new = path[change - 1], path[change]
        gains = np.cumsum([0, *(fits[first:last, old] - fits[first:last, new])])
        best = first + np.argmax(gains - _MOVE_COST * abs(np.arange(first, last + 1) - change))
        exact[first:best], exact[best:last] = old, new
    return exact


def _with_mode(sharps: int, presence: Floats, basses: Floats) -> Key:
    """Return the major or its relative minor. The opening and closing bass settle close cases."""
    amounts = np.sqrt(presence.sum(axis=0))
    amounts = (amounts - amounts.mean()) / (amounts.std() + 1e-9)

    def fit(minor: bool) -> float:
        tonic = 7 * (sharps + 3 * minor) % 12
        profile = np.sqrt(np.roll(_PROFILES[minor], tonic))
        likeness = np.mean(amounts * profile) / profile.std()
        return float(likeness + _BASS_BONUS * basses[[0, -1], tonic].sum())

    return Key(sharps, max((False, True), key=fit)).simplest


@cache
def _weights() -> dict[str, Floats]:
    with (files(__package__) / "keys.npz").open("rb") as file, np.load(file) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays}
