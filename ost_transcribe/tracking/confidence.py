"""The chance that a note is right."""

import math

from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import Instrument

_FULL_STRENGTH = 1.5


def confidence(strength: float, instrument: Instrument, thresholds: Thresholds) -> float:
    """Return the model's logistic fit to the onset's strength or, with none, the strength."""
    kind, share = confidence_kind(instrument), min(strength / _FULL_STRENGTH, 1)
    if (slope := thresholds.get(f"{kind}_confidence_slope")) is None:
        return round(share, 3)
    log_odds = slope * share + thresholds[f"{kind}_confidence_bias"]
    return round(1 / (1 + math.exp(-log_odds)), 3)


def confidence_kind(instrument: Instrument) -> str:
    """The two lines and the drums have trackers of their own, and so fits of their own."""
    return instrument.name if instrument.one_line or not instrument.pitched else "note"
