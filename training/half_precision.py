"""Storing an ONNX graph's weights in 16 bits."""

import numpy as np
import onnx

_SMALLEST_HALVED_TENSOR = 1000


def store_as_float16(graph: onnx.GraphProto) -> None:
    """Halve the file. onnxruntime casts the weights back once, as it loads them."""
    for tensor in graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > _SMALLEST_HALVED_TENSOR:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
