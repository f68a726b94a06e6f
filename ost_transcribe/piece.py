"""Notes together with what the output formats need to know about them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ost_transcribe.key import Key
from ost_transcribe.metre import Grid, Metre
from ost_transcribe.notes import Note
from ost_transcribe.pitch import STANDARD_A4_HZ

if TYPE_CHECKING:
    from ost_transcribe.arrays import Floats

GENERATOR = "ost-transcribe"
"""Marks this tool's output, so that it is never mistaken for ground truth."""


class Sound(Protocol):
    """A recording that can be decoded again."""

    def chunks(self, rate_hz: int) -> Iterator[Floats]:
        """Yield the mono samples, from the start of the excerpt."""


@dataclass(frozen=True, kw_only=True)
class Piece:
    notes: list[Note]
    duration_s: float
    """Where the transcribed sound ends. All times count from the start of the recording."""
    start_s: float = 0.0
    tuning_hz: float = STANDARD_A4_HZ
    program: int = 0
    one_staff: bool = False
    grid: Grid | None = field(default=None, repr=False)
    metre: Metre | None = None
    """The one that the user gave. The grid has the one in use."""
    key: Key | None = None
    source: Path | None = None
    sound: Sound | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Comparison:
    """An estimate beside its reference."""

    reference: list[Note]
    estimate: Piece
    matches: list[tuple[int, int]]
    """Pairs of indices into the two lists of notes, with offsets ignored."""

    def sorted_out(self) -> tuple[list[Note], list[Note], list[Note]]:
        """Return the estimate's hits, the reference's missed notes and the estimate's extras."""
        found, right = {pair[0] for pair in self.matches}, {pair[1] for pair in self.matches}
        return (
            [note for index, note in enumerate(self.estimate.notes) if index in right],
            [note for index, note in enumerate(self.reference) if index not in found],
            [note for index, note in enumerate(self.estimate.notes) if index not in right],
        )
