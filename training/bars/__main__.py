"""python -m training.bars WORK prepare|train|export|fit"""

from pathlib import Path

import click

from ost_transcribe.analysis.beat_tracking.parameters import PARAMETERS_FILE
from training.bars.passages import load_library, save_library
from training.bars.search import save_parameters

_PASSAGES, _KEPT_ASIDE = "passages.npz", "kept_aside.npz"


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
    from training.bars.prepare import build_libraries

    library, kept_aside = build_libraries(work, guitarset)
    save_library(kept_aside, work / _KEPT_ASIDE)
    save_library(library, work / _PASSAGES)
    for name, passages in library.items():
        print(f"{name}: {len(passages)} passages, {sum(len(p.notes) for p in passages)} notes")


@main.command()
@click.argument("checkpoint", type=Path)
@click.option("--steps", default=20_000, show_default=True)
@click.option("--rate", default=3e-3, show_default=True, help="The highest learning rate.")
@click.option("--seed", default=0, show_default=True)
@click.option("--start-from", type=Path, help="Another checkpoint, to go on from its weights.")
@click.pass_obj
def train(
    work: Path, checkpoint: Path, steps: int, rate: float, seed: int, start_from: Path | None
) -> None:
    """Train into CHECKPOINT, or go on with it."""
    from training.bars.train import train

    library = load_library(work / _PASSAGES)
    train(library, checkpoint, steps=steps, rate=rate, seed=seed, start_from=start_from)


@main.command()
@click.argument("checkpoint", type=Path)
@click.argument("model", type=Path)
def export(checkpoint: Path, model: Path) -> None:
    """Write CHECKPOINT's network to the ONNX file MODEL, and beside it as .weights.pt."""
    from training.bars.export import export

    export(checkpoint, model)


@main.command()
@click.option("--excerpts", default=500, show_default=True)
@click.pass_obj
def fit(work: Path, excerpts: int) -> None:
    """Fit the decoder's parameters to the package's network, and write them into the package."""
    from training.bars.fit import fit_parameters

    parameters = fit_parameters(load_library(work / _KEPT_ASIDE), excerpts)
    save_parameters(parameters, PARAMETERS_FILE)


if __name__ == "__main__":
    main()
