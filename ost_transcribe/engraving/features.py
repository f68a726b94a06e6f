"""What the engraving network sees of each note: its pitch, its timing and its neighbours."""

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.timeline import Timeline

_NEIGHBOURS = np.array([*range(-14, 0), *range(1, 19)])
_FAR_SEMITONES = 30
_FAR_BEATS = 8.0


def note_features(played: Performance, timeline: Timeline, sharps: Integers) -> Floats:
    """Return (notes, features), given the key signature over each note."""
    beats = timeline.beats(played.onsets_s)
    columns = [
        *_pitch_features(played, sharps),
        *_timing_features(played, timeline, beats),
        *_metre_features(timeline, beats),
        *_neighbour_features(played, beats),
    ]
    return np.array(columns, np.float32).T


def note_places(played: Performance, timeline: Timeline) -> Floats:
    """Return (notes, 2): the octaves and the beats by which attention measures distances."""
    beats = timeline.beats(played.onsets_s)
    return np.array([played.pitches / 12 - 5, beats - beats[0]], np.float32).T


def _pitch_features(played: Performance, sharps: Integers) -> list[Floats | Booleans]:
    pitches = played.pitches
    steps = np.diff(pitches, prepend=pitches[0])
    loudness = played.velocities - np.median(played.velocities)
    return [
        (pitches - 62) / 12,
        *_soft_bins(pitches, 36, 84, 7),
        *((7 * pitches - sharps) % 12 == np.arange(12)[:, None]),
        sharps / 4,
        np.tanh(steps / 12),
        np.tanh(np.roll(steps, -1) / 12),
        np.isin(abs(steps), (1, 2)),
        abs(steps) == 12,
        np.tanh(loudness / 30),
    ]


def _timing_features(
    played: Performance, timeline: Timeline, beats: Floats
) -> list[Floats | Booleans]:
    opens = played.opens_chord
    chords = np.cumsum(opens) - 1
    sizes = np.bincount(chords)
    chords_s, chord_beats = (np.bincount(chords, t) / sizes for t in (played.onsets_s, beats))
    gaps_s = np.diff(chords_s, prepend=chords_s[0] - 1, append=chords_s[-1] + 1)
    gaps = np.diff(chord_beats, prepend=chord_beats[0] - 1, append=chord_beats[-1] + 1)
    before_s, after_s = gaps_s[chords], gaps_s[chords + 1]
    held_s = played.releases_s - played.onsets_s
    releases = timeline.beats(played.releases_s)
    passed = np.searchsorted(chords_s, played.releases_s - 0.04) - chords - 1
    following_s = chords_s[(chords + passed + 1).clip(0, len(sizes) - 1)]
    # Even notes fill a beat evenly, however unevenly they were played.
    whole_beats = np.floor(chord_beats + 1 / 20)
    first = np.searchsorted(whole_beats, whole_beats)
    count = np.searchsorted(whole_beats, whole_beats, side="right") - first
    share = (np.arange(len(sizes)) - first) / count
    return [
        opens,
        np.roll(opens, -1),
        np.log(sizes[chords]),
        np.tanh((played.onsets_s - chords_s[chords]) / 0.03),
        *(_log(seconds / 0.2) for seconds in (before_s, after_s, held_s)),
        *(np.exp(-np.maximum(seconds, 0) / 0.07) for seconds in (before_s, after_s)),
        np.tanh(_log(after_s) - _log(before_s)),
        np.tanh(_log(held_s) - _log(after_s)),
        np.tanh((following_s - played.releases_s) / 0.1),
        np.log1p(passed.clip(0, 20)),
        np.log1p((played.offsets_s - played.releases_s).clip(0, 4) / 0.2),
        _log(gaps[chords] * 2),
        *_soft_bins(_log(gaps[chords + 1]), -2.8, 0.7, 11),
        *_soft_bins(_log(releases - beats), -2.8, 1.4, 9),
        *_phases(chord_beats[chords], (1, 2, 3, 4, 6, 8, 9, 12, 16)),
        *_phases(releases, (1, 2)),
        *_phases(share[chords], (1, 2, 3, 4)),
        np.log(count[chords]),
        count[chords] % 3 == 0,
        count[chords] % 4 == 0,
    ]


def _metre_features(timeline: Timeline, beats: Floats) -> list[Floats | Booleans]:
    since, until = timeline.within_bars(beats)
    metre, ones = timeline.metre, np.ones(len(beats))
    return [
        *_phases(since / (since + until), (1, 2)),
        *_soft_bins(until, 1, 4, 4),
        _log(timeline.beat_lengths_s(beats) / 0.6),
        ones * timeline.compound,
        ones * (metre.beats == 3),
        ones * np.log2(metre.denominator / 4),
    ]


def _neighbour_features(played: Performance, beats: Floats) -> list[Floats | Booleans]:
    around = np.arange(len(played))[:, None] + _NEIGHBOURS
    real = (around >= 0) & (around < len(played))
    around = around.clip(0, len(played) - 1)
    above = played.pitches[around] - played.pitches[:, None]
    later_s = played.onsets_s[around] - played.onsets_s[:, None]
    later_beats = np.minimum(abs(beats[around] - beats[:, None]), _FAR_BEATS)
    together = real & (played.chords[around] == played.chords[:, None])
    earlier, later = (real & ~together & side for side in (_NEIGHBOURS < 0, _NEIGHBOURS > 0))
    held = earlier & (played.releases_s[around] > played.onsets_s[:, None] + 0.05)
    columns: list[Floats | Booleans] = []
    for company in (together, together | held, real & (abs(later_s) < 0.4), real):
        for distance in (above, -above):
            beyond = company & (distance > 0)
            columns += [
                np.log1p(beyond.sum(axis=1)),
                np.tanh((distance * beyond).max(axis=1) / 16),
                np.tanh(np.where(beyond, distance, _FAR_SEMITONES).min(axis=1) / 10),
            ]
    for side in (earlier, later):
        # The note that its line most likely comes from, or goes to.
        remoteness = np.where(side, abs(above) + 6 * np.sqrt(later_beats), np.inf)
        partner = np.arange(len(played)), remoteness.argmin(axis=1)
        columns += [
            np.tanh(above[partner] / 6),
            np.tanh(remoteness[partner] / 12),
            np.tanh((played.velocities[around[partner]] - played.velocities) / 20),
        ]
        for reach in (2, 7):
            distances = np.where(side & (abs(above) <= reach), later_beats, _FAR_BEATS)
            columns.append(_log(distances.min(axis=1)))
        for step in (-1, 0, 1):
            distances = np.where(side & (above == step), later_beats, _FAR_BEATS)
            columns.append(np.exp(-distances.min(axis=1)))
    return columns


def _log(values: Floats) -> Floats:
    return np.log(values.clip(0.02, 20))


def _soft_bins(values: Floats | Integers, low: float, high: float, count: int) -> Floats:
    places = ((values - low) / (high - low)).clip(0, 1) * (count - 1)
    return np.maximum(1 - abs(places - np.arange(count)[:, None]), 0)


def _phases(cycles: Floats, harmonics: tuple[int, ...]) -> Floats:
    angles = (2 * np.pi * np.outer(harmonics, cycles % 1)).astype(np.float32)
    return np.concatenate([np.cos(angles), np.sin(angles)])
