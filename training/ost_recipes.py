"""Choose the four OST variants' default weights by coordinate search, from today's values.

RECORDINGS has a folder for each set of clips, with clip.notes.csv beside each clip.flac. Every
other clip is held out, and a recipe is replaced only if the new one is clearly better on those.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np

from benchmarks.recordings import Clip, load_clips
from ost_transcribe import evaluate, transcribe
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.methods.ost.recipes import RECIPES, RECIPES_PATH, Recipe

_FACTORS = (1 / 1.3, 1.3)
_SHARES = ("onset", "frame", "level_share", "novelty_share")
_LEAST_STEP_GAIN = 0.001
_LEAST_HELD_OUT_GAIN = 0.005


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.option("--rounds", default=1, show_default=True, help="Passes over the weights.")
@click.option("--seconds", default=15.0, show_default=True, help="Of each searched clip.")
@click.option("-o", "--output", type=Path, default=RECIPES_PATH, help="[default: the shipped file]")
def main(recordings: Path, rounds: int, seconds: float, output: Path) -> None:
    clips = load_clips(recordings)
    if len(clips) < 4:
        raise click.ClickException(f"{recordings} holds fewer than four clips")
    searched, held_out = clips[::2], clips[1::2]
    chosen = dict(RECIPES)
    for method, recipe in RECIPES.copy().items():
        found = _search(method, recipe, searched, rounds, seconds)
        before = _scores(method, recipe, held_out)
        gains = _scores(method, found, held_out) - before
        standard_error = gains.std(ddof=1) / np.sqrt(len(gains))
        if gains.mean() - 2 * standard_error > _LEAST_HELD_OUT_GAIN:
            chosen[method] = found
        print(
            f"{method}: held out {before.mean():.3f}, {gains.mean():+.3f} "
            f"(standard error {standard_error:.3f}); "
            f"{'kept' if chosen[method] == recipe else 'replaced'}",
            flush=True,
        )
    output.write_text(json.dumps({m: asdict(r) for m, r in chosen.items()}, indent=2) + "\n")


def _search(method: str, best: Recipe, clips: Sequence[Clip], rounds: int, end_s: float) -> Recipe:
    best_score = _scores(method, best, clips, end_s).mean()
    for name in [*asdict(best)] * rounds:
        for recipe in _neighbours(best, name):
            score = _scores(method, recipe, clips, end_s).mean()
            if score > best_score + _LEAST_STEP_GAIN:
                best, best_score = recipe, score
                break
    return best


def _neighbours(recipe: Recipe, name: str) -> Iterator[Recipe]:
    """A weight of 0 is a term that the variant lacks, and stays."""
    value = getattr(recipe, name)
    for factor in _FACTORS:
        moved = round(value * factor) if name == "iterations" else float(f"{value * factor:.2g}")
        if moved != value and (name not in _SHARES or moved < 1):
            yield replace(recipe, **{name: moved})


def _scores(
    method: str, recipe: Recipe, clips: Sequence[Clip], end_s: float | None = None
) -> Floats:
    """Return each clip's mean of the note F-measures with and without offsets."""
    scores = []
    with patch.dict(RECIPES, {method: recipe}):
        for clip in clips:
            found = transcribe(clip.samples, SAMPLE_RATE_HZ, method=method, end=end_s, threads=1)
            result = evaluate(clip.notes, found, end=end_s)
            scores.append((result.note.f_measure + result.note_with_offset.f_measure) / 2)
    return np.array(scores)


if __name__ == "__main__":
    main()
