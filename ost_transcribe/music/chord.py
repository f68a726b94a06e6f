"""Chords, named as Harte et al. (2005) do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Chord:
    onset_s: float
    offset_s: float
    label: str
    """Such as `C:maj`, `F#:min7/b3`, or `N` for no chord."""
