"""Each instrument's scores, the tracks that notes land in, and how true the confidences are."""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.tables import print_table
from ost_transcribe import transcribe
from training.own_recordings import labelled_recordings
from training.references import figures, judged_notes

_SHOWN = ("pedal", "pedal_press", "note_with_release", "velocity_correlation")
_CONFIDENCE_EDGES = (0, 0.4, 0.6, 0.8, 0.9, 0.95, 1)


@click.command(help=__doc__)
@click.argument("folders", type=Path, nargs=-1, required=True)
@click.option("--model", type=Path)
def main(folders: tuple[Path, ...], model: Path | None) -> None:
    rows, outcomes = {}, []
    for folder in folders:
        scores, tracks = defaultdict(list), Counter[str]()
        for path, reference in labelled_recordings(folder):
            heard = transcribe(path, model=model)
            tracks.update({part.name: len(part.notes) for part in heard.parts})
            outcomes += [outcome for _, *outcome in judged_notes(reference, heard)]
            for name, value in figures(reference, heard).items():
                if name in _SHOWN or name.endswith(".note"):
                    scores[name.removeprefix("instruments.").removesuffix(".note")].append(value)
        rows[f"{folder.parent.name}/{folder.name}"] = [
            ", ".join(f"{name} {np.mean(values):.3f}" for name, values in scores.items()),
            ", ".join(
                f"{name} {count / tracks.total():.1%}" for name, count in tracks.most_common()
            ),
        ]
    print_table(["set", "means over the clips", "notes by track"], rows)
    _print_calibration(*np.array(outcomes).T)


def _print_calibration(confidence: np.ndarray, right: np.ndarray) -> None:
    bins = np.digitize(confidence, _CONFIDENCE_EDGES[1:-1])
    rows = {
        f"{_CONFIDENCE_EDGES[n]} to {_CONFIDENCE_EDGES[n + 1]}": [
            np.sum(bins == n),
            confidence[bins == n].mean(),
            right[bins == n].mean(),
        ]
        for n in np.unique(bins)
    }
    print_table(["confidence", "notes", "mean confidence", "share right"], rows)


if __name__ == "__main__":
    main()
