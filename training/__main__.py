"""`python -m training`"""

import math
from pathlib import Path

import click
import torch

from ost_transcribe.errors import InputError
from ost_transcribe.methods.learned.bands import FrontEnd
from ost_transcribe.methods.learned.model import load_model
from ost_transcribe.system.output import check_writable
from training.network.batches import Pool
from training.network.clips import Clip, load_shard, stack
from training.network.export import export
from training.network.model import TRANSPORTS, Network
from training.network.train import Schedule, train
from training.network.weights import SHIPPED_WEIGHTS, load_weights, save_weights
from training.render import CLIPS_PER_SHARD, render_shards, shard_count

_CROPS = {"cpu": 8, "cuda": 64}
_CROP_FRAMES = {"cpu": 128, "cuda": 224}
_SHARDS_PER_REFILL = 40


@click.command()
@click.argument("work", type=Path)
@click.option(
    "-o",
    "--output",
    required=True,
    type=Path,
    help="The .onnx file. The weights go beside it, as .pt.",
)
@click.option(
    "--scores", type=Path, help="Fetch the sounds and render, with the scores in this folder."
)
@click.option("--hours", default=40.0, show_default=True, help="How much sound to render and hold.")
@click.option(
    "--fine-tune",
    "recordings",
    type=Path,
    help="Start from the shipped weights, and train on this folder of recordings with references.",
)
@click.option("--weights", type=Path, help="Start from this .pt file.")
@click.option("--steps", type=click.IntRange(1), help="[default: 30000, or 500 to fine-tune]")
@click.option(
    "--minutes", default=math.inf, help="Finish in this time, with fewer steps if need be."
)
@click.option("--crops", type=click.IntRange(1), help="In each step.  [default: 8, or 64 on a GPU]")
@click.option(
    "--rate", type=float, help="The learning rate.  [default: 0.005, or 0.0005 to fine-tune]"
)
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--transport", type=click.Choice(TRANSPORTS), default=TRANSPORTS[0], help="For the ablation."
)
@click.option("--force", is_flag=True, help="Replace the outputs.")
def main(
    work: Path,
    output: Path,
    scores: Path | None,
    hours: float,
    recordings: Path | None,
    weights: Path | None,
    steps: int | None,
    minutes: float,
    crops: int | None,
    rate: float | None,
    seed: int,
    transport: str,
    force: bool,
) -> None:
    """Train the note network and export it. Run it again to resume.

    WORK keeps the downloads, the rendered sound and the checkpoint. Training takes whatever
    sound is there, also while `python -m training.render` is adding more.
    """
    if not (scores or recordings or any(work.glob("shards/*.npz"))):
        raise click.UsageError("give --scores, --fine-tune or both")
    try:
        for path in (output, output.with_suffix(".pt")):
            check_writable(path, force=force)
        own = _own_clips(recordings) if recordings else []
    except InputError as error:
        raise click.ClickException(str(error)) from None
    work.mkdir(parents=True, exist_ok=True)
    if scores:
        from training.material.build import build_material

        build_material(work, scores)
        render_shards(work, hours=hours, seed=seed)

    torch.manual_seed(seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = Network(FrontEnd(), transport=transport)
    if weights or own:
        load_weights(network, weights or SHIPPED_WEIGHTS)
    schedule = Schedule(
        steps=steps or (500 if own else 30_000),
        learning_rate=rate or (0.0005 if own else 0.005),
        crops=crops or _CROPS[device.type],
        crop_frames=_CROP_FRAMES[device.type],
        minutes=minutes,
        seed=seed,
    )
    rendered = shard_count(hours) * CLIPS_PER_SHARD * bool(scores or not own)
    # With both kinds of sound, about half of the crops are the user's.
    copies = max(rendered // len(own), 1) if own else 0
    pool, loaded = Pool(rendered + copies * len(own), device), set[Path]()
    for _ in range(copies):
        pool.add(stack(own))

    def refill() -> None:
        waiting = sorted(set(work.glob("shards/*.npz")) - loaded) if rendered else []
        for path in waiting[:_SHARDS_PER_REFILL]:
            pool.add(load_shard(path))
            loaded.add(path)

    checkpoint = work / f"{output.stem}.checkpoint"
    trained = train(network.to(device), pool, refill, schedule, checkpoint)
    save_weights(trained, output.with_suffix(".pt"))
    heads = load_model(None).settings.heads
    export(trained, output, {name: head.thresholds for name, head in heads.items()}, pool)
    checkpoint.unlink(missing_ok=True)  # or the next run would take this one for its own


def _own_clips(folder: Path) -> list[Clip]:
    from training.own_recordings import labelled_clips

    return labelled_clips(folder)


if __name__ == "__main__":
    main()
