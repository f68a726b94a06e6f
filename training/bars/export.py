"""Writes the network as the ONNX file that `analysis.beat_tracking.network` runs."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from training.bars.network import BeatNetwork, Logits, example_inputs

_INPUTS = ["features", "clock", "windows"]
_SMALLEST_HALVED = 128


def export(checkpoint: Path, path: Path) -> None:
    network = BeatNetwork().eval()
    network.load_state_dict(torch.load(checkpoint, "cpu")["network"])
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            example_inputs(64),
            graph,
            input_names=_INPUTS,
            output_names=list(Logits._fields),
            dynamic_axes={name: {1: "groups"} for name in _INPUTS},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    _halve_weights(model.graph)
    onnx.save(model, path)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store the weights in 16 bits. The runtime widens them once, as it loads."""
    for tensor in graph.initializer:
        name, values = tensor.name, onnx.numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.size >= _SMALLEST_HALVED:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}16"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
