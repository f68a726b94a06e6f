"""An estimate beside its reference, as the pictures and the page show them."""

from dataclasses import dataclass

from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece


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
