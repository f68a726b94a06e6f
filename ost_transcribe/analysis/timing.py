"""Giving a piece its bars, with whatever the user knows about them."""

from dataclasses import replace

from ost_transcribe.analysis.beat_tracking.features import OFFSET, OnsetGroups, note_table
from ost_transcribe.analysis.beat_tracking.tracker import metre_at, track_beats
from ost_transcribe.analysis.grid_building import completed_grid, even_beats
from ost_transcribe.music.grid import Grid, Hints, Metre
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings

NO_PULSE = (
    "no steady pulse was found, so the time is plain and any bars are a guess; try --tempo BPM"
)
DOUBTFUL_BARS = "the bars are a guess; --metre, --tempo-near and --first-beat can set them right"

_PLAIN_BPM, _COMMON_TIME = 120, Metre(4, 4)
_FEWEST_GROUPS = 6


def with_grid(piece: Piece, settings: Settings) -> Piece:
    """Return the piece with the bars that were asked for, and a warning where they are a guess."""
    hints = Hints(
        fixed_bpm=settings.fixed_bpm,
        near_bpm=settings.tempo_near,
        tempo_factor=settings.tempo_factor,
        metre=settings.given_metre,
        downbeat_s=settings.first_beat,
    )
    unasked = settings.tempo is None and hints == Hints()
    if not settings.wants_grid or (piece.grid and (unasked or piece.grid.hints == hints)):
        return piece
    if NO_PULSE in piece.warnings and hints == Hints() and not settings.needs_bars:
        return piece
    grid, warning = _find_grid(piece, hints)
    if warning == NO_PULSE and hints == Hints() and not settings.needs_bars:
        grid = None
    warnings = [each for each in piece.warnings if each not in (NO_PULSE, DOUBTFUL_BARS)]
    return replace(piece, grid=grid, warnings=(*warnings, warning) if warning else (*warnings,))


def _find_grid(piece: Piece, hints: Hints) -> tuple[Grid | None, str | None]:
    notes = note_table(piece.parts)
    groups, end_s = OnsetGroups(notes), float(notes[:, OFFSET].max(initial=0))
    enough = len(groups.firsts) >= _FEWEST_GROUPS
    if hints.fixed_bpm or not enough:
        bpm = hints.fixed_bpm or hints.near_bpm or _PLAIN_BPM
        metre = hints.metre or (metre_at(groups, 60 / bpm) if enough else _COMMON_TIME)
        first_s = float(notes[0, 0]) if len(notes) else 0.0
        downbeat_s = first_s if hints.downbeat_s is None else hints.downbeat_s
        beats = even_beats(bpm, metre, downbeat_s, first_s, first_s)
        guessed = len(notes) and not hints.fixed_bpm
        return completed_grid(beats, metre, end_s, hints), NO_PULSE if guessed else None

    asked = hints
    if piece.grid and piece.grid.hints is None and hints.tempo_factor != 1:
        asked = replace(hints, near_bpm=piece.grid.bpm * hints.tempo_factor, tempo_factor=1)
    tracked = track_beats(groups, asked)
    grid = completed_grid(tracked.beats, tracked.metre, end_s, hints)
    if not tracked.has_pulse():
        return grid, NO_PULSE if hints == Hints() else DOUBTFUL_BARS
    return grid, None if tracked.has_sure_bars() else DOUBTFUL_BARS
