"""Computing in 16 bits, and storing an ONNX graph's weights in them."""

from contextlib import AbstractContextManager

import numpy as np
import onnx
import torch

_SMALLEST_HALVED_TENSOR = 1000


def autocast(device_type: str) -> AbstractContextManager[object]:
    """Use bfloat16 where the hardware has it: emulated, it is slower than float32."""
    native = device_type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device_type, torch.bfloat16, enabled=native)


def store_as_float16(graph: onnx.GraphProto) -> None:
    """Halve the file. onnxruntime casts the weights back once, as it loads them."""
    for tensor in graph.initializer:
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.dtype == np.float32 and values.size > _SMALLEST_HALVED_TENSOR:
            tensor.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
