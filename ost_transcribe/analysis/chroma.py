"""What the chord network sees: each part's pitch classes, segment by segment."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.music.instruments import BASS, VOICE
from ost_transcribe.music.piece import Piece

CHANNELS = 21
_PITCHES = 132  # whole octaves
_REGISTERS = (slice(0, 4), slice(4, 5), slice(5, None))  # below C3, up to C4, and the rest
_EARLY_S = 0.04  # a strum begins ahead of its beat
_CONTEXT_SEGMENTS = 32
_SHORTEST_SEGMENT_S = 0.22
_LONGEST_SEGMENT_S = 1.0


@dataclass(frozen=True)
class Segments:
    """The stretches that each get one chord: beats, or without them the gaps between onsets."""

    edges_s: Floats
    on_downbeat: Booleans

    @classmethod
    def of(cls, piece: Piece) -> "Segments":
        if piece.grid is None:
            edges_s = _strong_onsets_s(piece)
            return cls(edges_s, np.zeros(len(edges_s) - 1, bool))
        # Only the beats that the music reaches, and at least one.
        edges_s = np.array(piece.grid.beats_s)
        middles_s = (edges_s[:-1] + edges_s[1:]) / 2
        first = min(bisect(edges_s[1:], piece.notes[0].onset_s + 0.1), len(middles_s) - 1)
        end = max(bisect(middles_s, max(n.offset_s for n in piece.notes)), first + 1)
        return cls(edges_s[first : end + 1], np.isin(np.arange(first, end), piece.grid.downbeats))

    def __len__(self) -> int:
        return len(self.on_downbeat)

    def between(self, first: int, end: int) -> "Segments":
        return Segments(self.edges_s[first : end + 1], self.on_downbeat[first:end])


def note_rows(piece: Piece) -> Floats:
    """Return each pitched note's onset, offset, pitch and group: voice, bass or any other."""
    groups = {VOICE: 0, BASS: 1}
    return np.array(
        [
            (note.onset_s, note.offset_s, note.pitch, groups.get(part.instrument, 2))
            for part in piece.parts
            if part.instrument.pitched
            for note in part.notes
        ]
    )


def chroma_features(notes: Floats, segments: Segments) -> Floats:
    """Return (channels, segments, 12 pitch classes). Transposing the piece rolls the last axis."""
    count = len(segments)
    halves_s = np.interp(np.arange(2 * count + 1) / 2, np.arange(count + 1), segments.edges_s)
    notes = notes[(notes[:, 1] >= halves_s[0]) & (notes[:, 0] <= halves_s[-1])]
    voice, bass, others = (_Roll(notes[notes[:, 3] == n], halves_s - _EARLY_S) for n in range(3))
    accompaniment = np.maximum(others.sounding, bass.sounding)
    lowest = np.diff(np.maximum.accumulate(accompaniment, axis=1), axis=1, prepend=0)
    octaves = others.sounding.reshape(2 * count, -1, 12)
    by_half = [
        *(octaves[:, register].sum(axis=1) for register in _REGISTERS),
        *map(_folded, (voice.sounding, bass.sounding, lowest, others.struck, bass.struck)),
    ]
    channels = [np.sqrt(chroma[half::2]) for chroma in by_half for half in (0, 1)]
    for roll in (accompaniment, voice.sounding):
        channels.append(_surroundings(_folded(roll).reshape(count, 2, 12).sum(axis=1)))
    lengths = np.log2(2 * np.diff(segments.edges_s).clip(0.1, 2))
    for value in (lengths, segments.on_downbeat, np.full(count, segments.on_downbeat.any())):
        channels.append(np.broadcast_to(value[:, None], (count, 12)))
    return np.stack(channels, dtype=np.float32)


class _Roll:
    """For each stretch and pitch, the share of the time that it sounds, and its onsets."""

    def __init__(self, notes: Floats, edges_s: Floats) -> None:
        count, pitches = len(edges_s) - 1, notes[:, 2].round().astype(int).clip(0, _PITCHES - 1)
        places = np.interp(notes[:, :2], edges_s, np.arange(count + 1))
        rows, shares = places.astype(int), places % 1
        changes = np.zeros((count + 2, _PITCHES), np.float32)
        for side, sign in enumerate((1, -1)):
            np.add.at(changes, (rows[:, side], pitches), sign * (1 - shares[:, side]))
            np.add.at(changes, (rows[:, side] + 1, pitches), sign * shares[:, side])
        self.sounding = changes.cumsum(axis=0)[:count].round(3).clip(0, 1)
        self.struck = np.zeros_like(self.sounding)
        np.add.at(self.struck, (rows[:, 0].clip(max=count - 1), pitches), 1)


def _folded(roll: Floats) -> Floats:
    return roll.reshape(len(roll), -1, 12).sum(axis=1)


def _surroundings(chroma: Floats) -> Floats:
    """Return how much each pitch class sounds in the bars around, which tells the key."""
    totals = np.pad(chroma, ((_CONTEXT_SEGMENTS + 1, _CONTEXT_SEGMENTS), (0, 0))).cumsum(0, float)
    near = (totals[2 * _CONTEXT_SEGMENTS + 1 :] - totals[: len(chroma)]).clip(0)
    return np.sqrt(near / (near.max(axis=1, keepdims=True) + 1))


def _strong_onsets_s(piece: Piece) -> Floats:
    """Return the onsets that start more sound than any near them, with long gaps divided."""
    onsets_s, offsets_s = np.array([(note.onset_s, note.offset_s) for note in piece.notes]).T
    totals = np.concatenate([[0], np.sqrt(offsets_s - onsets_s).cumsum()])
    strengths = totals[np.searchsorted(onsets_s, onsets_s + 2 * _EARLY_S)] - totals[:-1]
    edges_s = [onsets_s[0], max(offsets_s.max(), onsets_s[0] + _SHORTEST_SEGMENT_S)]
    for onset_s in onsets_s[np.argsort(-strengths, kind="stable")].tolist():
        place = min(bisect(edges_s, onset_s), len(edges_s) - 1)
        if min(onset_s - edges_s[place - 1], edges_s[place] - onset_s) >= _SHORTEST_SEGMENT_S:
            edges_s.insert(place, onset_s)
    places = np.concatenate([[0], np.ceil(np.diff(edges_s) / _LONGEST_SEGMENT_S).cumsum()])
    return np.interp(np.arange(places[-1] + 1), places, edges_s)
