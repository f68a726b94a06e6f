"""Writes a network as the ONNX file that `ost_transcribe.methods.learned.model` reads."""

import copy
import io
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import click
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.learned.bands import PARTIAL_GROUPS, FrontEnd
from ost_transcribe.methods.learned.model import METADATA_KEY, Head, ModelSettings, load_model
from ost_transcribe.music.pitch import PITCH_COUNT
from training.half_precision import store_as_float16
from training.network.batches import Pool
from training.network.branching import make_final_head_optional
from training.network.clips import load_shard
from training.network.layers import Harmonics, TimeBlocks
from training.network.model import LEVEL_LEAD_FRAMES, LOUDNESS_UNIT_DB, Network
from training.network.quantisation.graph import quantise
from training.network.quantisation.statistics import Statistics
from training.network.weights import load_weights

# The frames before and after. The final head sees further, but that makes no measurable difference.
_CONTEXT_FRAMES = {"early": (10, 3), "final": (20, 20)}
_PROPOSAL_GATE_LOGIT = -0.8  # a row is refined once a proposal in it passes three chances in ten
_INPUTS = ["bands", "level_db", "kernel"]
_OPSET = 17
_EXAMPLES, _EXAMPLE_FRAMES, _EXAMPLE_SHARDS = 128, 96, 10
# In 8 bits, the first would lose the small differences between bands that tell a low sine's pitch,
# and the second would clip real drums. They cost little.
_FLOAT_LAYERS = ("stem", "stream_head")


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


def export(
    network: Network, path: Path, thresholds: dict[str, Thresholds], pool: Pool | None = None
) -> None:
    """`thresholds` has each head's. Without a pool the file stays in floats, and is slower.

    The pool's clips set the ranges of the 8-bit values, so they must be of every kind of music.
    """
    model = _simplified(_traced(network))
    if pool:
        quantise(model, Statistics(model, _examples(pool)), exact=_FLOAT_LAYERS)
    else:
        store_as_float16(model.graph)
    make_final_head_optional(model.graph)
    heads = {name: Head(*frames, thresholds[name]) for name, frames in _CONTEXT_FRAMES.items()}
    save_with_settings(model, ModelSettings(network.front_end, heads), path)


def _traced(network: Network) -> bytes:
    network, front_end = copy.deepcopy(network).eval(), network.front_end
    for module in list(network.modules()):
        if isinstance(module, Harmonics | TimeBlocks):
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
            input_names=_INPUTS,
            output_names=list(inference(*example)),
            dynamic_axes={"bands": {0: "time"}, "level_db": {0: "time"}},
            opset_version=_OPSET,
            dynamo=False,
        )
    return graph.getvalue()


def _simplified(contents: bytes) -> onnx.ModelProto:
    """Return the model with its constants worked out, and its paddings inside the convolutions."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "simplified.onnx"))
        onnxruntime.InferenceSession(contents, options, ["CPUExecutionProvider"])
        model = onnx.load(options.optimized_model_filepath)
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", _OPSET))
    return model


def _examples(pool: Pool) -> Iterator[dict[str, Floats]]:
    torch.manual_seed(0)
    for _ in range(_EXAMPLES):
        batch = pool.draw(1, _EXAMPLE_FRAMES)
        yield {name: getattr(batch, name)[0].cpu().numpy() for name in _INPUTS}


def save_with_settings(model: onnx.ModelProto, settings: ModelSettings, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: settings.to_json()})
    onnx.save(model, path)


@click.command()
@click.argument("weights", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("work", type=Path)
@click.argument("output", type=Path)
def main(weights: Path, work: Path, output: Path) -> None:
    """Export WEIGHTS with the shipped thresholds. The clips rendered in WORK set the ranges."""
    if not (paths := sorted(work.glob("shards/*.npz"))):
        raise click.UsageError(f"{work} has no rendered clips: run python -m training.render")
    shards = [load_shard(path) for path in paths[:: -(-len(paths) // _EXAMPLE_SHARDS)]]
    pool = Pool(sum(len(shard.bands) for shard in shards), torch.device("cpu"))
    for shard in shards:
        pool.add(shard)
    thresholds = {name: head.thresholds for name, head in load_model(None).settings.heads.items()}
    export(load_weights(Network(FrontEnd()), weights), output, thresholds, pool)


if __name__ == "__main__":
    main()
