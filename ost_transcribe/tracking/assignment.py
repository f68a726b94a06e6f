"""Which instruments play, and whose each note is."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Booleans, Floats, Integers
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import PITCHED_INSTRUMENTS, VOICE, Instrument
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.tracking.tracker import TrackedNote

_ONE_LINE = np.array([instrument.one_line for instrument in PITCHED_INSTRUMENTS])
_ROUNDS = 3
_STEP_S = 0.05
_RAREST_SHARE = 0.05


def assign(
    notes: list[TrackedNote], given: Sequence[Instrument], thresholds: Thresholds, *, sung: bool
) -> dict[Instrument, list[TrackedNote]]:
    """Return each instrument's notes. A note that two instruments surely play is given to both.

    Notes are mass, moved to the instruments at a cost of -log of the network's activation, and
    each instrument has a price for playing at all. `given` ones play, and are the only ones.
    The voice pays no price where a tune is surely `sung`.
    """
    if not notes:
        return {instrument: [] for instrument in given}
    chances = np.array([note.instruments for note in notes], np.float32)
    pitches = np.array([note.pitch for note in notes])[:, None]
    lowest, highest = np.array([(i.pitches[0], i.pitches[-1]) for i in PITCHED_INSTRUMENTS]).T
    out_of_range = (pitches < lowest) | (pitches > highest)
    cost = -np.log(chances + 1e-4) + thresholds["out_of_range_cost"] * out_of_range
    if given:
        playing = np.array([instrument in given for instrument in PITCHED_INSTRUMENTS])
    else:
        playing = _worth_their_price(cost, _mass(notes, thresholds), thresholds, sung=sung)
    owners = np.where(playing, cost, np.inf).argmin(axis=1)
    # The lines are tracked apart, so a note that moved to or from one would be lost or doubled.
    columns = np.flatnonzero(playing & ~_ONE_LINE)
    if len(columns) > 1 and len(free := np.flatnonzero(~_ONE_LINE[owners])):
        total = _in_context(cost[free][:, columns], [notes[n] for n in free], thresholds)
        owners[free] = columns[total.argmin(axis=1)]
    sure = chances > thresholds["unison"]
    plays = (owners[:, None] == np.arange(len(playing))) | sure & (sure.sum(1, keepdims=True) > 1)
    return {
        PITCHED_INSTRUMENTS[column]: [notes[n] for n in np.flatnonzero(plays[:, column])]
        for column in np.flatnonzero(playing)
    }


def _mass(notes: list[TrackedNote], thresholds: Thresholds) -> Floats:
    """Return how much each note counts: long and sure ones most, and faint ones hardly at all."""
    measures = [(note.strength, note.duration_s, note.loudness_db) for note in notes]
    strength, duration_s, loudness_db = np.array(measures).T
    fainter_db = np.percentile(loudness_db, 90) - loudness_db - thresholds["faint_db"]
    return strength * np.sqrt(duration_s.clip(0.1, 1) / 0.3) / (1 + 10 ** (fainter_db / 5))


def _worth_their_price(
    cost: Floats, mass: Floats, thresholds: Thresholds, *, sung: bool
) -> Booleans:
    """Drop the instrument whose notes are cheapest to move, until each saves more than it costs.

    This measures better than the group step of `ost-eg`, whose prices also take a weak
    instrument's doubtful notes from it: see docs/benchmarks.md.
    """
    # A longer piece has more stray notes, but a short solo in it must stay.
    size = (mass.sum() + thresholds["least_mass"]) ** thresholds["price_growth"]
    playing = np.ones(cost.shape[1], bool)
    while playing.sum() > 1:
        offers = np.where(playing, cost, np.inf)
        best, second = np.partition(offers, 1, axis=1)[:, :2].T
        # Without a limit, a few notes that the network is sure of would make an instrument.
        saved = mass * np.minimum(second - best, thresholds["largest_saving"])
        savings = np.bincount(offers.argmin(axis=1), saved, len(playing))
        savings[PITCHED_INSTRUMENTS.index(VOICE)] += np.inf if sung else 0
        weakest = np.where(playing, savings, np.inf).argmin()
        if savings[weakest] > thresholds["instrument_price"] * size:
            break
        playing[weakest] = False
    return playing


def _in_context(cost: Floats, notes: list[TrackedNote], thresholds: Thresholds) -> Floats:
    """Return the costs with what the network, which hears a second or two, cannot know.

    A note is likelier to be an idle instrument's, and one's that plays in that register elsewhere.
    Both depend on whose the other notes are, so the plan is found by damped rounds.
    """
    times_s = np.array([(note.onset_s, note.offset_s) for note in notes]).clip(0)
    firsts, lasts = np.round(times_s / _STEP_S).astype(int).T
    rows = np.array([round(note.pitch) - LOWEST_PITCH for note in notes])
    plan, total = _plan(cost), cost
    for _ in range(_ROUNDS):
        busy = _sounding_beside(plan, firsts, np.maximum(lasts, firsts + 1)).clip(max=1)
        at_home = _register_odds(plan, rows, thresholds["register_reach_semitones"])
        total = cost + thresholds["busy_cost"] * busy - thresholds["register_gain"] * at_home
        plan = (plan + _plan(total)) / 2
    return total


def _plan(cost: Floats) -> Floats:
    shares = np.exp(cost.min(axis=1, keepdims=True) - cost)
    return shares / shares.sum(axis=1, keepdims=True)


def _sounding_beside(plan: Floats, firsts: Integers, ends: Integers) -> Floats:
    """Return how many other notes each instrument holds, on average, during each note."""
    changes = np.zeros((ends.max() + 2, plan.shape[1]))
    np.add.at(changes, firsts + 1, plan)
    np.add.at(changes, ends + 1, -plan)
    held_so_far = changes.cumsum(axis=0).cumsum(axis=0)
    return (held_so_far[ends] - held_so_far[firsts]) / (ends - firsts)[:, None] - plan


def _register_odds(plan: Floats, rows: Integers, reach_semitones: float) -> Floats:
    """Return the log of each instrument's share of the notes near in pitch, over that of all."""
    by_row = np.zeros((PITCH_COUNT, plan.shape[1]))
    np.add.at(by_row, rows, plan)
    distance = np.abs(np.arange(PITCH_COUNT)[:, None] - np.arange(PITCH_COUNT))
    near = (np.exp(-distance / reach_semitones) @ by_row)[rows] - plan
    share = near.clip(0) / (near.sum(axis=1, keepdims=True) + 1e-6)
    return np.log((share + _RAREST_SHARE) / (plan.mean(axis=0) + _RAREST_SHARE))
