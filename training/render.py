"""Renders the training set: one shard for each seed, skipping those that exist."""

import multiprocessing
from functools import partial
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from ost_transcribe.formats.dictionary_file import load_dictionary
from training.chance import Chance
from training.network.clips import MOST_NOTES, Clip, analyse, save_shard
from training.scenes.recording import record
from training.scenes.studio import Material, Studio
from training.scenes.take import CLIP_S

CLIPS_PER_SHARD = 30

_material: Material  # forked workers share it


@click.command(help=__doc__)
@click.argument("work", type=Path)
@click.option("--hours", default=40.0, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1), help="[default: every core]")
def main(work: Path, hours: float, seed: int, jobs: int | None) -> None:
    render_shards(work, hours=hours, seed=seed, jobs=jobs)


def shard_count(hours: float) -> int:
    return max(round(hours * 3600 / CLIP_S / CLIPS_PER_SHARD), 1)


def render_shards(work: Path, *, hours: float, seed: int, jobs: int | None = None) -> None:
    global _material
    (work / "shards").mkdir(exist_ok=True)
    numbers = range(shard_count(hours))
    if missing := [number for number in numbers if not _path(work, seed, number).exists()]:
        with threadpool_limits(1):
            _material = Material.load(work)
            with multiprocessing.get_context("fork").Pool(jobs) as workers:
                rendering = workers.imap_unordered(partial(_render_shard, work, seed), missing)
                with click.progressbar(rendering, len(missing), "rendering") as shards:
                    list(shards)


def render_clip(material: Material, chance: Chance) -> Clip:
    take = record(Studio(material, chance))
    while sum(len(player.notes) for player in take.players) > MOST_NOTES:
        take = record(Studio(material, chance))
    # The estimate of the tuning is never exact.
    error_semitones = chance.normal(0, 0.15 if chance.happens(0.15) else 0.05)
    return analyse(
        take.at_level(chance.uniform(-50, -10)),
        load_dictionary(take.dictionary if chance.happens(0.25) else "general"),
        grid_semitones=float(np.clip(error_semitones, -0.25, 0.25)),
        earlier_peak_db=chance.uniform(-10, 25) if chance.happens(0.12) else -100,
    )


def _path(work: Path, seed: int, number: int) -> Path:
    return work / "shards" / f"{seed}-{number:05}.npz"


def _render_shard(work: Path, seed: int, number: int) -> None:
    chances = [Chance(seed, number, index) for index in range(CLIPS_PER_SHARD)]
    save_shard([render_clip(_material, chance) for chance in chances], _path(work, seed, number))


if __name__ == "__main__":
    main()
