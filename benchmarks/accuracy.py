"""Note F-measure of every method on real recordings, beside any peers' MIDI files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.recordings import Clip, as_row, load_clips, scores_by_set
from benchmarks.tables import print_table
from ost_transcribe import Note, Transcriber, evaluate, transcribe
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.formats.suffixes import read_notes
from ost_transcribe.settings import METHODS


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.option(
    "--peer",
    "peers",
    multiple=True,
    type=Path,
    help="A folder of MIDI files named after the clips.",
)
@click.option(
    "--model", "models", multiple=True, type=Path, help="Score these models, and no others."
)
@click.option(
    "--performances", type=Path, help="A folder of the clips' MIDI files, for the velocities."
)
def main(
    recordings: Path, peers: list[Path], models: list[Path], performances: Path | None
) -> None:
    clips = load_clips(recordings)
    estimators = {model.stem: _method(model=model) for model in models} or {
        **{method: _method(method=method) for method in METHODS},
        "learned, live": _live,
        "learned, --mono": _method(mono=True),
        **{peer.name: _peer(peer) for peer in peers},
    }
    scores = {name: scores_by_set(clips, estimate) for name, estimate in estimators.items()}
    header = ["", *next(iter(scores.values())), "mean with offsets", "mean of frames"]
    print_table(header, {name: as_row(by_set) for name, by_set in scores.items()})
    if performances:
        _print_velocity_correlation(clips, performances)


def _method(**options: Any) -> Callable[[Clip], list[Note]]:
    return lambda clip: transcribe(clip.samples, SAMPLE_RATE_HZ, **options).notes


def _live(clip: Clip) -> list[Note]:
    transcriber = Transcriber(live=True)
    transcriber.push(clip.samples)
    return transcriber.finish().notes


def _peer(folder: Path) -> Callable[[Clip], list[Note]]:
    def read(clip: Clip) -> list[Note]:
        named = (
            path
            for path in folder.rglob("*.mid")
            if path.stem.removesuffix("_basic_pitch") == clip.path.stem
        )
        return read_notes(next(named))

    return read


def _print_velocity_correlation(clips: list[Clip], performances: Path) -> None:
    pairs = []
    for clip in clips:
        if (midi := performances / f"{clip.path.stem}.mid").exists():
            found = evaluate(midi, clip.path).comparison
            assert found is not None
            pairs.append(
                [
                    (found.reference[a].velocity, found.estimate.notes[b].velocity)
                    for a, b in found.matches
                ]
            )
    each = [np.corrcoef(np.transpose(pair))[0, 1] for pair in pairs]
    pooled = np.corrcoef(np.concatenate(pairs).T)[0, 1]
    print(f"velocity correlation: {pooled:.3f} over all notes; by clip, {np.round(each, 2)}")


if __name__ == "__main__":
    main()
