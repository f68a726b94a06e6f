"""Moving notes onto a note value, with their releases, bends and pedal."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.grid import Grid, parse_quantize
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.settings import Settings


def quantised(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with everything snapped to steps that are counted from each bar line."""
    if not (settings.quantize and piece.grid):
        return piece
    steps_s = _steps_s(piece.grid, parse_quantize(settings.quantize))
    return piece.map_parts(
        lambda part: replace(part, notes=_notes(part.notes, steps_s), pedal=_pedal(part, steps_s))
    )


def _steps_s(grid: Grid, step_quarters: float) -> Floats:
    step = step_quarters / grid.metre.quarters_per_beat
    bars = (np.arange(start, end - 1e-9, step) for start, end in pairwise(grid.downbeats))
    places = np.concatenate([*bars, [grid.downbeats[-1]]])
    steps_s = np.interp(places, np.arange(len(grid.beats_s)), grid.beats_s)
    return np.append(steps_s, 2 * steps_s[-1] - steps_s[-2])  # room for a note on the last line


def _nearest(steps_s: Floats, times_s: list[float]) -> Integers:
    return np.searchsorted((steps_s[1:] + steps_s[:-1]) / 2, times_s)


def _notes(notes: list[Note], steps_s: Floats) -> list[Note]:
    starts = _nearest(steps_s[:-1], [note.onset_s for note in notes])
    ends = np.maximum(_nearest(steps_s, [note.offset_s for note in notes]), starts + 1)
    releases = np.maximum(_nearest(steps_s, [note.key_up_s for note in notes]), starts + 1)
    snapped: list[Note] = []
    next_start: dict[float, int] = {}
    for note, start, end, release in reversed([*zip(notes, starts, ends, releases, strict=True)]):
        end = min(end, next_start.get(note.pitch, end))
        if end > start:  # two strikes of a key that land on one step become one
            release_s = float(steps_s[release]) if release < end else None
            snapped.append(_moved(note, float(steps_s[start]), float(steps_s[end]), release_s))
            next_start[note.pitch] = start
    return sorted(snapped)


def _moved(note: Note, onset_s: float, offset_s: float, release_s: float | None) -> Note:
    bends = note.bends
    if bends and (onset_s, offset_s) != (note.onset_s, note.offset_s):
        stretch = (offset_s - onset_s) / (note.duration_s or 1)
        bends = tuple((onset_s + (time_s - note.onset_s) * stretch, c) for time_s, c in bends)
    return replace(note, onset_s=onset_s, offset_s=offset_s, release_s=release_s, bends=bends)


def _pedal(part: Part, steps_s: Floats) -> tuple[tuple[float, float], ...]:
    """Return the presses, lifted on steps.

    A press comes a little after its step, as a pianist's does: on the step, it would catch the
    notes that end there.
    """
    downs = _nearest(steps_s[:-1], [down_s for down_s, _ in part.pedal])
    ups = _nearest(steps_s, [up_s for _, up_s in part.pedal])
    downs_s = steps_s[downs] + (steps_s[downs + 1] - steps_s[downs]) / 4
    return tuple(
        zip(downs_s[ups > downs].tolist(), steps_s[ups[ups > downs]].tolist(), strict=True)
    )
