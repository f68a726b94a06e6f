"""Giving a piece the tempo, metre, key and quantising that the user asked for."""

from dataclasses import replace

import numpy as np

from ost_transcribe.key import Key
from ost_transcribe.metre import Grid, parse_quantize
from ost_transcribe.notation.grid import estimate_grid, steady_grid
from ost_transcribe.notation.keys import estimate_key
from ost_transcribe.notes import Note
from ost_transcribe.settings import Settings

NO_PULSE = (
    "no steady pulse was found, so the time is plain and any bars are a guess; try --tempo BPM"
)


def arrange(notes: list[Note], settings: Settings) -> tuple[list[Note], Grid | None, Key | None]:
    """Return the notes with their grid, which is None where there is no steady pulse, and key."""
    key = Key.parse(settings.key) if settings.key else None
    if not settings.wants_grid:
        return notes, None, key
    metre = settings.given_metre
    if bpm := settings.fixed_bpm:
        grid: Grid | None = steady_grid(notes, bpm, metre, settings.first_beat)
    else:
        grid = estimate_grid(notes, metre, settings.first_beat)
    if grid and settings.quantize:
        notes = quantise(notes, grid, parse_quantize(settings.quantize))
    return notes, grid, key or estimate_key(notes)


def quantise(notes: list[Note], grid: Grid, step_quarters: float) -> list[Note]:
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
