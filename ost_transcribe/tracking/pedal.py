"""The sustain pedal, and key releases that agree with it."""

from bisect import bisect_right

import numpy as np

from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.tracking.curves import Curves, time_s
from ost_transcribe.tracking.peaks import pick_peaks
from ost_transcribe.tracking.tracker import TrackedNote

Pedal = list[tuple[float, float]]

_PRESS_REACH_FRAMES = 10
_QUICKEST_CHANGE_FRAMES = 6
_SHORTEST_PRESS_S, _SHORTEST_LIFT_S = 0.12, 0.05
_CLEAR_OF_PEDAL_S = 0.004  # a release on the very tick of a change would be read either way


def track_pedal(curves: Curves, thresholds: Thresholds) -> Pedal:
    """Return when it goes down and up. A quick change may show only as a new press."""
    down = curves["pedal"] > thresholds["pedal"]
    presses, _, _ = pick_peaks(
        curves["pedal_onset"], thresholds["pedal_onset"], _PRESS_REACH_FRAMES
    )
    for press in presses:
        if down[max(press - _PRESS_REACH_FRAMES, 0) : press + _PRESS_REACH_FRAMES].all():
            down[max(press - _QUICKEST_CHANGE_FRAMES, 0) : press] = False
    edges = np.flatnonzero(np.diff(down, prepend=False, append=False))
    pedal: Pedal = []
    for down_s, up_s in time_s(edges - 0.5).reshape(-1, 2).tolist():
        if pedal and down_s - pedal[-1][1] < _SHORTEST_LIFT_S:
            down_s = pedal.pop()[0]
        pedal.append((down_s, up_s))
    return [(down_s, up_s) for down_s, up_s in pedal if up_s - down_s > _SHORTEST_PRESS_S]


def release_keys(notes: list[TrackedNote], pedal: Pedal, thresholds: Thresholds) -> None:
    """Give each note the release that, with this pedal, comes nearest to how long it sounded."""
    downs_s = [down_s for down_s, _ in pedal]
    for note in notes:
        index = bisect_right(downs_s, note.offset_s) - 1
        release_s, note.release_s = min(note.release_s, note.offset_s), note.offset_s
        if index < 0:
            continue
        down_s, up_s = pedal[index]
        if note.offset_s - down_s < thresholds["pedal_catch_s"] and note.onset_s < down_s - 0.05:
            note.release_s = down_s - _CLEAR_OF_PEDAL_S  # the pedal came too late to catch it
        elif note.offset_s < up_s + thresholds["pedal_damping_s"]:
            note.release_s = max(release_s, down_s + _CLEAR_OF_PEDAL_S)
