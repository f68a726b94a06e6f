"""Turning the convolutions of an ONNX graph to 8 bits, which run up to three times as fast."""
