"""A song's key and its chords."""

from bisect import bisect_right
from dataclasses import dataclass

from training.chance import Chance
from training.music.feel import Feel

QUALITIES = {
    "maj": (0, 4, 7),
    "min": (0, 3, 7),
    "7": (0, 4, 7, 10),
    "maj7": (0, 4, 7, 11),
    "min7": (0, 3, 7, 10),
    "sus2": (0, 2, 7),
    "sus4": (0, 5, 7),
    "dim": (0, 3, 6),
    "aug": (0, 4, 8),
    "hdim7": (0, 3, 6, 10),
    "dim7": (0, 3, 6, 9),
}
_MODES = {
    (0, 2, 4, 5, 7, 9, 11): 6.0,
    (0, 2, 3, 5, 7, 8, 10): 2.5,
    (0, 2, 4, 5, 7, 9, 10): 1.0,
    (0, 2, 3, 5, 7, 9, 10): 0.7,
}
_DEGREES = {0: 5, 1: 1.3, 2: 0.9, 3: 3.5, 4: 3.5, 5: 2.3, 6: 1.0}
_BASS_DEGREES = {2: "2", 3: "b3", 4: "3", 5: "4", 6: "b5", 7: "5", 8: "#5"}
_ROOTS = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")


@dataclass(frozen=True)
class ChordSpan:
    start: int
    end: int
    root: int
    quality: str
    bass_interval: int = 0

    @property
    def classes(self) -> set[int]:
        return {(self.root + interval) % 12 for interval in QUALITIES[self.quality]}

    @property
    def bass(self) -> int:
        return (self.root + self.bass_interval) % 12

    @property
    def label(self) -> str:
        inversion = f"/{_BASS_DEGREES[self.bass_interval]}" if self.bass_interval else ""
        return f"{_ROOTS[self.root]}:{self.quality}{inversion}"

    def tones(self, low: int, high: int) -> list[int]:
        classes = self.classes
        return [pitch for pitch in range(low, high + 1) if pitch % 12 in classes]


class Harmony:
    """Two progressions of four or eight bars, which take turns."""

    def __init__(self, feel: Feel, chance: Chance) -> None:
        self.tonic, self._mode = chance.whole(0, 11), chance.weighted(_MODES)
        self._feel, self._chance = feel, chance
        self._sevenths = 0.9 if feel.style in ("jazz", "latin") else chance.one_of((0, 0.05, 0.3))
        self._blues = feel.style in ("shuffle", "slow blues", "funk") and chance.happens(0.6)
        sections = [self._progression(), self._progression()]
        self.chords: list[ChordSpan] = []
        step, turn = 0, 0
        while step < feel.steps + feel.steps_per_bar:
            for length, root, quality, bass_interval in sections[turn // 2 % 2]:
                self.chords.append(ChordSpan(step, step + length, root, quality, bass_interval))
                step += length
            turn += 1
        self._starts = [chord.start for chord in self.chords]

    def at(self, step: int) -> ChordSpan:
        return self.chords[bisect_right(self._starts, step) - 1]

    def scale(self, low: int, high: int) -> list[int]:
        return [p for p in range(low, high + 1) if (p - self.tonic) % 12 in self._mode]

    def _progression(self) -> list[tuple[int, int, str, int]]:
        chance, bar = self._chance, self._feel.steps_per_bar
        usual_bars, remaining = (
            chance.weighted({0.5: 2, 1: 6, 2: 2}),
            chance.one_of((4, 4, 8)) * bar,
        )
        chords = []
        while remaining > 0:
            bars = usual_bars if chance.happens(0.75) else chance.one_of((0.5, 1, 2))
            first = self._feel.beats[(self._feel.metre.beats + 1) // 2]
            lengths = (first, bar - first) if bars < 1 else (min(int(bars) * bar, remaining),)
            chords += [(length, *self._chord()) for length in lengths]
            remaining -= sum(lengths)
        return chords

    def _chord(self) -> tuple[int, str, int]:
        chance, degree = self._chance, self._chance.weighted(_DEGREES)
        root, size = self._mode[degree], 4 if chance.happens(self._sevenths) else 3
        stacked = tuple((self._mode[(degree + 2 * n) % 7] - root) % 12 for n in range(size))
        quality = next(name for name, intervals in QUALITIES.items() if intervals == stacked)
        if quality == "dim" and chance.happens(0.8):
            root, quality = root - 1, "maj"
        if self._blues:
            root, quality = chance.one_of((0, 0, 5, 7)), "7"
        elif chance.happens(0.16):
            colours = {
                "maj": 4,
                "7": 3,
                "min": 1.5,
                "sus4": 2,
                "sus2": 1.5,
                "dim7": 0.5,
                "aug": 0.5,
            }
            quality = chance.weighted(colours)
        bass_interval = QUALITIES[quality][chance.weighted({0: 88, 1: 8, 2: 4})]
        return (self.tonic + root) % 12, quality, bass_interval
