"""Optimal transport: arrays in, arrays out. See docs/sinkhorn.md."""

from ost_transcribe.transport.barycenters import barycenter
from ost_transcribe.transport.distance import SinkhornResult, sinkhorn
from ost_transcribe.transport.gradients import regularised_gradient, sharp_gradient
from ost_transcribe.transport.structured import StructuredEstimator

__all__ = [
    "SinkhornResult",
    "StructuredEstimator",
    "barycenter",
    "regularised_gradient",
    "sharp_gradient",
    "sinkhorn",
]
