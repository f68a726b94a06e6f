"""What an instrument's notes look like: where the partials lie and how strong they are."""

import pickle
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import pitch_to_hz
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH, STANDARD_A4_HZ

PARTIAL_COUNT = 16
PITCHES = np.arange(LOWEST_PITCH, HIGHEST_PITCH + 1, dtype=float)
ONSET_CUES = (
    "constant",
    "onset",
    "novelty",
    "strength",
    "ringing_before",
    "lower_note",
    "attack_noise",
    "attack_timing",
    "new_fundamental",
    "fundamental",
    "all_partials",
    "wrong_timbre",
    "height",
    "extremity",
)
PARTIAL_NUMBERS = np.arange(1, PARTIAL_COUNT + 1)


@dataclass(frozen=True, eq=False)
class Dictionary:
    """An instrument. Each array has a row for each of the 88 pitches from A0."""

    name: str
    tuning_cents: Floats
    """Each pitch's distance from equal temperament, relative to the recording's A."""
    inharmonicity: Floats
    partial_weights: Floats
    """Shape (88, PARTIAL_COUNT). Each row's largest weight is 1."""
    description: str = ""
    min_pitch: int = LOWEST_PITCH
    max_pitch: int = HIGHEST_PITCH
    program: int = 0
    one_staff: bool = False
    """Whether the instrument is written on one staff, however wide its range."""
    paper_cost: bool = False
    """Whether the OST variants use the paper's harmonic penalty in place of the weights."""
    sensitivity: dict[str, float] = field(default_factory=dict)
    """The sensitivity that suits this instrument, by method."""
    cue_weights: dict[str, Floats] = field(default_factory=dict)
    """By OST variant, how each of ONSET_CUES changes the log odds of an onset."""

    def __hash__(self) -> int:
        return hash(self._contents)

    def __eq__(self, other: object) -> bool:
        """Equal copies, such as a worker gets for each file, share what was derived from them."""
        return isinstance(other, Dictionary) and self._contents == other._contents

    @cached_property
    def _contents(self) -> bytes:
        return pickle.dumps([getattr(self, part.name) for part in fields(self)])

    @property
    def is_instrument(self) -> bool:
        """Whether it describes one instrument, and so asks for one track."""
        return self.name not in ("general", "paper") or bool(self.program or self.one_staff)

    def fundamentals_hz(self, a4_hz: float = STANDARD_A4_HZ) -> Floats:
        return pitch_to_hz(PITCHES + self.tuning_cents / 100, a4_hz)

    def partials_hz(self, a4_hz: float = STANDARD_A4_HZ) -> Floats:
        """Return the (88, PARTIAL_COUNT) frequencies of the partials."""
        return self.fundamentals_hz(a4_hz)[:, None] * partial_ratios(self.inharmonicity)


def partial_ratios(inharmonicity: Floats | float, count: int = PARTIAL_COUNT) -> Floats:
    """Return each partial's frequency over the fundamental's, for a stiff string."""
    stiffness = np.asarray(inharmonicity)[..., None]
    numbers = np.arange(1, count + 1)
    return numbers * np.sqrt((1 + stiffness * numbers**2) / (1 + stiffness))
