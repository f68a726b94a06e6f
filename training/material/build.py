"""Builds a material folder."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from training.material.bank import save_sets
from training.material.drum_kits import DRUM_KITS
from training.material.fetch import fetch
from training.material.instruments import INSTRUMENTS
from training.material.midi_collections import read_collections
from training.material.recipes import Recipe
from training.material.scores import save_scores
from training.material.sound_fonts import sound_font_recipes
from training.material.sources import SOURCES
from training.material.unpitched import UNPITCHED


def build_material(work: Path, scores: Path) -> Path:
    """Fetch into `work/downloads`, and return the finished `work/material`."""
    downloads, material = work / "downloads", work / "material"
    for source in SOURCES:
        fetch(source, downloads)
    material.mkdir(exist_ok=True)
    save_scores(read_collections(scores, downloads), material)
    recipes = (*DRUM_KITS, *INSTRUMENTS, *UNPITCHED, *sound_font_recipes())
    prepare_sounds(recipes, downloads, material)
    return material


def prepare_sounds(recipes: Iterable[Recipe], downloads: Path, material: Path) -> None:
    """Store each recipe's sets unless they are there, and remove those of any other recipe."""
    folder = material / "sounds"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {f"{r.name}-{hashlib.sha256(repr(r).encode()).hexdigest()[:8]}": r for r in recipes}
    for path in folder.iterdir():
        if path.stem not in wanted:
            path.unlink()
    for stem, recipe in wanted.items():
        index = folder / f"{stem}.json"
        if not index.exists():
            print(f"preparing {recipe.name}", flush=True)
            sample_sets = recipe.sample_sets(downloads)
            if not sample_sets or not all(sample_set.samples for sample_set in sample_sets):
                raise ValueError(f"{recipe.name} has no usable sound")
            save_sets(sample_sets, index)
