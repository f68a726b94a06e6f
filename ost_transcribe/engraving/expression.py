"""How the notes were played: dynamics, the pedal, staccato and rolled chords."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Integers
from ost_transcribe.engraving.notation import Event, Mark
from ost_transcribe.engraving.performance import Performance
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT, Timeline
from ost_transcribe.sequences.viterbi import viterbi

_DYNAMICS = {"pp": 36, "p": 52, "mf": 68, "f": 84, "ff": 100}
_USUAL_VELOCITIES = 50, 75
_VELOCITY_SPREAD = 9.0
_DYNAMIC_CHANGE_COST = 2.0
_SHORTEST_PEDAL_S = 0.3
_PEDAL_GAP_TICKS = TICKS_PER_BEAT // 4
_STACCATO_SHARE = 0.4
_ROLLED_S = 0.11


def dynamics(played: Performance, starts: Integers, timeline: Timeline) -> list[Mark]:
    """Return a mark for each level that the loudest notes of the chords keep for some bars."""
    if np.ptp(played.velocities) == 0:
        return []
    chords, chord_of = np.unique(starts, return_inverse=True)
    loudest = np.zeros(len(chords))
    np.maximum.at(loudest, chord_of, played.velocities)
    firsts = np.unique(np.searchsorted(timeline.bar_lines, chords, "right"), return_index=True)[1]
    levels = np.add.reduceat(loudest, firsts) / np.diff(firsts, append=len(chords))
    usual = np.median(levels)
    levels += np.clip(usual, *_USUAL_VELOCITIES) - usual  # the rest may be the recording's gain
    errors = (levels[:, None] - list(_DYNAMICS.values())) / _VELOCITY_SPREAD
    path = viterbi(-(errors**2) / 2, -_DYNAMIC_CHANGE_COST * (1 - np.eye(len(_DYNAMICS))))
    return [
        Mark(int(chords[firsts[bar]]), "dynamics", list(_DYNAMICS)[path[bar]])
        for bar in np.flatnonzero(np.diff(path, prepend=-1))
    ]


def pedal_marks(
    presses_s: Sequence[tuple[float, float]], played: Performance, starts: Integers, end: int
) -> list[Mark]:
    """Return the presses that hold notes together, from the chord that each catches."""
    chords, firsts = np.unique(starts, return_index=True)
    chords_s = np.maximum.accumulate(played.onsets_s[firsts])
    ticks = [*chords.tolist(), end]
    marks: list[Mark] = []
    for down_s, up_s in presses_s:
        # A pianist lifts as the next chord sounds, and presses again just after it.
        first, last = np.searchsorted(chords_s, (down_s + 0.05, up_s - 0.15)).tolist()
        down, up = max(ticks[max(first - 1, 0)], marks[-1].tick if marks else 0), ticks[last]
        if up_s - down_s < _SHORTEST_PEDAL_S or last <= first or up - down < TICKS_PER_BEAT:
            continue
        if marks and marks[-1].tick == down:  # as two brackets: Verovio drops a line with a notch
            marks[-1] = Mark(down - _PEDAL_GAP_TICKS, "pedal", "stop")
        marks.append(Mark(down, "pedal", "start"))
        marks.append(Mark(up, "pedal", "stop"))
    return marks


def add_touch(
    voice: list[Event], notes: list[list[int]], played: Performance, timeline: Timeline
) -> None:
    """Mark rolled chords, and runs of staccato ones. `notes` has each event's, from the lowest."""
    onsets_s, offsets_s = played.onsets_s.tolist(), played.offsets_s.tolist()
    edges = np.array([(event.start, event.end) for event in voice]).reshape(-1, 2)
    lengths_s = np.diff(timeline.seconds(edges / TICKS_PER_BEAT))[:, 0].tolist()
    short = [False]
    for event, indices, length_s in zip(voice, notes, lengths_s, strict=True):
        struck_s = [onsets_s[index] for index in indices]
        if len(indices) > 2 and struck_s[-1] - struck_s[0] > _ROLLED_S:
            event.signs.add("arpeggiate")
        sounding_s = max(offsets_s[index] - onsets_s[index] for index in indices)
        brief = length_s > 0.18 and event.end - event.start <= timeline.ticks_per_quarter
        short.append(brief and not event.signs and sounding_s < _STACCATO_SHARE * length_s)
    for event, before, own, after in zip(
        voice, short, short[1:], [*short[2:], False], strict=False
    ):
        if own and (before or after):
            event.signs.add("staccato")
