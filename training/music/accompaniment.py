"""What the bass, guitars, keyboards and sections play over a song's harmony."""

from collections.abc import Iterator
from itertools import pairwise

from ost_transcribe.music.instruments import GUITAR
from training.chance import Chance
from training.music.feel import Feel
from training.music.harmony import ChordSpan, Harmony
from training.music.notes import PlayedNote


class Accompanist:
    """Each method gives one part for the whole song."""

    def __init__(self, feel: Feel, harmony: Harmony, chance: Chance) -> None:
        self._feel, self._harmony, self._chance = feel, harmony, chance

    def bass(self) -> list[PlayedNote]:
        feel, chance = self._feel, self._chance
        walks = feel.style in ("jazz", "shuffle", "country") and chance.happens(0.6)
        drives = feel.style in ("rock", "metal", "disco") and chance.happens(0.55)
        steps = self._steps(feel.beats if walks else feel.eighths if drives else None, 0.1, 1.2)
        roving = 0.9 if walks else chance.one_of((0, 0.05, 0.25, 0.6))
        lowest = chance.weighted({28: 6, 26: 1, 23: 0.7, 31: 2, 35: 1})
        held, notes = self._held(), []
        for step, end, chord in self._spans(steps):
            pitch = lowest + (chord.bass - lowest) % 12
            if step != chord.start and chance.happens(roving):
                moves = chord.tones(max(pitch - 5, lowest), pitch + 12)
                pitch = chance.one_of(moves if chance.happens(0.7) else self._near(pitch + 2, 4))
            notes.append(self._note(step, end, held, pitch))
        return notes

    def strum(self) -> list[PlayedNote]:
        feel, chance = self._feel, self._chance
        offbeats = [step for step in feel.eighths if step not in feel.beats]
        chopped = feel.style == "reggae" or chance.happens(0.15)
        pattern = chance.one_of((offbeats, feel.backbeats)) if chopped else None
        held, fret = 0.35 if chopped else self._held(), chance.one_of((0, 0, 0, 1, 3, 5, 7))
        sweep_s, first_string = chance.between(0.002, 0.012), chance.whole(0, 3 if chopped else 2)
        notes = []
        for step, end, chord in self._spans(self._steps(pattern, 0.3, 1.6)):
            shape = self._shape(chord, fret)[first_string:]
            upstroke = step % feel.steps_per_beat > 0 and chance.happens(0.8)
            struck = (shape[::-1] if upstroke else shape)[: chance.whole(3, 4 if upstroke else 8)]
            for order, pitch in enumerate(struck):
                note = self._note(step, chord.end if held == 1 else end, held, pitch)
                note.onset_s += (order - 1) * sweep_s
                notes.append(note)
        return notes

    def power_chords(self) -> list[PlayedNote]:
        feel, chance = self._feel, self._chance
        pattern = feel.eighths if chance.happens(0.45) else None
        shape, lowest = chance.one_of(((0, 7), (0, 7, 12), (0, 7, 12), (0,))), chance.whole(37, 45)
        held, riffing, notes = self._held(), chance.one_of((0, 0, 0.3)), []
        for step, end, chord in self._spans(self._steps(pattern, 0.15, 1.3)):
            root = lowest + (chord.root - lowest) % 12
            if step != chord.start and chance.happens(riffing):
                root = chance.one_of(self._near(root + 2, 4))
            notes += [self._note(step, end, held, root + interval) for interval in shape]
        return notes

    def arpeggio(self) -> list[PlayedNote]:
        feel, chance = self._feel, self._chance
        low, ringing = chance.whole(42, 62), chance.one_of((1, 3, 6, 12))
        order = chance.integers(0, 6, chance.one_of((3, 4, 6, 8))).tolist()
        steps = self._steps(chance.one_of((feel.eighths, feel.quickest, None)), 0.7, 1.3)
        notes = []
        for count, (step, end, chord) in enumerate(self._spans(steps)):
            pitch = chord.tones(low, low + 24)[order[count % len(order)] * (step != chord.start)]
            notes.append(self._note(step, min(step + ringing * (end - step), chord.end), 1, pitch))
        return notes

    def keys(self) -> list[PlayedNote]:
        """Return chords in the right hand, over the bass in the left."""
        chance, lowest = self._chance, self._chance.whole(31, 46)
        notes = self.stabs(held=self._held())
        left_hand = chance.one_of(((), (0,), (0, 12), (0, 7)))
        for step, end, chord in self._spans(self._steps(None, 0.1, 0.5)):
            bass = lowest + (chord.bass - lowest) % 12
            notes += [self._note(step, end, 1, bass + interval) for interval in left_hand]
        return notes

    def stabs(self, held: float = 0.5) -> list[PlayedNote]:
        chance = self._chance
        low, voices = chance.whole(52, 66), chance.whole(2, 4)
        steps = self._steps(self._feel.beats if chance.happens(0.25) else None, 0.2, 1.1)
        return [
            self._note(step, end, held, pitch)
            for step, end, chord in self._spans(steps)
            for pitch in chord.tones(low, low + 16)[:voices]
        ]

    def pad(self) -> list[PlayedNote]:
        low, voices = self._chance.whole(48, 70), self._chance.whole(1, 4)
        notes: list[PlayedNote] = []
        sounding: dict[int, PlayedNote] = {}
        for step, end, chord in self._spans([]):
            tones = chord.tones(low, low + 16)[:voices]
            fresh = {pitch: self._note(step, end, 1, pitch) for pitch in tones}
            for pitch in fresh.keys() & sounding.keys():  # a common tone is held on
                sounding[pitch].offset_s = fresh[pitch].offset_s
                fresh[pitch] = sounding[pitch]
            notes += [note for pitch, note in fresh.items() if pitch not in sounding]
            sounding = fresh
        return notes

    def _steps(self, pattern: list[int] | None, thinnest: float, thickest: float) -> list[int]:
        feel, chance = self._feel, self._chance
        density = chance.between(thinnest, thickest)
        patterns = [pattern or feel.rhythm(chance, density) for _ in range(chance.whole(1, 2))]
        return feel.repeated(chance, *patterns)

    def _spans(self, steps: list[int]) -> Iterator[tuple[int, int, ChordSpan]]:
        """Yield each step with the next one and its chord. No chord goes unplayed."""
        played = {self._harmony.at(step).start for step in steps}
        missed = [c.start for c in self._harmony.chords if c.start not in played]
        every = sorted(step for step in {*steps, *missed} if step < self._feel.steps)
        for step, end in pairwise([*every, self._feel.steps]):
            chord = self._harmony.at(step)
            yield step, min(end, chord.end), chord

    def _held(self) -> float:
        return self._chance.weighted({1: 5, 0.9: 2, 0.7: 1.5, 0.45: 1})

    def _near(self, pitch: int, reach: int) -> list[int]:
        return self._harmony.scale(pitch - reach, pitch + reach)

    def _shape(self, chord: ChordSpan, fret: int) -> list[int]:
        return sorted({chord.tones(s + fret, s + fret + 11)[0] for s in GUITAR.open_strings})

    def _note(self, step: int, end: int, held: float, pitch: int) -> PlayedNote:
        velocity = 82 + 7 * self._feel.accent(step) + self._chance.normal(0, 5)
        return self._feel.note(step, step + held * (end - step), pitch, velocity)
