"""Rewrites a float graph so that its maps stay in bytes from one convolution to the next."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from training.network.quantisation.rounding import round_weights
from training.network.quantisation.scales import MOVES, Coding, Scales
from training.network.quantisation.statistics import Statistics

_RUNTIME_DOMAIN = "com.microsoft"  # ONNX itself has no sum of bytes


class _Bytes(NamedTuple):
    name: str
    coding: Coding


def quantise(model: onnx.ModelProto, statistics: Statistics, *, exact: Collection[str]) -> None:
    """The layers that are named in `exact` stay in floats."""
    graph, rewriter = model.graph, _Rewriter(model.graph, statistics, exact)
    for output in graph.output:
        rewriter.floats(output.name)
    used = {name for node in rewriter.nodes for name in node.input}
    constants = [tensor for name, tensor in rewriter.constants.items() if name in used]
    graph.CopyFrom(
        onnx.helper.make_graph(rewriter.nodes, graph.name, graph.input, graph.output, constants)
    )
    model.opset_import.append(onnx.helper.make_opsetid(_RUNTIME_DOMAIN, 1))


class _Rewriter:
    """Works back from the outputs, and makes each tensor in the form that is asked for."""

    def __init__(
        self, graph: onnx.GraphProto, statistics: Statistics, exact: Collection[str]
    ) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants = {tensor.name: tensor for tensor in graph.initializer}
        self._statistics, self._scales, self._exact = statistics, Scales(graph, statistics), exact
        self._makers = {name: node for node in graph.node for name in node.output}
        self._names: dict[bytes, str] = {}
        self._floats: set[str] = set()
        self._bytes: dict[str, _Bytes] = {}

    def floats(self, name: str) -> str:
        """Add the nodes that give a tensor in its own type, and return its name."""
        node = self._makers.get(name)
        if node is None or name in self._floats:
            return name
        self._floats.update(node.output)
        if self._starts_as_bytes(name):
            self._dequantise(name)
        elif node.op_type == "Shape" and node.input[0] in self._bytes:
            self._add("Shape", [self._bytes[node.input[0]].name], name, like=node)
        else:
            for each in node.input:
                self.floats(each)
            self.nodes.append(node)
        return name

    def _as_bytes(self, name: str) -> _Bytes:
        if name not in self._bytes:
            self._bytes[name] = self._quantised(name, f"{name}.bytes")
        return self._bytes[name]

    def _starts_as_bytes(self, name: str) -> bool:
        node = self._makers.get(name)
        if node is None:
            return False
        if node.op_type in ("Add", "Relu"):
            return all(map(self._starts_as_bytes, node.input))
        return node.op_type == "Conv" and not any(layer in node.name for layer in self._exact)

    def _quantised(self, name: str, output: str) -> _Bytes:
        node = self._makers[name]
        if self._starts_as_bytes(name):
            return self._compute(node, _Bytes(output, self._scales.between_layers(name)))
        if node.op_type in MOVES:
            source, others = self._as_bytes(node.input[0]), [*map(self.floats, node.input[1:])]
            if node.op_type == "Pad":
                others[1:] = [self._constant(source.coding.zero, np.uint8)]
            self._add(node.op_type, [source.name, *others], output, like=node)
            return _Bytes(output, source.coding)
        is_layer = node.op_type == "Relu"
        coding = self._scales.between_layers(name) if is_layer else self._scales.whole(name)
        self._add("QuantizeLinear", [self.floats(name), *self._stored(coding)], output)
        return _Bytes(output, coding)

    def _dequantise(self, name: str) -> None:
        if (node := self._makers[name]).op_type == "Conv":
            source = self._compute(node, _Bytes(f"{name}.head", self._scales.by_channel(name)))
        else:
            source = self._as_bytes(name)
        # A reshape stops onnxruntime from keeping the channels last, which slows what follows.
        same_shape = self._constant([0, 0, 0, 0], np.int64)
        self._add("Reshape", [source.name, same_shape], f"{name}.reshaped")
        self._add("DequantizeLinear", [f"{name}.reshaped", *self._stored(source.coding)], name)

    def _compute(self, node: onnx.NodeProto, result: _Bytes) -> _Bytes:
        """Add a convolution or a sum. A rectifier after it is only the lower end of its range."""
        if node.op_type == "Relu":
            node = self._makers[node.input[0]]
        (self._convolve if node.op_type == "Conv" else self._sum)(node, result)
        return result

    def _sum(self, node: onnx.NodeProto, result: _Bytes) -> None:
        def widest(coding: Coding) -> list[str]:
            return self._stored(Coding(coding.scale.max(), coding.zero))

        terms = [[term.name, *widest(term.coding)] for term in map(self._as_bytes, node.input)]
        self._add("QLinearAdd", [*terms[0], *terms[1], *widest(result.coding)], result.name)
        self.nodes[-1].domain = _RUNTIME_DOMAIN

    def _convolve(self, node: onnx.NodeProto, result: _Bytes) -> None:
        """Each channel's scale goes into the weights, and its zero into the bias."""
        weights, *given = (onnx.numpy_helper.to_array(self.constants[n]) for n in node.input[1:])
        taps = weights[0, 0].size
        joins = taps == 1 and self._makers[node.input[0]].op_type == "Concat"
        source = self._joined(node.input[0]) if joins else self._as_bytes(node.input[0])
        scales, zeros = (np.broadcast_to(n, weights.shape[1]).repeat(taps) for n in source.coding)
        units = np.append(scales, 1)
        whole, steps, bias = round_weights(
            weights.reshape(len(weights), -1) * scales,
            given[0] if given else np.zeros(len(weights)),
            self._statistics.moments[node.output[0]] / np.outer(units, units),
        )
        scale, zero = result.coding
        zero_in, zero_out = zeros[0], np.ravel(zero)[0]
        bias = (bias + scale * (zero - zero_out)) / steps - whole @ (zeros - zero_in)
        inputs = [
            source.name,
            *self._stored(Coding(np.ones(()), zero_in)),
            self._constant(whole.reshape(weights.shape), np.int8),
            self._constant(steps / scale, np.float32),
            self._constant(0, np.int8),
            *self._stored(Coding(np.ones(()), zero_out)),
            self._constant(np.round(bias), np.int32),
        ]
        self._add("QLinearConv", inputs, result.name, like=node)

    def _joined(self, name: str) -> _Bytes:
        """Return a concatenation whose parts keep their own scales and zeros."""
        node = self._makers[name]
        parts = [self._as_bytes(each) for each in node.input]
        self._add("Concat", [part.name for part in parts], f"{name}.joined", like=node)
        by_channel = [
            np.broadcast_arrays(*part.coding, self._statistics.range(each)[0])[:2]
            for part, each in zip(parts, node.input, strict=True)
        ]
        return _Bytes(f"{name}.joined", Coding(*np.hstack(by_channel)))

    def _stored(self, coding: Coding) -> list[str]:
        scale, zero = np.broadcast_arrays(*coding)
        return [self._constant(scale, np.float32), self._constant(zero, np.uint8)]

    def _constant(self, values: Any, dtype: type) -> str:
        """Equal ones are stored once: each costs time whenever the file is opened."""
        tensor = onnx.numpy_helper.from_array(np.asarray(values).astype(dtype))
        tensor.name = self._names.setdefault(tensor.SerializeToString(), f"c{len(self.constants)}")
        self.constants[tensor.name] = tensor
        return tensor.name

    def _add(
        self, kind: str, inputs: Sequence[str], output: str, like: onnx.NodeProto | None = None
    ) -> None:
        self.nodes.append(onnx.helper.make_node(kind, inputs, [output]))
        self.nodes[-1].attribute.extend(like.attribute if like else [])
