"""What the tensors of a float graph hold on example inputs."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import onnx
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.learned.runtime import open_session

_PATCHES_PER_EXAMPLE = 400


class Statistics:
    def __init__(self, model: onnx.ModelProto, examples: Iterable[dict[str, Floats]]) -> None:
        self._extremes: dict[str, list[Floats]] = defaultdict(list)
        self.moments: dict[str, Floats] = {}
        """By a convolution's output, the sum of x xᵀ, where x is a patch of input and then a 1."""

        names = [name for node in model.graph.node for name in node.output]
        opened = onnx.ModelProto()
        opened.CopyFrom(model)
        del opened.graph.output[:]
        opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
        session, random = open_session(opened.SerializeToString()), np.random.default_rng(0)
        convolutions = [node for node in model.graph.node if node.op_type == "Conv"]
        for inputs in examples:
            tensors = dict(zip(names, session.run(names, inputs), strict=True))
            for name, values in tensors.items():
                axes = (0, 2, 3) if values.ndim == 4 else None
                self._extremes[name] += [values.min(axes, initial=0), values.max(axes, initial=0)]
            for node in convolutions:
                patches = _patches(tensors[node.input[0]], node, random)
                so_far = self.moments.get(node.output[0], np.zeros(()))
                self.moments[node.output[0]] = so_far + patches.T @ patches

    def range(self, name: str) -> tuple[Floats, Floats]:
        """Return a tensor's lowest and highest value, or else 0. A map's are by channel."""
        return np.min(self._extremes[name], axis=0), np.max(self._extremes[name], axis=0)


def _patches(values: Floats, convolution: onnx.NodeProto, random: np.random.Generator) -> Floats:
    """Return some of the patches that a convolution weighs, each in a row that ends with a 1."""
    settings = {each.name: np.array(each.ints) for each in convolution.attribute}
    (row_step, frame_step), spacing = settings["strides"], settings["dilations"]
    padded = np.pad(values, [(0, 0), (0, 0), *settings["pads"].reshape(2, 2).T])
    windows = sliding_window_view(padded, (settings["kernel_shape"] - 1) * spacing + 1, (2, 3))
    windows = windows[:, :, ::row_step, ::frame_step, :: spacing[0], :: spacing[1]]
    by_place = np.moveaxis(windows, 1, 3)
    places = tuple(random.integers(size, size=_PATCHES_PER_EXAMPLE) for size in by_place.shape[:3])
    patches = by_place[places].reshape(_PATCHES_PER_EXAMPLE, -1)
    return np.pad(patches, [(0, 0), (0, 1)], constant_values=1)
