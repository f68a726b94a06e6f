"""The sustain pedal, and key releases that agree with it."""

from bisect import bisect_right
from itertools import pairwise

import numpy as np

from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.pedal import Pedal
from ost_transcribe.tracking.curves import Curves, time_s
from ost_transcribe.tracking.tracker import TrackedNote

_SHORTEST_PRESS_S = 0.12
_CLEAR_OF_PEDAL_S = 0.004  # a release on the very tick of a change would be read either way


def track_pedal(curves: Curves, thresholds: Thresholds) -> Pedal:
    """Return when it goes down and up. A change counts only if the activation swings well over."""
    depth, middle = curves["pedal"].astype(np.float32), thresholds["pedal"]
    edges = [0, *np.flatnonzero(np.diff(depth > middle)) + 1, len(depth)]
    changes: list[float] = []
    for start, end in pairwise(edges):
        swing = np.abs(depth[start:end] - middle).max()
        if (depth[start] > middle) != bool(len(changes) % 2) and swing > thresholds[
            "pedal_hysteresis"
        ]:
            changes.append(start - 0.5)
    spans = time_s(np.reshape(changes + [len(depth)] * (len(changes) % 2), (-1, 2))).tolist()
    return [(down_s, up_s) for down_s, up_s in spans if up_s - down_s > _SHORTEST_PRESS_S]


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
