"""Writes a network as the ONNX file that `ost_transcribe.methods.learned.model` reads."""

import copy
import io
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS
from ost_transcribe.methods.learned.model import METADATA_KEY, Head, ModelSettings
from ost_transcribe.music.pitch import PITCH_COUNT
from training.half_precision import store_as_float16
from training.network.layers import Mixer, TimeBlocks
from training.network.model import LEVEL_LEAD_FRAMES, LOUDNESS_UNIT_DB, Network

# The frames before and after. The final head sees further, but that makes no measurable difference.
_CONTEXT_FRAMES = {"early": (10, 3), "final": (20, 20)}
_PROPOSAL_GATE_LOGIT = -0.8  # a row is refined once a proposal in it passes three chances in ten


class Inference(nn.Module):
    """The network on one stretch of one recording, choosing its own rows."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, bands: Tensor, level_db: Tensor, kernel: Tensor) -> dict[str, Tensor]:
        """Return the chosen rows and, as `head/axis/name`, each activation with time last."""
        proposal = self.network.propose(bands[None], level_db[None], kernel[None])
        best = proposal.logits[0].amax(2).amax(0)
        # The best row always passes: the convolutions cannot take an empty map.
        rows = torch.nonzero(best >= best.amax(0).clamp(max=_PROPOSAL_GATE_LOGIT))[:, 0]
        outputs = self.network.refine(proposal, rows[None])
        leading_db = torch.cat(
            [level_db[LEVEL_LEAD_FRAMES:], level_db[-1:].expand(LEVEL_LEAD_FRAMES)]
        )

        def activations(named: dict[str, Tensor]) -> dict[str, Tensor]:
            levels = {
                n: v * LOUDNESS_UNIT_DB + leading_db for n, v in named.items() if "loudness" in n
            }
            chances = {
                n: v if "deviation" in n else v.sigmoid()
                for n, v in named.items()
                if n not in levels
            }
            every = chances | {f"{name}_db": value for name, value in levels.items()}
            return {
                name: value.flatten(1) if value.shape[1] == 1 else value
                for name, value in every.items()
            }

        final, stream = activations(outputs.rows), activations(outputs.stream)
        for name in ("onset", "frame"):
            sources = final.pop(f"source_{name}")
            final |= {f"instrument_{name}": sources[:, :-1], f"lead_{name}": sources[:, -1]}
        del stream["pedal_onset"]  # it is there only to sharpen what the pedal learns
        named = {
            "early/rows": activations(outputs.early),
            "final/rows": final,
            "final/stream": {name: value[0] for name, value in stream.items()},
        }
        return {"rows": rows} | {
            f"{g}/{n}": v for g, group in named.items() for n, v in group.items()
        }


def export(network: Network, path: Path, thresholds: dict[str, Thresholds]) -> None:
    """`thresholds` has each head's."""
    network, front_end = copy.deepcopy(network).eval(), network.front_end
    for module in list(network.modules()):
        if isinstance(module, Mixer | TimeBlocks):
            module.fold()
    band_count = len(front_end.band_pitches)
    example = (
        torch.rand(64, len(front_end.window_samples), band_count),
        torch.zeros(64),
        torch.rand(len(PARTIAL_GROUPS), PITCH_COUNT, band_count),
    )
    inference, graph = Inference(network).eval(), io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            inference,
            example,
            graph,
            input_names=["bands", "level_db", "kernel"],
            output_names=list(inference(*example)),
            dynamic_axes={"bands": {0: "time"}, "level_db": {0: "time"}},
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(graph.getvalue())
    store_as_float16(model.graph)
    heads = {name: Head(*frames, thresholds[name]) for name, frames in _CONTEXT_FRAMES.items()}
    save_with_settings(model, ModelSettings(front_end, heads), path)


def save_with_settings(model: onnx.ModelProto, settings: ModelSettings, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: settings.to_json()})
    onnx.save(model, path)
