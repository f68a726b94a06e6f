"""Writes the notation network as a small ONNX file."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper

from training.engraving.layers import Network


def export(network: Network, path: Path) -> None:
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 8, network.embed[0].in_features), torch.zeros(1, 8, 2)),
            graph,
            input_names=["features", "places"],
            output_names=["logits"],
            dynamic_axes={"features": {1: "notes"}, "places": {1: "notes"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    _store_in_bytes(model.graph)
    for node in model.graph.node:
        node.ClearField("name")
    onnx.save(model, path)


def _store_in_bytes(graph: onnx.GraphProto) -> None:
    """Keep each matrix as 8-bit multiples of a scale for each row, which loading multiplies out."""
    nodes = []
    for tensor in list(graph.initializer):
        weights, name = numpy_helper.to_array(tensor), tensor.name
        if weights.size > 2000:
            scales = abs(weights).max(axis=-1, keepdims=True) / 127
            steps = np.round(weights / scales).astype(np.int8)
            tensor.CopyFrom(numpy_helper.from_array(steps, f"{name}.steps"))
            graph.initializer.append(numpy_helper.from_array(scales, f"{name}.scales"))
            nodes += [
                helper.make_node(
                    "Cast", [tensor.name], [f"{name}.cast"], to=onnx.TensorProto.FLOAT
                ),
                helper.make_node("Mul", [f"{name}.cast", f"{name}.scales"], [name]),
            ]
    for node in reversed(nodes):
        graph.node.insert(0, node)
