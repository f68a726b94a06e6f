"""Writes a network as the ONNX file that `ost_transcribe.methods.learned.model` reads."""

import copy
import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ost_transcribe.methods.activations import LOUDNESS, Thresholds
from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS
from ost_transcribe.methods.learned.model import METADATA_KEY, Head, ModelSettings
from ost_transcribe.music.pitch import PITCH_COUNT
from training.network import LEVEL_LEAD_FRAMES, LOUDNESS_UNIT_DB, Network, TimeBlocks

# The final head sees 29 frames back and 19 ahead, but the outer ones make no measurable difference.
HEADS = {
    "early": Head(10, 3, Thresholds(onset=0.4, frame=0.4, offset=0.2)),
    "final": Head(14, 12, Thresholds(onset=0.42, frame=0.45, offset=0.25)),
}
_PROPOSAL_GATE_LOGIT = -1.1  # a row is refined once a proposal in it passes one chance in four


class Inference(nn.Module):
    """The network on one stretch of one recording, choosing its own rows."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, bands: Tensor, level_db: Tensor, kernel: Tensor) -> tuple[Tensor, ...]:
        """Return the chosen rows, and each head's (rows, time, 4) chances and loudness in dB."""
        proposal = self.network.propose(bands[None], level_db[None], kernel[None])
        best = proposal.logits.flatten(1).amax(1)
        # The best row always passes: the convolutions cannot take an empty map.
        rows = torch.nonzero(best >= best.amax(0).clamp(max=_PROPOSAL_GATE_LOGIT))[:, 0]
        last_db = level_db[-1:].expand(LEVEL_LEAD_FRAMES)
        leading_db = torch.cat([level_db[LEVEL_LEAD_FRAMES:], last_db])[:, None]
        heads = []
        for outputs in self.network.refine(proposal, rows, 1):
            loudness_db = outputs[..., LOUDNESS:] * LOUDNESS_UNIT_DB + leading_db
            heads.append(torch.cat([torch.sigmoid(outputs[..., :LOUDNESS]), loudness_db], -1))
        return rows, *heads


def export(network: Network, path: Path) -> None:
    network, front_end = copy.deepcopy(network).eval(), network.front_end
    for module in network.modules():
        if isinstance(module, TimeBlocks):
            module.fold()
    band_count = len(front_end.band_pitches)
    example = (
        torch.rand(64, len(front_end.window_samples), band_count),
        torch.zeros(64),
        torch.rand(len(PARTIAL_GROUPS), PITCH_COUNT, band_count),
    )
    graph = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Inference(network),
            example,
            graph,
            input_names=["bands", "level_db", "kernel"],
            output_names=["rows", "early", "final"],
            dynamic_axes={"bands": {0: "time"}, "level_db": {0: "time"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    settings = ModelSettings(front_end, HEADS)
    onnx.helper.set_model_props(model, {METADATA_KEY: settings.to_json()})
    onnx.save(model, path)
