"""The numbers that turn the network's outputs into beats. `training.bars` fits them to it."""

import json
from dataclasses import dataclass
from pathlib import Path

PARAMETERS_FILE = Path(__file__).with_name("parameters.json")


@dataclass(frozen=True)
class Parameters:
    """Costs and bonuses are in nats, and weights multiply the network's log chances."""

    level_straying_cost: float
    level_change_weight: float
    chance_floor: float
    phase_blur: float
    """In `PHASES`: a player is never quite even between two beats."""
    phase_weight: float
    count_weight: float
    period_weight: float
    straying_cost: float
    change_cost: float
    least_rubato: float
    uncovered_cost: float
    opening_bonus: float
    """For music that starts within a beat of a bar line, as most does."""
    click_rubato: float
    click_margin: float
    """Beats that follow the player always fit a little better, as they bend to each late note."""
    click_drift_s: float
    least_beat_confidence: float
    least_locking: float
    least_bar_confidence: float
    metre_doubt: float
    """The power of the first pass's belief in the metre, as a factor of the bars' confidence."""


FITTED = Parameters(**json.loads(PARAMETERS_FILE.read_bytes()))
