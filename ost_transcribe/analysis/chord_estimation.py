"""The chords of a piece: a small network rates them on each beat, and Viterbi joins them up."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import resources
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from ost_transcribe.analysis.chroma import Segments, chroma_features, note_rows
from ost_transcribe.arrays import Floats
from ost_transcribe.music.chord import NO_CHORD, QUALITIES, Chord, Harmony
from ost_transcribe.music.key import Key, key_at
from ost_transcribe.music.piece import Piece
from ost_transcribe.sequences.viterbi import viterbi
from ost_transcribe.settings import Settings

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

NAMED_QUALITIES = "maj min 7 maj7 min7 sus2 sus4 dim dim7 hdim7 aug".split()  # noqa: SIM905
VOCABULARY = (*(Harmony(7 * root % 12, q) for q in NAMED_QUALITIES for root in range(12)), None)
"""In the order of the network's outputs. The last is no chord."""
MODEL_FILE = "chords.onnx"
NO_CHORDS = "no chords were found; a tune alone has none"

# In log probability. The network has already weighed the beats around, so these are small:
# they keep a doubtful beat from getting a symbol of its own.
_CHANGE_COST = 2.0
_INVERSION_COST = 0.7
_SHORTEST_REST_S = 0.7
_BLOCK_SEGMENTS = 768
_MARGIN_SEGMENTS = 80  # as far as the features and the network see together


def with_chords(piece: Piece, settings: Settings) -> Piece:
    if piece.chords or not (settings.wants_chords and piece.notes):
        return piece
    chords = estimate_chords(piece, _network())
    warnings = () if any(chord.harmony for chord in chords) else (NO_CHORDS,)
    return replace(piece, chords=chords, warnings=piece.warnings + warnings)


def estimate_chords(piece: Piece, network: "InferenceSession") -> tuple[Chord, ...]:
    """Return chords that cover the piece without gaps, spelt in its keys."""
    segments = Segments.of(piece)
    blocks = _rated_blocks(note_rows(piece), segments, network)
    chord_scores, bass_scores = map(np.concatenate, zip(*blocks, strict=True))
    path = viterbi(chord_scores, -_CHANGE_COST * (1 - np.eye(len(VOCABULARY), dtype=np.float32)))
    starts = np.flatnonzero(np.diff(path, prepend=-1))
    keys = piece.keys or ((0.0, Key(0, minor=False)),)
    labels: list[str] = []
    for start, scores in zip(starts, np.split(bass_scores, starts[1:]), strict=True):
        if harmony := VOCABULARY[path[start]]:
            harmony = harmony.spelt_in(key_at(keys, segments.edges_s[start]))
            labels += [inversion.label for inversion in _inversions(harmony, scores)]
        else:
            labels += [NO_CHORD] * len(scores)
    return _joined(labels, segments.edges_s, piece)


@cache
def _network() -> "InferenceSession":
    from ost_transcribe.methods.learned.runtime import open_session

    return open_session((resources.files(__package__) / MODEL_FILE).read_bytes())


def _rated_blocks(
    notes: Floats, segments: Segments, network: "InferenceSession"
) -> Iterator[list[Floats]]:
    """Yield the chords' and the bass's log probabilities, in blocks so that memory stays small."""
    for start in range(0, len(segments), _BLOCK_SEGMENTS):
        first = max(start - _MARGIN_SEGMENTS, 0)
        block = segments.between(first, start + _BLOCK_SEGMENTS + _MARGIN_SEGMENTS)
        outputs = network.run(None, {"chroma": chroma_features(notes, block)[None]})
        yield [scores[0, start - first :][:_BLOCK_SEGMENTS] for scores in outputs]


def _inversions(harmony: Harmony, bass_scores: Floats) -> list[Harmony]:
    """Return the chord over its bass in each segment."""
    options = [replace(harmony, bass_degree=d) for d in QUALITIES[harmony.quality].degrees]
    scores = bass_scores[:, [option.bass_class for option in options]]
    scores[:, 1:] -= _INVERSION_COST
    path = viterbi(scores, -2 * _CHANGE_COST * (1 - np.eye(len(options))))
    return [options[index] for index in path]


def _joined(labels: list[str], edges_s: Floats, piece: Piece) -> tuple[Chord, ...]:
    """Return a chord for each run of one label, from the piece's start to its end."""
    end_s = max(piece.duration_s, max(note.offset_s for note in piece.notes))
    times_s = np.clip([piece.start_s, *edges_s, end_s], piece.start_s, end_s).round(4).tolist()
    before = labels[0] if times_s[1] - piece.start_s < _SHORTEST_REST_S else NO_CHORD
    after = labels[-1] if end_s - times_s[-2] < _SHORTEST_REST_S else NO_CHORD
    spans = zip(times_s, times_s[1:], [before, *labels, after], strict=False)
    runs = groupby((span for span in spans if span[1] > span[0]), key=lambda span: span[2])
    joined = ((label, list(run)) for label, run in runs)
    return tuple(Chord(run[0][0], run[-1][1], label) for label, run in joined)
