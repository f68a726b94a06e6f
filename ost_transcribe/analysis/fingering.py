"""Where a hand plays notes on a fretboard: the path of least effort through its shapes.

The costs are not fitted. They rank what players are taught: one finger to a fret, stay in
position, let what rings ring, and keep to the comfortable part of the neck.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.fretboard import HIGHEST_FRET, Fretboard
from ost_transcribe.music.notes import Note
from ost_transcribe.sequences.viterbi import viterbi

Shape = tuple[tuple[int, int], ...]
"""The string and fret of each of several pitches that sound together."""

FINGERS = 4
WIDEST_SPAN_FRETS = 4
_STRUM_GAP_S = 0.04
_LEGATO_OVERLAP_S = 0.1
_EASIEST_POSITION = 5
_BODY_FRET = 12

_STRETCH = 1.0
_SKIPPED_STRING = 0.5
_OPEN_STRING_UP_THE_NECK = 1.5
_FRET_FROM_EASIEST = 0.05
_FRET_OVER_BODY = 0.2
_SHIFT = 1.0
_FRET_SHIFTED = 0.3
_STRING_CROSSED = 0.2
_REPEAT_ON_SAME_STRING = -1.0
_LEFT_RINGING = -10.0


@dataclass(frozen=True)
class _Strike:
    """Notes that are played at once, and those that ring on under them. Both are indices."""

    onset_s: float
    struck: list[int]
    ringing: list[int]


@dataclass(frozen=True)
class _Choices:
    """The ways to play some pitches. Each is a row: a shape, and the hand's position."""

    pitches: tuple[int, ...]
    strings: Integers
    """(choices, pitches)"""
    positions: Integers
    """The fret under the first finger."""
    costs: Floats


def choose_strings(notes: Sequence[Note], fretboard: Fretboard) -> list[int | None]:
    """Return each note's string, or None where it is out of range or of the hand's reach."""
    pitches = [round(note.pitch) for note in notes]
    in_range = {pitch for pitch in set(pitches) if fretboard.places(pitch)}
    strikes = list(_strikes(notes, [i for i, pitch in enumerate(pitches) if pitch in in_range]))
    choices_for = lru_cache(maxsize=None)(partial(_choices, fretboard))
    steps = []
    for strike in strikes:
        wanted = [pitches[i] for i in (*_by_importance(notes, strike.struck), *strike.ringing)]
        whole = choices_for(tuple(sorted(set(wanted))))
        fits = len(whole.pitches) == len(set(wanted))
        steps.append(whole if fits else choices_for(tuple(dict.fromkeys(wanted))))

    def transitions(step: int) -> Floats:
        ringing = {pitches[index] for index in strikes[step].ringing}
        gap_s = strikes[step].onset_s - strikes[step - 1].onset_s
        return -_move_costs(steps[step - 1], steps[step], ringing, gap_s)

    strings: list[int | None] = [None] * len(notes)
    path = viterbi((-step.costs for step in steps), transitions)
    for strike, step, choice in zip(strikes, steps, path, strict=True):
        string_of = dict(zip(step.pitches, step.strings[choice].tolist(), strict=True))
        for index in strike.struck:
            strings[index] = string_of.get(pitches[index])
    return strings


def _strikes(notes: Sequence[Note], indices: list[int]) -> Iterator[_Strike]:
    groups: list[list[int]] = []
    for index in indices:
        note, group = notes[index], groups[-1] if groups else []
        strummed = group and note.onset_s - notes[group[-1]].onset_s <= _STRUM_GAP_S
        if strummed and note.onset_s <= notes[group[0]].offset_s:
            group.append(index)
        else:
            groups.append([index])
    sounding: dict[int, int] = {}
    for group in groups:
        onset_s = notes[group[0]].onset_s
        struck = {round(notes[index].pitch): index for index in group}
        ringing = {
            pitch: index
            for pitch, index in sounding.items()
            if pitch not in struck and notes[index].offset_s > onset_s + _LEGATO_OVERLAP_S
        }
        yield _Strike(onset_s, group, list(reversed(ringing.values())))
        sounding = ringing | struck


def _by_importance(notes: Sequence[Note], indices: list[int]) -> list[int]:
    """Return the top note, the bass, and then the rest from the loudest, with doublings last."""
    rising = sorted(indices, key=lambda index: notes[index].pitch)
    inner = sorted(rising[1:-1], key=lambda index: -notes[index].velocity)
    ranked = [rising[-1], rising[0], *inner]
    first_of_class = {round(notes[index].pitch) % 12: index for index in reversed(ranked)}
    return sorted(ranked, key=lambda index: index not in (*ranked[:2], *first_of_class.values()))


def _choices(fretboard: Fretboard, wanted: tuple[int, ...]) -> _Choices:
    """Return the ways to play the pitches, without any that cannot join those before it."""
    pitches: list[int] = []
    shapes: list[Shape] = [()]
    for pitch in wanted:
        places = fretboard.places(pitch)
        grown = [(*shape, place) for shape in shapes for place in places]
        if playable := [shape for shape in grown if _is_playable(shape)]:
            pitches, shapes = [*pitches, pitch], playable
    rows = [
        ([string for string, _ in shape], position, cost)
        for shape in shapes
        for position, cost in _positions(shape, fretboard.capo)
    ]
    return _Choices(tuple(pitches), *map(np.array, zip(*rows, strict=True)))


def _is_playable(shape: Shape) -> bool:
    fret_on = dict(shape)
    frets = [fret for _, fret in shape if fret]
    if len(fret_on) < len(shape) or (frets and max(frets) - min(frets) > WIDEST_SPAN_FRETS):
        return False
    if len(frets) <= FINGERS:
        return True
    # The first finger can lie across the neck, but not over a string that has to be open.
    first_open = min((string for string, fret in shape if not fret), default=np.inf)
    barred = sum(fret == min(frets) and string < first_open for string, fret in shape)
    # Another can lie on three neighbouring strings, as in a ninth chord.
    flat = any(fret_on.get(n + 1) == fret_on.get(n + 2) == fret > min(frets) for n, fret in shape)
    return len(frets) - max(barred - 1, 0) - 2 * flat <= FINGERS


def _positions(shape: Shape, capo: int) -> Iterator[tuple[int, float]]:
    """Yield each position from which the hand reaches a shape, and the effort."""
    frets = [fret for _, fret in shape if fret]
    strings = sorted(string for string, _ in shape)
    skipped = sum(lower - higher > 1 for higher, lower in pairwise(strings))
    first = max(max(frets) - FINGERS, 1) if frets else 1
    last = min(frets) + 1 if frets else HIGHEST_FRET - FINGERS
    for position in range(first, last + 1):
        stretched = {fret for fret in frets if not position <= fret < position + FINGERS}
        cost = _SKIPPED_STRING * skipped + _STRETCH * len(stretched)
        cost += _FRET_OVER_BODY * max(position + capo - _BODY_FRET, 0)
        if len(frets) == len(shape):
            cost += _FRET_FROM_EASIEST * abs(position - _EASIEST_POSITION)
        elif position > 2:
            cost += _OPEN_STRING_UP_THE_NECK
        yield position, cost


def _move_costs(before: _Choices, after: _Choices, ringing: set[int], gap_s: float) -> Floats:
    """Return the effort of going from each choice to each of the next."""
    shift = np.abs(before.positions[:, None] - after.positions)
    crossed = np.abs(before.strings.mean(axis=1)[:, None] - after.strings.mean(axis=1))
    haste = 1 / (0.5 + gap_s)
    costs = haste * (_SHIFT * (shift > 0) + _FRET_SHIFTED * shift + _STRING_CROSSED * crossed)
    for column, pitch in enumerate(after.pitches):
        if pitch in before.pitches:
            kept = before.strings[:, before.pitches.index(pitch), None] == after.strings[:, column]
            costs += kept * (_LEFT_RINGING if pitch in ringing else _REPEAT_ON_SAME_STRING)
    return costs
