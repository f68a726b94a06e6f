"""Which bars of a staff have two voices, and the written length of each chord."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.engraving.network import LENGTHS, Guesses, nearest_length
from ost_transcribe.engraving.parameters import Parameters
from ost_transcribe.engraving.rhythm import steps_at
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline

_EXACT_LENGTH_BONUS = 25.0


def in_two_voices(
    starts: Integers, guesses: Guesses, timeline: Timeline, parameters: Parameters
) -> Booleans:
    """Return which notes are in bars that have two voices."""
    bars = np.searchsorted(timeline.bar_lines, starts, side="right")
    chances = np.bincount(bars, np.exp(guesses.two_voices[:, 1]))
    return (chances > parameters.two_voices_chance * np.bincount(bars))[bars]


def trusting_lengths(guesses: Guesses, held: Floats) -> Guesses:
    """Return the guesses with a bonus for a value that a note is held for exactly, in ticks."""
    exact = abs(held[:, None] - LENGTHS) < 1.5
    return replace(guesses, length=guesses.length + _EXACT_LENGTH_BONUS * exact)


def learned_ends(
    starts: Integers, lower: Booleans, guesses: Guesses, timeline: Timeline, parameters: Parameters
) -> tuple[Integers, Booleans]:
    """Return where each note ends, and `lower` without the bars that one voice can show."""
    onsets = np.unique(starts)
    ends = np.empty_like(starts)
    bars = np.searchsorted(timeline.bar_lines, starts, side="right")
    # In a bar of one voice, that voice takes over from both.
    shared = ~np.isin(bars, bars[lower])
    for voice in (lower, ~lower):
        if voice.any():
            stops = np.unique(starts[voice | shared])
            ends[voice] = _voice_ends(
                starts[voice], stops, onsets, guesses[voice], timeline, parameters
            )
    return ends, lower & np.isin(bars, _bars_with_overlaps(starts, ends, bars))


def _voice_ends(
    starts: Integers,
    stops: Integers,
    onsets: Integers,
    guesses: Guesses,
    timeline: Timeline,
    parameters: Parameters,
) -> Integers:
    """Return each chord's likeliest end that can be written, up to the next of `stops`."""
    chords, chord_of = np.unique(starts, return_inverse=True)
    following = np.append(stops, stops[-1] + LENGTHS[-1])[np.searchsorted(stops, chords, "right")]
    following = np.minimum(following, chords + LENGTHS[-1])
    options = np.minimum(chords[:, None] + LENGTHS, following[:, None])
    by_length = nearest_length(options - chords[:, None])[chord_of]
    legato = options == following[:, None]
    scores = -parameters.rest_cost * ~legato
    likelihoods: Floats = np.take_along_axis(guesses.length, by_length, axis=1)
    likelihoods += np.take_along_axis(guesses.legato, 1 * legato[chord_of], axis=1)
    np.add.at(scores, chord_of, likelihoods / np.bincount(chord_of)[chord_of, None])
    lines = np.array(timeline.bar_lines)
    scores -= parameters.tie_cost * (options > lines[np.searchsorted(lines, chords, "right"), None])
    half_beat = TICKS_PER_BEAT // (3 if timeline.compound else 2)
    scores -= parameters.odd_end_cost * ((options % half_beat != 0) & ~np.isin(options, onsets))
    scores[options % steps_at(options, onsets, timeline) != 0] = -np.inf
    return options[np.arange(len(chords)), scores.argmax(axis=1)][chord_of]


def _bars_with_overlaps(starts: Integers, ends: Integers, bars: Integers) -> list[int]:
    """Return the bars in which a note starts while another of other length is held."""
    found, held_until, holder = [], 0, 0
    spans = sorted(set(zip(starts.tolist(), ends.tolist(), bars.tolist(), strict=True)))
    for (_, end, bar), (start, _, next_bar) in pairwise(spans):
        if end > held_until:
            held_until, holder = end, bar
        if start < held_until:
            found += [holder, next_bar]
    return found


def played_ends(starts: Integers, releases: Floats, timeline: Timeline) -> Integers:
    """Return ends for one voice from its releases in ticks, without rests for mere breaths."""
    chords, chord_of = np.unique(starts, return_inverse=True)
    released = np.zeros(len(chords))
    np.maximum.at(released, chord_of, releases)
    following = np.append(chords[1:], timeline.bar_lines[-1])
    short = TICKS_PER_BEAT // (3 if timeline.compound else 2)
    in_triplets = steps_at(chords, chords, timeline) != timeline.plain_step
    steps = np.where((released - chords > TICKS_PER_BEAT) | in_triplets, TICKS_PER_BEAT, short)
    ends = (np.maximum(np.ceil(released / steps - 0.35), chords // steps + 1) * steps).astype(int)
    breath = (following - released < 1.2 * short) | (following - chords <= TICKS_PER_BEAT)
    # A short note before a rest on the beat is not tied into that beat.
    breath &= (following % TICKS_PER_BEAT == 0) | (ends % TICKS_PER_BEAT != 0) | (ends < released)
    return np.where(breath, following, np.minimum(ends, following))[chord_of]
