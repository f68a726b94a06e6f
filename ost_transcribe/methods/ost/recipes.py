"""The default weights of the four OST variants, chosen on real recordings."""

from dataclasses import dataclass, replace


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A variant's weights, in Hz², and how its activations are read."""

    harmonic_penalty: float
    noise_cost: float = 1500.0
    smoothing: float = 0.0
    group_penalty: float = 0.0
    iterations: float = 0

    onset: float = 0.2
    frame: float = 0.1
    level_share: float = 0.5
    """How much a note is judged against the lasting level, and not against its own moment."""
    memory: float = 0.5
    """How much of a pitch's recent activation is taken off its rise."""
    overtones: float = 1.2
    """How much is taken off for a lower pitch that it could be a partial of."""
    novelty_share: float = 0.5
    """How much new energy in the spectrum counts in an onset, beside the rise in activation."""


RECIPES = {
    "ost": Recipe(harmonic_penalty=17, onset=0.24, frame=0.13, memory=0.36),
    "ost-e": Recipe(
        harmonic_penalty=30,
        smoothing=33,
        onset=0.26,
        memory=0.36,
        frame=0.25,
        level_share=0.36,
        overtones=0.85,
        novelty_share=0.36,
    ),
    "ost-g": Recipe(
        harmonic_penalty=17,
        group_penalty=700,
        iterations=3,
        onset=0.18,
        memory=0.6,
        novelty_share=0.65,
    ),
    "ost-eg": Recipe(
        harmonic_penalty=30,
        noise_cost=830,
        smoothing=60,
        group_penalty=300,
        iterations=4,
        onset=0.28,
        memory=0.6,
        overtones=0.11,
        novelty_share=0.38,
    ),
}


def recipe_for(method: str, weights: dict[str, float]) -> Recipe:
    """Return a method's recipe with the user's weights, for the terms that the method has."""
    recipe = RECIPES[method]
    return replace(
        recipe, **{name: value for name, value in weights.items() if getattr(recipe, name)}
    )
