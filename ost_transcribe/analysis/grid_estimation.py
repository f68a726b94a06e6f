"""The grid of beats and bars for a piece, from the notes and from what the user knows."""

import math

import numpy as np

from ost_transcribe.analysis.accents import ON_BEAT_S, Harmony, find_attacks
from ost_transcribe.analysis.bars import downbeat_strengths, find_downbeats
from ost_transcribe.analysis.beats import find_beats
from ost_transcribe.analysis.metre_estimation import estimate_metre
from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.notes import Note

COMMON_TIME = Metre(4, 4)
_SHORTEST_LEAD_IN_BEAT_S = 60 / 960  # DAWs refuse faster tempos


def estimate_grid(
    notes: list[Note], metre: Metre | None, first_beat_s: float | None, *, insist: bool = False
) -> Grid | None:
    """Return the grid that follows the playing, or None where there is no steady pulse."""
    if not notes:
        return None
    attacks, harmony = find_attacks(notes), Harmony(notes)
    beats_s = find_beats(attacks, harmony, metre, insist=insist)
    if beats_s is None:
        return None
    strengths = downbeat_strengths(beats_s, attacks, harmony)
    metre = metre or estimate_metre(beats_s, strengths, attacks)
    downbeats = find_downbeats(strengths, metre.beats)[0]
    if first_beat_s is not None:
        given = int(np.abs(beats_s - first_beat_s).argmin())
        downbeats = np.arange(given % metre.beats, len(beats_s), metre.beats)
    return _complete(beats_s, downbeats, metre, notes)


def steady_grid(
    notes: list[Note], bpm: float, metre: Metre | None, first_beat_s: float | None
) -> Grid:
    """Return the grid of a known tempo. A bar starts on the first note, or at `first_beat_s`."""
    period_s = 60 / bpm
    first_onset_s, last_onset_s = (notes[0].onset_s, notes[-1].onset_s) if notes else (0.0, 0.0)
    anchor_s = first_onset_s if first_beat_s is None else first_beat_s
    first = min(math.floor((first_onset_s + ON_BEAT_S - anchor_s) / period_s), 0)
    first = max(first, math.ceil((-ON_BEAT_S - anchor_s) / period_s))
    beats_s = anchor_s + period_s * np.arange(
        first, max((last_onset_s - anchor_s) / period_s, 0) + 2
    )
    if metre is None and len(notes) > 1:
        attacks = find_attacks(notes)
        metre = estimate_metre(
            beats_s, downbeat_strengths(beats_s, attacks, Harmony(notes)), attacks
        )
    metre = metre or COMMON_TIME
    return _complete(
        beats_s, np.arange(-first % metre.beats, len(beats_s), metre.beats), metre, notes
    )


def _complete(beats_s: Floats, downbeats: Integers, metre: Metre, notes: list[Note]) -> Grid:
    """Return the grid carried back to time zero, and on to the end of the last note's bar."""
    periods_s = np.diff(beats_s)
    bpm = 60 / float(periods_s.mean())
    bar_starts: list[int] = downbeats.tolist() or [0]
    last_period_s = float(periods_s[-4:].mean())
    end_s = max((note.offset_s for note in notes), default=0)
    needed = len(beats_s) + max(math.ceil((end_s - beats_s[-1]) / last_period_s), 0)
    bar_starts += range(
        bar_starts[-1] + metre.beats, max(needed, bar_starts[-1] + 1) + metre.beats, metre.beats
    )
    later_s = beats_s[-1] + last_period_s * np.arange(1, bar_starts[-1] - len(beats_s) + 2)

    # The silence before the music takes whole bars, at whatever tempo makes them fit. Only where
    # that would be too fast is the first bar short.
    lead_s, missing = float(beats_s[0]), -bar_starts[0] % metre.beats
    bars = max(round((lead_s / periods_s[0] - missing) / metre.beats), 0 if missing else 1)
    room = int(max(lead_s, 0) / (_SHORTEST_LEAD_IN_BEAT_S * metre.quarters_per_beat))
    count = min(missing + bars * metre.beats, room)
    lead_in_s = np.linspace(0, lead_s, count, endpoint=False)
    times_s = [0.0, *np.concatenate([lead_in_s, beats_s, later_s])[1:].tolist()]
    bar_starts = [start + count for start in bar_starts]
    earlier = range(bar_starts[0] % metre.beats, bar_starts[0], metre.beats)
    return Grid(tuple(times_s), tuple(sorted({0, *earlier, *bar_starts})), metre, bpm)
