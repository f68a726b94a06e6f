"""Builds a material folder."""

from pathlib import Path

from training.material.drum_kits import DRUM_KITS
from training.material.fetch import fetch
from training.material.instruments import INSTRUMENTS
from training.material.midi_collections import read_collections
from training.material.recipes import Recipe, prepare_sounds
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
    recipes: list[Recipe] = [*DRUM_KITS, *INSTRUMENTS, *UNPITCHED, *sound_font_recipes()]
    prepare_sounds(recipes, downloads, material)
    return material
