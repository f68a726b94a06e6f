"""Where notes start, from the onset activations around each frame."""

from typing import NamedTuple

import numpy as np

from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.methods.activations import Activations, Thresholds
from ost_transcribe.methods.windows import moved_up, shifted
from ost_transcribe.music.instruments import PIANO, PITCHED_INSTRUMENTS
from ost_transcribe.tracking.peaks import GATHERING_WEIGHTS

_GATHERING_WEIGHTS = {0: (1.0,), 2: GATHERING_WEIGHTS}
_TIMING_FRAMES = 3
_USUAL_RESTRIKE_MARGIN = 1.25
_PIANO = PITCHED_INSTRUMENTS.index(PIANO)
_FAINTEST_RIVAL = 0.08
_SHARED_ONSET = 1.2
_SOUNDING, _SILENT = 0.6, 0.3


class Onsets(NamedTuple):
    """Arrays of shape (frames, pitches)."""

    found: Booleans
    arrived: Booleans
    """The pitch comes to sound here with no attack, as a slide leaves the next semitone."""
    strength: Floats
    shift_frames: Floats
    """How far from its frame each onset lies."""


def find_onsets(
    window: Activations, threshold: float, thresholds: Thresholds, reach: int
) -> Onsets:
    """Return the onsets, judging each frame by `reach` frames on either side: 1 or 4."""
    onset, frame, spread = window["onset"], window["frame"], reach // 2
    weights = np.array(_GATHERING_WEIGHTS[spread], np.float32)
    gathered = np.tensordot(weights, shifted(onset, range(-spread, spread + 1)), 1)
    nearby = shifted(gathered, range(spread - reach, reach - spread + 1))
    highest = nearby.max(axis=0)
    peaks = (gathered >= highest) & (gathered > nearby[reach - spread - 1]) & (gathered > 0)

    # A pitch between two semitones splits its onset. The one that goes on sounding gets it all.
    rival = np.maximum(moved_up(highest, 1), moved_up(highest, -1))
    claim = (highest + shifted(frame, range(reach + 1)).mean(axis=0)) * (highest > _FAINTEST_RIVAL)
    leads = claim >= np.maximum(moved_up(claim, 1), moved_up(claim, -1))
    strength = np.where(highest + rival < _SHARED_ONSET, (gathered + rival) * leads, gathered)

    # Striking a note that already sounds takes more evidence: vibrato and beating look like it.
    before = shifted(frame, range(-4, 0))
    sounding = before[1:].min(axis=0)
    margin = 1 + (thresholds.get("restrike_margin", _USUAL_RESTRIKE_MARGIN) - 1) * sounding
    steady = shifted(frame, range(-1, reach + 1))
    if "instrument_onset" in window:
        # So does an attack after which little sounds, as of a pick on a muted string.
        hammered = window["instrument_onset"][..., _PIANO] / (onset + 1e-3)
        faded = 1 - steady[-2:].mean(axis=0)
        margin += thresholds["fading_margin"] * faded * (1 - hammered).clip(0)
    found = peaks & (strength > threshold * margin)
    steps = range(-min(reach, _TIMING_FRAMES), min(reach, _TIMING_FRAMES) + 1)
    around = shifted(onset, steps)
    centroid = np.tensordot(np.array(steps, np.float32), around, 1) / (around.sum(axis=0) + 1e-9)
    arrived = (steady[0] <= _SOUNDING) & (steady[1:].min(axis=0) > _SOUNDING)
    leaving = (before.max(axis=0) > _SOUNDING) & (steady[-1] < _SILENT)
    arrived &= moved_up(leaving, 1) | moved_up(leaving, -1)
    arrived &= shifted(strength, range(reach - spread + 1)).max(axis=0) < threshold
    return Onsets(found, arrived, np.maximum(strength, _FAINTEST_RIVAL), centroid * found)
