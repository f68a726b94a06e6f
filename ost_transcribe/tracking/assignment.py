"""Which instruments play, and whose each note is."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import PITCHED_INSTRUMENTS, Instrument
from ost_transcribe.tracking.tracker import TrackedNote

_OUT_OF_RANGE_COST = 4.0
_LARGEST_SAVING = 2.5  # or a few notes that the network is sure of would make an instrument
_PRICE_GROWTH = 0.6  # a longer piece has more stray notes, but a short solo in it must stay
_LEAST_MASS = 60  # or, in a short piece, any two notes would
_FAINT_DB = 16.0  # further below the loud notes than an accompaniment lies


def assign(
    notes: list[TrackedNote], given: Sequence[Instrument], thresholds: Thresholds
) -> dict[Instrument, list[TrackedNote]]:
    """Return each instrument's notes. A note that two instruments surely play is given to both.

    Notes are mass, moved to the instruments at a cost of -log of the network's activation, and
    each instrument has a price for playing at all. `given` ones play, and are the only ones.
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
        playing = _worth_their_price(cost, _mass(notes), thresholds["instrument_price"])
    owners = np.where(playing, cost, np.inf).argmin(axis=1)
    plays = (owners[:, None] == np.arange(len(playing))) | (chances > thresholds["unison"])
    return {
        PITCHED_INSTRUMENTS[column]: [notes[n] for n in np.flatnonzero(plays[:, column])]
        for column in np.flatnonzero(playing)
    }


def _mass(notes: list[TrackedNote]) -> Floats:
    """Return how much each note counts: long and sure ones most, and faint ones hardly at all."""
    measures = [(note.strength, note.duration_s, note.loudness_db) for note in notes]
    strength, duration_s, loudness_db = np.array(measures).T
    fainter_db = np.percentile(loudness_db, 90) - loudness_db - _FAINT_DB
    return strength * np.sqrt(duration_s.clip(0.1, 1) / 0.3) / (1 + 10 ** (fainter_db / 5))


def _worth_their_price(cost: Floats, mass: Floats, price: float) -> Booleans:
    """Drop the instrument whose notes are cheapest to move, until each saves more than it costs.

    This measures better than the group step of `ost-eg`, whose prices also take a weak
    instrument's doubtful notes from it: see docs/benchmarks.md.
    """
    playing = np.ones(cost.shape[1], bool)
    while playing.sum() > 1:
        offers = np.where(playing, cost, np.inf)
        best, second = np.partition(offers, 1, axis=1)[:, :2].T
        saved = mass * np.minimum(second - best, _LARGEST_SAVING)
        savings = np.bincount(offers.argmin(axis=1), saved, len(playing))
        weakest = np.where(playing, savings, np.inf).argmin()
        if savings[weakest] > price * (mass.sum() + _LEAST_MASS) ** _PRICE_GROWTH:
            break
        playing[weakest] = False
    return playing
