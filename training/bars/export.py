"""Writes the network as the ONNX file that `analysis.beat_tracking.network` runs."""

import io
import warnings
from pathlib import Path

import onnx
import torch

from training.bars.network import BeatNetwork, Logits, example_inputs
from training.half_precision import store_as_float16

_INPUTS = ["features", "clock", "windows"]


def export(checkpoint: Path, path: Path) -> None:
    network = BeatNetwork().eval()
    weights = torch.load(checkpoint, "cpu")["network"]
    network.load_state_dict(weights)
    halved = {name: values.half() for name, values in weights.items()}
    torch.save({"network": halved}, path.with_suffix(".weights.pt"))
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
    store_as_float16(model.graph)
    onnx.save(model, path)
