"""Rendered sound together with its labels."""

from dataclasses import dataclass, field

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.instruments import Instrument
from ost_transcribe.music.notes import Note
from ost_transcribe.music.pedal import Pedal
from ost_transcribe.music.piece import Part, Piece
from training.music.notes import PlayedNote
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

    def reference(self) -> Piece:
        """Return a part for each instrument. A voice's is the tune, where someone sings one."""
        led = {player.instrument for player in self.players if player.lead}
        parts: dict[Instrument, Part] = {}
        for player in self.players:
            if player.notes and not player.speaks and player.lead == (player.instrument in led):
                notes = [
                    Note(n.onset_s, n.offset_s, n.pitch, release_s=n.release_s)
                    for n in player.notes
                ]
                earlier = parts[player.instrument].notes if player.instrument in parts else []
                parts[player.instrument] = Part(
                    player.instrument, sorted(earlier + notes), tuple(player.pedal or ())
                )
        return Piece(parts=list(parts.values()), duration_s=CLIP_S)
