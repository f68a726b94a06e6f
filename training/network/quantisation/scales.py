"""Choosing the numbers that a tensor's bytes stand for."""

from typing import NamedTuple

import numpy as np
import onnx

from ost_transcribe.arrays import Floats
from training.network.quantisation.statistics import Statistics

MOVES = ("Gather", "Pad", "Reshape", "Slice", "Transpose", "Unsqueeze")
"""These only move the values of their first input, so they can as well move its bytes."""

_STEPS = 255
_LEAST_RANGE = 1e-3
_LEAST_CHANNEL_SHARE = 0.1  # of the widest: a channel that the examples left idle may yet be used


class Coding(NamedTuple):
    """A byte stands for `scale * (byte - zero)`. Each is one number, or one for each channel."""

    scale: Floats
    zero: Floats


class Scales:
    """Gives channels their own scales where the operations on them allow it."""

    def __init__(self, graph: onnx.GraphProto, statistics: Statistics) -> None:
        self._range = statistics.range
        self._reshaped: set[str] = set()
        for node in reversed(graph.node):
            moved_on = node.op_type in MOVES and node.output[0] in self._reshaped
            if moved_on or node.op_type == "Reshape":
                self._reshaped.add(node.input[0])
        # A sum takes one scale for each term, so the scales of their channels are in proportion.
        self._summed_with: dict[str, set[str]] = {}
        for node in graph.node:
            rectifies_sum = node.op_type == "Relu" and node.input[0] in self._summed_with
            if rectifies_sum or node.op_type == "Add":
                names = [*node.input, *node.output]
                group = set[str]().union(*(self._summed_with.get(name, {name}) for name in names))
                self._summed_with |= dict.fromkeys(group, group)

    def whole(self, name: str) -> Coding:
        """Return one scale and one zero."""
        lowest, highest = self._range(name)
        return _spanning(lowest.min(), highest.max())

    def by_channel(self, name: str) -> Coding:
        """Return a scale and a zero for each channel."""
        return _spanning(*self._range(name))

    def between_layers(self, name: str) -> Coding:
        """Return one zero, which is what a convolution pads with, and scales by channel."""
        group = self._summed_with.get(name, {name})
        if group & self._reshaped:
            return self.whole(name)
        widths = np.max([highest - lowest for lowest, highest in map(self._range, group)], axis=0)
        widths = np.maximum(widths, max(_LEAST_CHANNEL_SHARE * widths.max(), _LEAST_RANGE))
        lowest, highest = self._range(name)
        scale, zero = _spanning((lowest / widths).min(), (highest / widths).max())
        return Coding(scale * widths, zero)


def _spanning(lowest: Floats, highest: Floats) -> Coding:
    scale = np.maximum(highest - lowest, _LEAST_RANGE) / _STEPS
    return Coding(scale, np.round(-lowest / scale))
