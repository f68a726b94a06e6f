"""Who plays what: the kinds of clip that the network is trained on."""

from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats
from training.chance import Chance
from training.music import invented, playing
from training.music.notes import PlayedNote, tidy
from training.music.scores import Library, Score, excerpt
from training.sound import lines, noises
from training.sound.bank import Instrument
from training.sound.filters import rms, to_samples
from training.sound.room import add_guitar_body, add_resonance, add_room, through_microphone
from training.sound.sampler import Sampler
from training.sound.singing import sing

CLIP_S = 12.0
_LENGTH = to_samples(CLIP_S)
_SECTIONS = ((57, 84), (52, 76), (46, 70), (34, 62))


@dataclass
class Take:
    """A sound whose notes have an RMS of about 1 at velocity 127."""

    sound: Floats
    notes: list[PlayedNote]
    dictionary: str = "general"

    def mixed_with(self, other: "Take") -> "Take":
        notes = tidy(self.notes + other.notes, end_s=CLIP_S, low=21, high=108)
        return Take(self.sound + other.sound, notes)


class Scene:
    """Renders one random clip."""

    def __init__(self, bank: list[Instrument], library: Library, chance: Chance) -> None:
        self._bank, self._library, self._chance = bank, library, chance

    def render(self) -> Take:
        chance = self._chance
        perform = chance.weighted(
            {
                self.piano: 31,
                self.guitar: 22,
                self.ensemble: 17,
                self.soloist: 8,
                self.singer: 12,
                self.other_instrument: 6,
                self.band: 4,
                self.no_music: 3,
            }
        )
        take = perform()
        if take.notes and chance.happens(0.3 if perform == self.other_instrument else 0.02):
            return take  # straight from a synthesiser, with digital silence between the notes
        if chance.happens(0.85):
            wettest_db = 6 if perform == self.piano else 3 if chance.happens(0.3) else -6
            take.sound = add_room(take.sound, chance, wettest_db=wettest_db)
        take.sound = through_microphone(take.sound, chance)
        take.sound += self._background() * rms(take.sound)
        if take.notes and chance.happens(0.2):
            take.sound[: to_samples(take.notes[0].onset_s * chance.random())] = 0
        return take

    def piano(self) -> Take:
        chance, library = self._chance, self._library
        source = chance.weighted({"performance": 2.5, "score": 2.5, "song": 2.5, "invented": 4})
        if source == "performance":
            notes = self._excerpt(library.piano_performances, chance.between(0.55, 1.2), 7)
            touch = chance.uniform(-12, 18)
            for note in notes:
                note.velocity += touch + chance.normal(0, 3)
        else:
            if source == "invented":
                invent = invented.scattered if chance.happens(0.35) else invented.keyboard_textures
                notes = invent(chance, CLIP_S)
            else:
                scores = library.piano_scores if source == "score" else library.songs
                notes = self._excerpt(scores, chance.between(0.55, 1.3), 7)
            playing.shape_dynamics(notes, chance, spread=chance.uniform(3, 11))
            playing.loosen_timing(notes, chance, spread_s=chance.between(0.002, 0.018))
            if chance.happens(0.55):
                playing.hold_with_pedal(notes, chance)
        take = self._play(self._instrument("piano"), notes, "piano")
        if chance.happens(0.6):
            take.sound = add_resonance(take.sound, chance, np.arange(36.0, 100))
        releases_s = [note.offset_s for note in take.notes]
        keys = noises.strike_samples(self._instrument("keys"), chance, _LENGTH, releases_s)
        take.sound += keys * rms(take.sound) * chance.gain(-48, -22)
        return take

    def guitar(self) -> Take:
        chance, library = self._chance, self._library
        source = chance.weighted({"performance": 6, "score": 0.8, "strum": 2.8, "line": 0.7})
        if source == "performance":
            notes = self._excerpt(library.guitar_performances, chance.between(0.85, 1.2), 3)
        elif source == "score":
            notes = self._excerpt(library.guitar_scores, chance.between(0.7, 1.3), 3)
            playing.loosen_timing(notes, chance, spread_s=0.008)
        elif source == "strum":
            notes = invented.strumming(chance, CLIP_S)
        else:
            notes = invented.melody(
                chance, CLIP_S, low=42, high=82, beat_s=chance.between(0.15, 0.5)
            )
        playing.shape_dynamics(notes, chance, spread=chance.uniform(4, 12))
        if chance.happens(0.5):
            playing.let_ring(notes)
        take = self._play(self._instrument("guitar"), notes, "guitar")
        if chance.happens(0.5):
            take.sound = add_resonance(take.sound, chance, np.array([40.0, 45, 50, 55, 59, 64]))
        if chance.happens(0.6):
            take.sound = add_guitar_body(take.sound, chance, [note.onset_s for note in take.notes])
        # The pick touches a string before it lets go, and fingers lift and slide between notes.
        fingers_s = [n.onset_s - chance.uniform(0, 0.05) for n in take.notes if chance.happens(0.5)]
        fingers_s += [note.offset_s for note in take.notes if chance.happens(0.3)]
        fingers = noises.knocks(chance, _LENGTH, fingers_s + self._random_times(4), longest_s=0.04)
        take.sound += fingers * rms(take.sound) * chance.gain(-24, 0)
        return take

    def ensemble(self) -> Take:
        chance = self._chance
        if chance.happens(0.5):
            parts = invented.chorale(chance, CLIP_S, list(_SECTIONS))
        else:
            score, stretch = chance.one_of(self._library.quartets), chance.between(0.8, 2)
            parts = excerpt(score, chance, CLIP_S, stretch=stretch, transpose=chance.whole(-6, 3))
        take = Take(np.zeros(_LENGTH, np.float32), [])
        spread_s, velocity = chance.between(0.008, 0.035), chance.uniform(55, 100)
        for index in chance.permutation(len(parts))[: chance.weighted({2: 1, 3: 1.5, 4: 5})]:
            take = take.mixed_with(
                self._line(parts[index], spread_s, velocity * chance.between(0.8, 1.2))
            )
        return take

    def soloist(self) -> Take:
        if self._chance.happens(0.25):
            return Take(*lines.slide(self._chance, _LENGTH))
        low, high = self._chance.one_of((*_SECTIONS, (62, 96), (28, 55)))
        beat_s = self._chance.between(0.16, 0.9)
        return self._line(
            invented.melody(self._chance, CLIP_S, low=low, high=high, beat_s=beat_s), 0, 80
        )

    def singer(self) -> Take:
        chance = self._chance
        low = chance.whole(40, 66)
        key_offset = chance.uniform(-0.5, 0.5) * chance.happens(0.3)  # nothing gave the singer an A
        notes = invented.melody(
            chance, CLIP_S, low=low, high=low + 14, beat_s=chance.between(0.2, 0.65)
        )
        for note in notes:
            note.velocity = 75 * chance.between(0.8, 1.25)
            note.pitch += key_offset
        notes = tidy(notes, end_s=CLIP_S, low=21, high=108)
        return Take(sing(notes, chance, _LENGTH), notes, "voice")

    def other_instrument(self) -> Take:
        chance = self._chance
        family = chance.weighted(
            {"struck": 3, "held": 1.5, "bass": 2, "choir": 0.5, "synthesiser": 3}
        )
        if family == "bass":
            notes = invented.melody(
                chance, CLIP_S, low=26, high=55, beat_s=chance.between(0.2, 0.7)
            )
        elif family == "synthesiser" and chance.happens(0.3):
            notes = invented.scattered(chance, CLIP_S)
        elif family == "synthesiser" and chance.happens(0.5):
            low, beat_s = chance.whole(30, 84), chance.between(0.25, 1.0)
            notes = invented.melody(
                chance, CLIP_S, low=low, high=low + 22, beat_s=beat_s, rests=0.4
            )
        else:
            stretch = 2 if family == "choir" else chance.between(0.8, 1.5)
            notes = self._excerpt(self._library.piano_scores + self._library.songs, stretch, 5)
        playing.shape_dynamics(notes, chance, spread=5)
        playing.loosen_timing(notes, chance, spread_s=0.008)
        return self._play(
            self._instrument(family), notes, "bass" if family == "bass" else "general"
        )

    def band(self) -> Take:
        chance = self._chance
        accompaniment = chance.one_of((self.piano, self.guitar))()
        take = accompaniment.mixed_with(
            chance.one_of((self.singer, self.soloist, self.other_instrument))()
        )
        if chance.happens(0.5):
            take.sound += self._drums() * rms(take.sound) * chance.gain(-14, 2)
        return take

    def no_music(self) -> Take:
        chance = self._chance
        kind = chance.one_of(("noise", "noise", "knocks", "drums"))
        if kind == "noise":
            sound = noises.steady_noise(chance, _LENGTH)
            sound[: to_samples(chance.uniform(0, 4))] = 0
        elif kind == "knocks":
            sound = noises.knocks(chance, _LENGTH, self._random_times(40), longest_s=0.3)
        else:
            sound = self._drums()
        return Take(sound, [])

    def _line(self, notes: list[PlayedNote], spread_s: float, velocity: float) -> Take:
        chance = self._chance
        notes = tidy(
            playing.as_one_line(notes, chance, spread_s=spread_s), end_s=CLIP_S, low=24, high=102
        )
        if not notes:
            return Take(np.zeros(_LENGTH, np.float32), [])
        for note in notes:
            note.velocity = min(velocity * chance.between(0.88, 1.14), 127)
        if chance.happens(0.4):
            perform = sing if chance.happens(0.1) else lines.play_line
            return Take(perform(notes, chance, _LENGTH), notes)
        middle = float(np.median([note.pitch for note in notes]))
        return self._play(self._instrument("bowed", "blown", around=middle), notes, "general")

    def _play(self, instrument: Instrument, notes: list[PlayedNote], dictionary: str) -> Take:
        low, high = instrument.pitch_range
        notes = tidy(notes, end_s=CLIP_S, low=low, high=high)
        return Take(Sampler(instrument, self._chance).play(notes, _LENGTH), notes, dictionary)

    def _instrument(self, *families: str, around: float | None = None) -> Instrument:
        weights = {
            index: instrument.weight
            for index, instrument in enumerate(self._bank)
            if instrument.family in families
        }
        for index in weights if around else ():
            low, high = self._bank[index].pitch_range
            weights[index] *= 1 if around and low + 5 <= around <= high - 5 else 1e-3
        return self._bank[self._chance.weighted(weights)]

    def _excerpt(self, scores: list[Score], stretch: float, widest_shift: int) -> list[PlayedNote]:
        chance = self._chance
        transpose = chance.whole(-widest_shift, widest_shift)
        parts = excerpt(chance.one_of(scores), chance, CLIP_S, stretch=stretch, transpose=transpose)
        return [note for part in parts for note in part]

    def _drums(self) -> Floats:
        chance = self._chance
        beats_s = [
            t for t in np.arange(0, CLIP_S, chance.between(0.12, 0.5)) if chance.happens(0.8)
        ]
        return noises.strike_samples(self._instrument("drums"), chance, _LENGTH, beats_s)

    def _random_times(self, most: int) -> list[float]:
        return self._chance.uniform(0, CLIP_S, self._chance.whole(1, most)).tolist()

    def _background(self) -> Floats:
        """Return the noise of the place, relative to music of unit RMS."""
        chance = self._chance
        loud = chance.happens(0.2)
        noise = noises.steady_noise(chance, _LENGTH) * (
            chance.gain(-30, -12) if loud else chance.gain(-70, -28)
        )
        if chance.happens(0.1):
            noise += noises.mains_hum(chance, _LENGTH) * chance.gain(-55, -28)
        if chance.happens(0.3):
            noise += noises.knocks(chance, _LENGTH, self._random_times(6)) * chance.gain(-25, 12)
        return noise
