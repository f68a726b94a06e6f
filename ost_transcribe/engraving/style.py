"""How closely a part's playing is followed: as a pianist's, or as a band's to its steady beat."""

from dataclasses import dataclass, replace

from ost_transcribe.engraving.parameters import Parameters
from ost_transcribe.engraving.performance import TOGETHER_S
from ost_transcribe.music.instruments import BASS, DRUMS, GUITAR, VOICE, Instrument


@dataclass(frozen=True)
class Looseness:
    """How a player's onsets stray from a steady beat."""

    spread_s: float
    chord_s: float
    """The gap within which notes are one chord, as in a strum."""
    plainness: float = 1.0
    """Multiplies the costs of dividing the beat."""


@dataclass(frozen=True)
class Style:
    looseness: Looseness | None
    """None leaves the rhythm, the voices and the ornaments to the network."""
    one_line: bool
    simplified: bool
    """Whether it is the bare tune of a lead sheet."""
    parameters: Parameters


_IN_A_BAND = Looseness(0.035, 0.07)
_LOOSENESS = {
    VOICE: Looseness(0.06, TOGETHER_S),
    BASS: Looseness(0.04, TOGETHER_S),
    GUITAR: Looseness(0.035, 0.09),
    DRUMS: Looseness(0.025, 0.05),
}
_LEAD_SHEET_PLAINNESS = 2.0


def style_of(
    instrument: Instrument, parameters: Parameters, *, beside_drums: bool, simplified: bool
) -> Style:
    looseness = _LOOSENESS.get(instrument, _IN_A_BAND if beside_drums else None)
    if looseness and simplified:
        looseness = replace(looseness, plainness=_LEAD_SHEET_PLAINNESS)
    return Style(looseness, instrument.one_line or simplified, simplified, parameters)
