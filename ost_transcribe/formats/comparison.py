"""An estimate beside its reference, as the pictures and the page show them."""

from dataclasses import dataclass, field
from itertools import chain

from ost_transcribe.formats.layers import BLUE, GREEN, ORANGE, PURPLE, Layer
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

Pairs = list[tuple[int, int]]
"""Indices into the reference and into the estimate's notes."""


@dataclass(frozen=True)
class Comparison:
    reference: list[Note]
    estimate: Piece
    matches: Pairs
    """With offsets ignored."""
    near_misses: dict[str, Pairs] = field(default_factory=dict)
    """The pairs that are wrong only in being an `octave` out, `early` or `late`."""

    def layers(self) -> list[Layer]:
        """Return the notes by their kind, counted as the scores count them."""
        found, pairs = self.estimate.notes, [*self.matches, *chain(*self.near_misses.values())]
        answered, answers = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        missed = [note for index, note in enumerate(self.reference) if index not in answered]
        extra = [note for index, note in enumerate(found) if index not in answers]
        layers = [
            Layer("hit", [found[index] for _, index in self.matches], BLUE),
            Layer("missed", missed, PURPLE, hollow=True),
            Layer("extra", extra, ORANGE),
        ]
        for kind, near in self.near_misses.items():
            if near:
                meant = [self.reference[index] for index, _ in near]
                layers.append(Layer(kind, [found[index] for _, index in near], GREEN))
                layers.append(Layer("reference", meant, GREEN, hollow=True, in_legend=False))
        return layers
