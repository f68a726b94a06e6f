"""Rendered sound together with its labels."""

from dataclasses import dataclass, field

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.instruments import Instrument
from training.music.notes import Pedal, PlayedNote
from training.sound.filters import active_rms, to_samples

CLIP_S = 12.0
CLIP_SAMPLES = to_samples(CLIP_S)


@dataclass
class Player:
    instrument: Instrument
    notes: list[PlayedNote]
    gain_db: float = 0.0
    """The loudness of a note at velocity 127."""
    lead: bool = False
    """Whether this is the singer of the tune."""
    speaks: bool = False
    pedal: Pedal | None = None
    """None on an instrument that has no pedal."""


@dataclass
class Take:
    sound: Floats = field(default_factory=lambda: np.zeros(CLIP_SAMPLES, np.float32))
    players: list[Player] = field(default_factory=list)
    dictionary: str = "general"

    def __add__(self, other: "Take") -> "Take":
        return Take(self.sound + other.sound, self.players + other.players)

    def at_level(self, level_db: float) -> "Take":
        """Bring the sound to this RMS, and the labels with it."""
        gain = 10 ** (level_db / 20) / max(active_rms(self.sound), 1e-6)
        self.sound *= gain
        for player in self.players:
            player.gain_db += 20 * float(np.log10(gain))
        return self

    def process(self, sound: Floats) -> None:
        """Replace the sound with a processed one at the same level, so that the labels hold."""
        self.sound = sound * (active_rms(self.sound) / active_rms(sound))
