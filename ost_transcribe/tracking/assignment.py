"""Which instruments play, and whose each note is."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import PITCHED_INSTRUMENTS, Instrument
from ost_transcribe.tracking.tracker import TrackedNote
from ost_transcribe.transport.unmix import group_prices

_GROUP_STEPS = 10
_FAINT_DB = 20.0
_LARGEST_SAVING = 2.5
_OUT_OF_RANGE_COST = 4.0


def assign(
    notes: list[TrackedNote], given: Sequence[Instrument], thresholds: Thresholds
) -> dict[Instrument, list[TrackedNote]]:
    """Return each instrument's notes. A note that two instruments surely play is given to both.

    This is the group-sparse transport of `ost-eg`: notes are the mass and instruments the columns,
    at a cost of -log of the network's activation. An instrument that gets little grows dear.
    `given` instruments are known to play, and are the only ones.
    """
    if not notes:
        return {instrument: [] for instrument in given}
    chances = np.array([note.instruments for note in notes], np.float32)
    pitches = np.array([note.pitch for note in notes])[:, None]
    lowest, highest = np.array([(i.pitches[0], i.pitches[-1]) for i in PITCHED_INSTRUMENTS]).T
    cost = -np.log(chances + 1e-4) + _OUT_OF_RANGE_COST * ((pitches < lowest) | (pitches > highest))
    if given:
        playing = np.array([instrument in given for instrument in PITCHED_INSTRUMENTS])
    elif "instrument_price" in thresholds:
        playing = _worth_their_price(cost, _mass(notes), thresholds["instrument_price"])
    else:
        mass = _mass(notes)
        cost = _priced(cost, mass, thresholds["group_penalty"])
        # Doubtful notes alone do not make an instrument.
        own = cost.argmin(axis=1)[:, None] == np.arange(len(PITCHED_INSTRUMENTS))
        evidence = (mass[:, None] * own * chances**2).sum(axis=0)
        playing = evidence >= min(
            thresholds["least_share"] * evidence.sum() ** 0.75, evidence.max()
        )
    owners = np.where(playing, cost, np.inf).argmin(axis=1)
    return {
        instrument: [
            notes[n]
            for n in np.flatnonzero(
                (owners == column) | (chances[:, column] > thresholds["unison"])
            )
        ]
        for column, instrument in enumerate(PITCHED_INSTRUMENTS)
        if playing[column]
    }


def _mass(notes: list[TrackedNote]) -> Floats:
    """Return how much each note counts: long and sure ones most, and faint ones hardly at all."""
    strength, duration_s, loudness_db = np.array(
        [(n.strength, n.duration_s, n.loudness_db) for n in notes]
    ).T
    below_db = np.percentile(loudness_db, 90) - loudness_db
    return (
        strength
        * np.sqrt(duration_s.clip(0.1, 1) / 0.3)
        / (1 + 10 ** ((below_db - _FAINT_DB) / 10))
    )


def _worth_their_price(cost: Floats, mass: Floats, price: float) -> Booleans:
    """Drop the instrument whose notes are cheapest to move, until each saves more than it costs."""
    playing = np.ones(cost.shape[1], bool)
    while playing.sum() > 1:
        offers = np.where(playing, cost, np.inf)
        best, second = np.partition(offers, 1, axis=1)[:, :2].T
        savings = np.bincount(
            offers.argmin(axis=1), mass * np.minimum(second - best, _LARGEST_SAVING), len(playing)
        )
        weakest = np.where(playing, savings, np.inf).argmin()
        if savings[weakest] > price * mass.sum() ** 0.6:
            break
        playing[weakest] = False
    return playing


def _priced(cost: Floats, mass: Floats, group_penalty: float) -> Floats:
    prices: Floats = np.zeros(cost.shape[1])
    for _ in range(_GROUP_STEPS):
        plan = np.exp(-cost - prices)
        prices = group_prices((mass / plan.sum(axis=1)) @ plan, group_penalty)
    return cost + prices
