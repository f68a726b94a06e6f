"""The numbers that turn the network's guesses into notation. `training.engraving` fits them."""

import json
from dataclasses import dataclass
from pathlib import Path

PARAMETERS_FILE = Path(__file__).with_name("parameters.json")


@dataclass(frozen=True)
class Parameters:
    """Costs are in nats."""

    own_side_weight: float
    two_voices_chance: float
    """The mean over a bar's notes above which it has two voices."""
    lone_voice_chance: float
    """A note whose chance of two voices is less has no pull on the voices of the others."""
    triplet_change_cost: float
    rest_cost: float
    tie_cost: float
    odd_end_cost: float


FITTED = Parameters(**json.loads(PARAMETERS_FILE.read_bytes()))
