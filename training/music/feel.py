"""A song's style, tempo and metre, and the rhythms that suit them. Time counts in steps."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.grid import Metre
from training.chance import Chance
from training.music.notes import PlayedNote

# Each style's share, slowest and fastest tempo, metre and chance of swinging.
_STYLES = {
    "rock": (5, 85, 175, "4/4", 0.05),
    "pop": (4, 80, 135, "4/4", 0.08),
    "ballad": (2, 56, 88, "4/4", 0.08),
    "funk": (1.2, 85, 120, "4/4", 0.3),
    "disco": (1.3, 108, 135, "4/4", 0),
    "hip-hop": (1.2, 78, 104, "4/4", 0.4),
    "metal": (1.3, 100, 200, "4/4", 0),
    "reggae": (0.9, 68, 96, "4/4", 0.5),
    "country": (1.3, 90, 190, "4/4", 0.35),
    "shuffle": (1.3, 80, 170, "4/4", 1),
    "jazz": (1, 100, 220, "4/4", 1),
    "latin": (0.6, 90, 150, "4/4", 0),
    "waltz": (1.3, 84, 180, "3/4", 0.2),
    "slow blues": (0.6, 48, 80, "12/8", 0),
    "lilt": (0.7, 46, 110, "6/8", 0),
}
_SWUNG_SIXTEENTHS = ("pop", "ballad", "funk", "hip-hop", "reggae")


@dataclass(frozen=True)
class Feel:
    style: str
    metre: Metre
    bpm: float
    steps_per_beat: int
    step_times_s: Floats
    """From the first bar's first step to past the end."""
    bars: int

    @classmethod
    def draw(cls, chance: Chance, duration_s: float) -> "Feel":
        style = chance.weighted({name: row[0] for name, row in _STYLES.items()})
        _, slowest, fastest, signature, swinging = _STYLES[style]
        metre, bpm = Metre.parse(signature), chance.between(slowest, fastest)
        places = np.arange(3) / 3 if metre.units_per_beat == 3 else np.arange(4) / 4
        if chance.happens(swinging):
            long = chance.uniform(0.57, 0.7)
            sixteenths = style in _SWUNG_SIXTEENTHS
            places = np.array([0, long / 2, 0.5, 0.5 + long / 2] if sixteenths else [0, 0.33, long])
        bars = int(duration_s * bpm / 60 / metre.beats) + 2
        beats = (bars + 2) * metre.beats
        drift = chance.one_of((0, 0, 0.01, 0.025)) * chance.wander(beats, 12)
        beats_s = np.cumsum(60 / bpm * np.exp(drift))
        beats_s += chance.uniform(0.05, 0.6) - beats_s[0]
        steps = (np.arange(beats - 1)[:, None] + places).ravel()
        return cls(style, metre, bpm, len(places), np.interp(steps, range(beats), beats_s), bars)

    @property
    def steps_per_bar(self) -> int:
        return self.steps_per_beat * self.metre.beats

    @property
    def steps(self) -> int:
        return self.bars * self.steps_per_bar

    @property
    def step_s(self) -> float:
        return 60 / self.bpm / self.steps_per_beat

    @property
    def beats(self) -> list[int]:
        """The steps of one bar that are beats."""
        return list(range(0, self.steps_per_bar, self.steps_per_beat))

    @property
    def eighths(self) -> list[int]:
        places = (0, 1, 2) if self.metre.units_per_beat == 3 else (0, 2)
        return [beat + place for beat in self.beats for place in places]

    @property
    def quickest(self) -> list[int]:
        """The finest pulse that a player would keep up at this tempo."""
        return list(range(self.steps_per_bar)) if self.step_s > 0.11 else self.eighths

    @property
    def backbeats(self) -> list[int]:
        return self.beats[1:] if self.metre.beats == 3 else self.beats[1::2]

    def rhythm(self, chance: Chance, density: float) -> list[int]:
        """Return some of a bar's steps, the strong ones likeliest. A density of 1 is eighths."""
        weights = np.full(self.steps_per_bar, 0.25 if self.step_s > 0.1 else 0.03)
        weights[self.eighths] = 0.65
        weights[self.beats] = 0.9
        weights[0] = 0.95 / density
        return np.flatnonzero(chance.random(len(weights)) < density * weights).tolist() or [0]

    def repeated(self, chance: Chance, *patterns: list[int], varied: float = 0.2) -> list[int]:
        """Return the steps of the whole song, as the patterns take turns and now and then vary."""
        steps = []
        for bar in range(self.bars):
            pattern = set(patterns[bar % len(patterns)])
            if chance.happens(varied):
                pattern ^= {chance.one_of(self.quickest[1:])}
            steps += [bar * self.steps_per_bar + step for step in sorted(pattern)]
        return steps

    def accent(self, step: int) -> float:
        """Return 1 on a downbeat, and down to -1 between the eighths."""
        place = step % self.steps_per_bar
        return (
            1 if not place else 0.5 if place in self.beats else 0 if place in self.eighths else -1
        )

    def note(self, step: int, end: float, pitch: float, velocity: float = 80) -> PlayedNote:
        offset_s = np.interp(end, np.arange(len(self.step_times_s)), self.step_times_s)
        return PlayedNote(float(self.step_times_s[step]), float(offset_s), pitch, velocity)
