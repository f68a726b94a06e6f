"""python -m training.bars WORK prepare|train|export"""

from pathlib import Path

import click

from training.bars.passages import load_library, save_library

_PASSAGES = "passages.npz"


@click.group()
@click.argument("work", type=Path)
@click.pass_context
def main(context: click.Context, work: Path) -> None:
    """Make the beat network, keeping what is downloaded and made in the folder WORK."""
    work.mkdir(parents=True, exist_ok=True)
    context.obj = work


@main.command()
@click.argument("guitarset", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.pass_obj
def prepare(work: Path, guitarset: Path) -> None:
    """Clone and read the music. GUITARSET holds NAME.notes.csv and NAME.beats.csv."""
    from training.bars.prepare import build_library

    library = build_library(work, guitarset)
    save_library(library, work / _PASSAGES)
    for name, passages in library.items():
        print(f"{name}: {len(passages)} passages, {sum(len(p.notes) for p in passages)} notes")


@main.command()
@click.argument("checkpoint", type=Path)
@click.option("--minutes", default=60.0, show_default=True)
@click.option("--rate", default=3e-3, show_default=True, help="The highest learning rate.")
@click.option("--seed", default=0, show_default=True)
@click.option("--start-from", type=Path, help="Another checkpoint, to go on from its weights.")
@click.pass_obj
def train(
    work: Path, checkpoint: Path, minutes: float, rate: float, seed: int, start_from: Path | None
) -> None:
    """Train into CHECKPOINT, or go on with it."""
    from training.bars.train import train

    library = load_library(work / _PASSAGES)
    train(library, checkpoint, minutes=minutes, rate=rate, seed=seed, start_from=start_from)


@main.command()
@click.argument("checkpoint", type=Path)
@click.argument("model", type=Path)
def export(checkpoint: Path, model: Path) -> None:
    """Write CHECKPOINT's network to the ONNX file MODEL."""
    from training.bars.export import export

    export(checkpoint, model)


if __name__ == "__main__":
    main()
