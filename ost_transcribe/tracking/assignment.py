"""Which instruments play, and whose each note is."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import PITCHED_INSTRUMENTS, Instrument
from ost_transcribe.tracking.tracker import TrackedNote
from ost_transcribe.transport.unmix import group_prices

_GROUP_STEPS = 10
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
    else:
        mass = np.array([note.strength for note in notes])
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


def _priced(cost: Floats, mass: Floats, group_penalty: float) -> Floats:
    prices: Floats = np.zeros(cost.shape[1])
    for _ in range(_GROUP_STEPS):
        plan = np.exp(-cost - prices)
        prices = group_prices((mass / plan.sum(axis=1)) @ plan, group_penalty)
    return cost + prices
