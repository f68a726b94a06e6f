"""`python -m training`"""

from pathlib import Path

import click
import torch

from ost_transcribe.errors import InputError
from ost_transcribe.methods.learned.bands import FrontEnd
from ost_transcribe.system.output import check_writable
from training.clips import load_shard
from training.export import export
from training.network import Network
from training.own_recordings import labelled_clips
from training.render import render_shards
from training.train import Schedule, train

SHIPPED_WEIGHTS = Path(__file__).with_name("learned.pt")


@click.command()
@click.argument("work", type=Path)
@click.option(
    "-o",
    "--output",
    required=True,
    type=Path,
    help="The .onnx file. The weights go beside it, as .pt.",
)
@click.option("--scores", type=Path, help="Render training sound from the scores in this folder.")
@click.option("--hours", default=40.0, show_default=True, help="How much sound to render.")
@click.option(
    "--fine-tune",
    "recordings",
    type=Path,
    help="Start from the shipped weights, and train on this folder of recordings with references.",
)
@click.option("--steps", type=click.IntRange(1), help="[default: 30000, or 1000 to fine-tune]")
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--transport/--no-transport",
    default=True,
    help="Leave out the transport step, for the ablation.",
)
@click.option("--force", is_flag=True, help="Replace the outputs.")
def main(
    work: Path,
    output: Path,
    scores: Path | None,
    hours: float,
    recordings: Path | None,
    steps: int | None,
    seed: int,
    transport: bool,
    force: bool,
) -> None:
    """Fetch the sound banks, render, train and export. Run it again to resume.

    WORK keeps the downloads, the rendered sound and the checkpoint.
    """
    if not (scores or recordings):
        raise click.UsageError("give --scores, --fine-tune or both")
    torch.manual_seed(seed)
    network = Network(FrontEnd(), transport=transport)
    try:
        for path in (output, output.with_suffix(".pt")):
            check_writable(path, force=force)
        own = labelled_clips(recordings, network.front_end) if recordings else []
    except InputError as error:
        raise click.ClickException(str(error)) from None
    work.mkdir(parents=True, exist_ok=True)
    shards = render_shards(work, scores, hours=hours, seed=seed) if scores else []
    rendered = [clip for shard in shards for clip in load_shard(shard)]
    schedule = Schedule(steps or 30_000, seed=seed)
    if own:
        network.load_state_dict(torch.load(SHIPPED_WEIGHTS))
        schedule = Schedule(steps or 1000, learning_rate=0.001, seed=seed)
    # With both kinds of sound, about half of the crops are the user's.
    clips = rendered + own * max(len(rendered) // max(len(own), 1), 1)
    checkpoint = work / f"{output.stem}.checkpoint"
    trained = train(network, clips, schedule, checkpoint)
    torch.save(trained.state_dict(), output.with_suffix(".pt"))
    export(trained, output)
    checkpoint.unlink()  # or the next run would take this one for its own


if __name__ == "__main__":
    main()
