"""Harmony that a scale's own triads leave out, and that a chord network has to have met."""

from dataclasses import replace

from training.chance import Chance
from training.music.feel import Feel
from training.music.harmony import ChordSpan, Harmony

# Rock builds major chords on the minor scale's degrees, and slides between them.
_PARALLEL_ROOTS = {0: 6, 10: 3, 5: 3, 3: 2, 7: 2.5, 8: 2, 2: 0.7, 1: 0.4, 6: 0.4, 4: 0.3, 9: 0.3}
_BORROWED = {(5, "min"): 2, (10, "maj"): 2, (8, "maj"): 1.5, (2, "maj"): 2, (4, "maj"): 2}
_RIFF_STYLES = ("rock", "metal", "funk", "shuffle")


class IdiomaticHarmony(Harmony):
    """With parallel and borrowed chords, vamps, quick changes and pedal points."""

    def __init__(self, feel: Feel, chance: Chance) -> None:
        self._parallel = chance.happens(0.3 if feel.style in _RIFF_STYLES else 0.03)
        self._plain = chance.happens(0.45)
        super().__init__(feel, chance)
        if self._parallel:
            self._mode = chance.one_of(((0, 2, 3, 5, 7, 8, 10), (0, 2, 4, 5, 7, 9, 10)))
        if chance.happens(0.1):
            self.chords = [self._over_the_tonic(chord) for chord in self.chords]

    def _progression(self) -> list[tuple[int, int, str, int]]:
        chance, beat, chords = self._chance, self._feel.steps_per_beat, super()._progression()
        if chance.happens(0.12):
            longest = chance.whole(2, len(chords))
            return [
                (sum(chord[0] for chord in chords[:longest]), *chords[0][1:]),
                *chords[longest:],
            ]
        passing, divided = chance.one_of((0, 0, 0.1, 0.3)), []
        for length, root, quality, bass in chords:
            stolen = beat * (length > beat and chance.happens(passing))
            divided.append((length - stolen, root, quality, bass))
            divided += [(stolen, *self._chord())] if stolen else []
        return divided

    def _chord(self) -> tuple[int, str, int]:
        if self._parallel:
            return (self.tonic + self._chance.weighted(_PARALLEL_ROOTS)) % 12, "maj", 0
        if self._plain:  # most songs keep to their key, with few suspensions
            draws = (Harmony._chord(self) for _ in range(3))
            return next(filter(self._is_plain, draws), None) or super()._chord()
        if self._chance.happens(0.06):
            root, quality = self._chance.weighted(_BORROWED)
            return (self.tonic + root) % 12, quality, 0
        return super()._chord()

    def _is_plain(self, chord: tuple[int, str, int]) -> bool:
        steps = {(each - self.tonic) % 12 for each in ChordSpan(0, 0, *chord).classes}
        return steps <= set(self._mode) and not chord[1].startswith("sus")

    def _over_the_tonic(self, chord: ChordSpan) -> ChordSpan:
        held = self.tonic in chord.classes and len(chord.classes) == 3
        return replace(chord, bass_interval=(self.tonic - chord.root) % 12) if held else chord
