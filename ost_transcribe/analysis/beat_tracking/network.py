"""Runs the beat network, a stretch at a time."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ost_transcribe.analysis.beat_tracking.features import (
    GROUPS_PER_BLOCK,
    METRES,
    OnsetGroups,
    padded,
)
from ost_transcribe.arrays import Floats

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

MODEL = Path(__file__).with_name("beats.onnx")
_STRETCH_GROUPS, _MARGIN_GROUPS = 512, 48


class Activations(NamedTuple):
    """Probabilities, with a row for each group of onsets."""

    beat: Floats
    phase: Floats
    """Over `PHASES` places in the beat."""
    beat_in_bar: Floats
    """Over the beats of a bar: which of them the group is in."""
    period: Floats
    """Over `PERIODS_S`."""
    rubato: Floats
    """No probability: by what share a beat's length tends to differ from the one before."""
    metre_and_period: Floats
    """Shape: (blocks of groups, `METRES`, `PERIODS_S`)."""


def activations(groups: OnsetGroups, periods_s: Floats | None, metre: int | None) -> Activations:
    """Return what the network makes of the notes, given the hints of `network_inputs`."""
    inputs, total = groups.network_inputs(periods_s, metre), len(groups.firsts)
    stretches = []
    for start in range(0, total, _STRETCH_GROUPS):
        first = max(start - _MARGIN_GROUPS, 0)
        count = min(start + _STRETCH_GROUPS + _MARGIN_GROUPS, total) - first
        own = {name: rows[first : first + count] for name, rows in inputs.items()}
        own["clock"] = own["clock"] - own["clock"][0]
        own["windows"] = np.clip(own["windows"] - first, 0, count)
        own = padded(own, count + -count % GROUPS_PER_BLOCK)
        *of_groups, of_blocks = _session().run(None, {name: x[None] for name, x in own.items()})
        kept = slice(start - first, min(start - first + _STRETCH_GROUPS, count))
        blocks = slice(kept.start // GROUPS_PER_BLOCK, -(-kept.stop // GROUPS_PER_BLOCK))
        stretches.append([*(logits[0, kept] for logits in of_groups), of_blocks[0, blocks]])
    beat, phase, counts, period, rubato, both = map(np.concatenate, zip(*stretches, strict=True))
    return Activations(
        (1 + np.tanh(beat / 2)) / 2,
        _softmax(phase),
        _softmax(counts),
        _softmax(period),
        np.exp(rubato),
        _softmax(both).reshape(len(both), len(METRES), -1),
    )


@cache
def _session() -> "InferenceSession":
    from ost_transcribe.methods.learned.runtime import open_session

    return open_session(MODEL.read_bytes())


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
