"""Beat, downbeat and key scores: from exact notes, and from the guitar recordings."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click
import librosa
import mir_eval
import numpy as np

from benchmarks.annotated_scores import Annotated, guitar_performances, played_scores
from benchmarks.tables import print_table
from ost_transcribe import transcribe
from ost_transcribe.analysis.grid_estimation import estimate_grid
from ost_transcribe.analysis.key_estimation import estimate_key
from ost_transcribe.arrays import Floats


@click.command(help=__doc__)
@click.argument("scores", type=Path)
@click.argument("recordings", type=Path)
def main(scores: Path, recordings: Path) -> None:
    rows = {}
    for kind in ("comp", "solo"):
        clips = sorted((recordings / "guitar").glob(f"*_{kind}.flac"))
        truth = list(guitar_performances(recordings / "guitar", f"*_{kind}"))
        heard = [
            replace(one, notes=transcribe(clip).notes)
            for one, clip in zip(truth, clips, strict=True)
        ]
        rows[f"guitar {kind}, from audio"] = _scores(heard)
        by_librosa = [
            _f_measure(one.beats_s, _librosa_beats_s(clip))
            for one, clip in zip(truth, clips, strict=True)
        ]
        rows[f"guitar {kind}, librosa's tracker"] = [len(clips), np.mean(by_librosa), None, None]
        rows[f"guitar {kind}, from notes"] = _scores(
            guitar_performances(scores / "guitarset", f"*_{kind}")
        )
    rows["scores, steady"] = _scores(played_scores(scores, drift=0))
    rows["scores, tempo drifting by 12%"] = _scores(played_scores(scores, drift=0.12))
    print_table(["input", "pieces", "beat F", "downbeat F", "key signature"], rows)


def _scores(pieces: Iterable[Annotated]) -> list[object]:
    beats, downbeats, keys = [], [], []
    for piece in pieces:
        grid = estimate_grid(piece.notes, None, None)
        beats_s = np.array(grid.beats_s if grid else [])
        beats.append(_f_measure(piece.beats_s, beats_s))
        if piece.downbeats_s is not None:
            downbeats.append(
                _f_measure(piece.downbeats_s, beats_s[list(grid.downbeats if grid else [])])
            )
            keys.append(estimate_key(piece.notes).sharps % 12 == piece.sharps)
    return [len(beats), *(np.mean(part) if part else None for part in (beats, downbeats, keys))]


def _f_measure(reference_s: Floats, estimate_s: Floats) -> float:
    """Return mir_eval's score over the annotated stretch: a tempo map runs on to a bar line."""
    within = (estimate_s > reference_s[0] - 0.1) & (estimate_s < reference_s[-1] + 0.1)
    return mir_eval.beat.f_measure(reference_s, estimate_s[within]) if within.any() else 0.0


def _librosa_beats_s(clip: Path) -> Floats:
    samples, rate_hz = librosa.load(clip)
    return librosa.beat.beat_track(y=samples, sr=rate_hz, units="time")[1]


if __name__ == "__main__":
    main()
