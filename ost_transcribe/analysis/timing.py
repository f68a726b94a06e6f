"""Giving a piece the tempo, metre and quantising that the user asked for."""

from dataclasses import replace

import numpy as np

from ost_transcribe.analysis.grid_estimation import COMMON_TIME, estimate_grid, steady_grid
from ost_transcribe.music.grid import Grid, parse_quantize
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings

NO_PULSE = (
    "no steady pulse was found, so the time is plain and any bars are a guess; try --tempo BPM"
)


_PLAIN_BPM = 120


def with_grid(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with the bars that were asked for, or with a warning that it has none."""
    if not settings.wants_grid:
        return piece
    notes, metre, first_beat_s = piece.notes, settings.given_metre, settings.first_beat
    if bpm := settings.fixed_bpm:
        return replace(piece, grid=steady_grid(notes, bpm, metre, first_beat_s))
    if grid := estimate_grid(notes, metre, first_beat_s):
        return replace(piece, grid=grid)
    if settings.needs_bars:  # a doubtful pulse reads better than an arbitrary one
        grid = estimate_grid(notes, metre, first_beat_s, insist=True)
        grid = grid or steady_grid(notes, _PLAIN_BPM, metre or COMMON_TIME, None)
    return replace(piece, grid=grid, warnings=piece.warnings + (NO_PULSE,) * bool(notes))


def quantised(piece: Piece, settings: Settings) -> Piece:
    if not (settings.quantize and (grid := piece.grid)):
        return piece
    step_quarters = parse_quantize(settings.quantize)
    return piece.map_parts(lambda p: replace(p, notes=_quantise(p.notes, grid, step_quarters)))


def _quantise(notes: list[Note], grid: Grid, step_quarters: float) -> list[Note]:
    """Return the notes snapped to steps that are counted from each bar line."""
    step = step_quarters / grid.metre.quarters_per_beat
    bars = zip(grid.downbeats, grid.downbeats[1:], strict=False)
    lines = np.concatenate(
        [*(np.arange(start, end - 1e-9, step) for start, end in bars), [grid.downbeats[-1]]]
    )
    lines_s = np.interp(lines, np.arange(len(grid.beats_s)), grid.beats_s)
    borders_s = (lines_s[1:] + lines_s[:-1]) / 2
    starts = np.searchsorted(borders_s[:-1], [note.onset_s for note in notes])
    ends = np.maximum(np.searchsorted(borders_s, [note.offset_s for note in notes]), starts + 1)
    snapped: list[Note] = []
    next_start: dict[float, int] = {}
    for note, start, end in reversed(list(zip(notes, starts, ends, strict=True))):
        end = min(end, next_start.get(note.pitch, end))
        if end > start:  # two strikes of a key that land on one step become one
            snapped.append(
                replace(note, onset_s=float(lines_s[start]), offset_s=float(lines_s[end]))
            )
            next_start[note.pitch] = start
    return sorted(snapped)
