"""The default weights of the four OST variants. `training.ost_recipes` chooses them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

RECIPES_PATH = Path(__file__).with_name("recipes.json")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A variant's weights, in Hz², and how onsets are picked from its activations."""

    harmonic_penalty: float
    noise_cost: float
    smoothing: float
    group_penalty: float
    iterations: float

    onset: float
    frame: float
    """The thresholds that start a note, and that keep it sounding."""
    level_share: float
    """How much a note is judged against the lasting level, and not against its own moment."""
    past_weight: float
    """How much of a pitch's recent activation is taken off its rise."""
    overtone_weight: float
    """How much is taken off for a lower pitch that it could be a partial of."""
    novelty_share: float
    """How much spectral flux counts in an onset, beside the rise in activation."""


RECIPES = {name: Recipe(**values) for name, values in json.loads(RECIPES_PATH.read_bytes()).items()}


def recipe_for(method: str, weights: dict[str, float]) -> Recipe:
    """Return a method's recipe with the user's weights, for the terms that the method has."""
    recipe = RECIPES[method]
    return replace(
        recipe, **{name: value for name, value in weights.items() if getattr(recipe, name)}
    )
