"""Everything that can make a sound, and how each instrument is played and recorded."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music import instruments
from ost_transcribe.music.instruments import DRUM_OF_KEY, GUITAR, PIANO
from ost_transcribe.music.pedal import Pedal
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH
from training.chance import Chance
from training.material.bank import SampleSet, load_bank
from training.material.scores import Scores, load_scores
from training.music import playing
from training.music.notes import PlayedNote, tidy
from training.scenes.take import CLIP_S, CLIP_SAMPLES, Player, Take
from training.sound import effects, lines, noises, singing
from training.sound.drums import Kit
from training.sound.filters import rms
from training.sound.pedalling import add_pedal
from training.sound.room import add_guitar_body, add_resonance, add_room, add_violin_body
from training.sound.sampler import Sampler
from training.sound.speakers import Speaker, analyse_speakers, load_speakers
from training.sound.strings import modelled_guitar, modelled_piano
from training.sound.synthesisers import BASS_KINDS, KINDS, Synthesiser

_INSTRUMENT_OF_FAMILY = {
    **dict.fromkeys(("piano", "electric-piano"), PIANO),
    **dict.fromkeys(("guitar", "electric-guitar", "distorted-guitar"), GUITAR),
    **dict.fromkeys(("bass", "synth-bass"), instruments.BASS),
    **dict.fromkeys(("bowed", "string-section", "pizzicato"), instruments.STRINGS),
    **dict.fromkeys(("blown", "brass-section"), instruments.WINDS),
    **dict.fromkeys(("organ", "synthesiser", "struck"), instruments.OTHER),
    "choir": instruments.VOICE,
}
_MODELS_OF_EACH = 24
# The bank has one key for each of these groups.
_KIT_KEYS = {35: 36, 40: 38, 41: 43, 47: 45, 50: 48, 52: 49, 55: 49, 57: 49, 59: 51}


@dataclass(frozen=True)
class Material:
    bank: list[SampleSet]
    scores: Scores
    speakers: list[Speaker]

    @classmethod
    def load(cls, work: Path) -> "Material":
        folder = work / "material"
        bank = load_bank(folder, work / "cache")
        if not (speakers := folder / "speakers.npz").exists():
            analyse_speakers(bank, speakers)
        with ProcessPoolExecutor() as workers:
            for model in (modelled_piano, modelled_guitar):
                bank += workers.map(model, range(_MODELS_OF_EACH))
        return cls(bank, load_scores(folder), load_speakers(speakers))


class Studio:
    """Each way of playing returns one dry track."""

    def __init__(self, material: Material, chance: Chance) -> None:
        self.scores, self.chance = material.scores, chance
        self._material = material

    def play(self, family: str, notes: list[PlayedNote]) -> Take:
        """Return the notes on some instrument of a family."""
        if not notes:
            return Take()
        if family == "piano":
            pedalled = self.chance.happens(0.55)
            return self.piano(notes, playing.draw_pedal(notes, self.chance) if pedalled else [])
        if family.endswith("guitar"):
            return self._guitar(family, notes)
        if family in ("synthesiser", "synth-bass") and self.chance.happens(0.7):
            kinds = KINDS if family == "synthesiser" else BASS_KINDS
            notes = self.playable(notes)
            sound = Synthesiser(self.chance, self.chance.weighted(kinds)).play(notes, CLIP_SAMPLES)
            return Take(sound, [Player(_INSTRUMENT_OF_FAMILY[family], notes)])
        return self._sampled(family, notes)

    def piano(self, notes: list[PlayedNote], pedal: Pedal) -> Take:
        chance = self.chance
        playing.hold_with_pedal(notes, pedal)
        take = self._sampled("piano", notes)
        take.players[0].pedal = pedal
        if chance.happens(0.5):
            take.sound = add_resonance(
                take.sound, chance, np.arange(chance.one_of((36.0, 80)), 100)
            )
        if pedal and chance.happens(0.9):
            take.sound = add_pedal(take.sound, chance, pedal)
        releases_s = [note.release_s or 0 for note in take.players[0].notes]
        take.sound += self.strike("keys", releases_s) * rms(take.sound) * chance.gain(-48, -22)
        take.dictionary = "piano"
        return take

    def line(self, family: str, notes: list[PlayedNote], *, spread_s: float = 0) -> Take:
        """Return one bowed or blown line, sampled or synthesised."""
        notes = self.playable(playing.as_one_line(notes, self.chance, spread_s=spread_s))
        if not notes or self.chance.happens(0.72):
            take = self.play(family, notes)
            if family == "bowed" and self.chance.happens(0.7):
                take.process(add_violin_body(take.sound, self.chance))
            return take
        sound = lines.play_line(notes, self.chance, CLIP_SAMPLES, bowed=family == "bowed")
        return Take(sound, [Player(_INSTRUMENT_OF_FAMILY[family], notes)])

    def sing(self, notes: list[PlayedNote], *, lead: bool = True) -> Take:
        chance = self.chance
        notes = [n for n in self.playable(notes) if n.duration_s > 0.06]
        notes = [n for n in playing.as_one_line(notes, chance, spread_s=0) if n.duration_s > 0.05]
        if not notes:
            return Take()
        if chance.happens(0.04 if lead else 0.3):
            take = self._sampled("choir", notes)
            take.players[0].lead = lead
            return take
        sound = singing.sing(notes, chance.one_of(self._material.speakers), chance, CLIP_SAMPLES)
        return Take(sound, [Player(instruments.VOICE, notes, lead=lead)], "voice")

    def speak(self) -> Take:
        speaker = self.chance.one_of(self._material.speakers)
        sound, notes = singing.speak(speaker, self.chance, CLIP_SAMPLES)
        return Take(sound, [Player(instruments.VOICE, notes, lead=True, speaks=True)])

    def drums(self, notes: list[PlayedNote]) -> Take:
        notes = self.playable([note for note in notes if note.pitch in DRUM_OF_KEY])
        for note in notes:
            note.pitch = _KIT_KEYS.get(round(note.pitch), note.pitch)
        sound = Kit(self._family("drums"), self.chance).play(notes, CLIP_SAMPLES)
        return Take(sound, [Player(instruments.DRUMS, notes)])

    def strike(self, family: str, times_s: list[float]) -> Floats:
        """Return unlabelled noises of a family at these times."""
        if not (sets := self._family(family)):
            return np.zeros(CLIP_SAMPLES, np.float32)
        return noises.strike_samples(self.chance.one_of(sets), self.chance, CLIP_SAMPLES, times_s)

    def reverberate(self, take: Take, *, wettest_db: float) -> None:
        measured = self._response("room") if self.chance.happens(0.25) else None
        take.sound = add_room(take.sound, self.chance, wettest_db=wettest_db, measured=measured)

    def random_times(self, most: int) -> list[float]:
        return self.chance.uniform(0, CLIP_S, self.chance.whole(1, most)).tolist()

    def playable(self, notes: list[PlayedNote]) -> list[PlayedNote]:
        return tidy(notes, end_s=CLIP_S, low=LOWEST_PITCH, high=HIGHEST_PITCH)

    def _guitar(self, family: str, notes: list[PlayedNote]) -> Take:
        chance = self.chance
        amplified = family == "distorted-guitar" and chance.happens(0.8)
        take = self._sampled("electric-guitar" if amplified else family, notes)
        notes = take.players[0].notes
        if chance.happens(0.4):
            take.sound = add_resonance(take.sound, chance, np.array(GUITAR.open_strings, float))
        if family == "guitar" and chance.happens(0.6):
            take.sound = add_guitar_body(take.sound, chance, [note.onset_s for note in notes])
        # The pick touches a string before it lets go, and fingers lift and slide between notes.
        fingers_s = [n.onset_s - chance.uniform(0, 0.05) for n in notes if chance.happens(0.5)]
        fingers_s += [note.offset_s for note in notes if chance.happens(0.3)]
        fingers = noises.knocks(
            chance, CLIP_SAMPLES, fingers_s + self.random_times(4), longest_s=0.04
        )
        fingers += self.strike("fret-noise", self.random_times(10)) * chance.gain(-25, -8)
        take.sound += fingers * rms(take.sound) * chance.gain(-26, 0 if family == "guitar" else -8)
        if amplified or (family == "electric-guitar" and chance.happens(0.6)):
            drive_db = chance.uniform(3, 32) if amplified else chance.uniform(-15, 0)
            cabinet = self._response("cabinet") if chance.happens(0.5) else None
            driven = effects.overdrive(take.sound, chance, drive_db)
            take.process(effects.through_cabinet(driven, chance, cabinet))
        take.dictionary = "guitar"
        return take

    def _sampled(self, family: str, notes: list[PlayedNote]) -> Take:
        middle, sets = np.median([note.pitch for note in notes] or [60]), self._family(family)
        fitting = [s for s in sets if s.pitch_range[0] + 3 <= middle <= s.pitch_range[1] - 3]
        sample_set = self.chance.by_weight(fitting or sets)
        low, high = sample_set.pitch_range
        low = max(low - 3 * (family == "bass"), LOWEST_PITCH)
        notes = tidy(notes, end_s=CLIP_S, low=low, high=high)
        sound = Sampler(sample_set, self.chance).play(notes, CLIP_SAMPLES)
        dictionary = "bass" if family == "bass" else "general"
        return Take(sound, [Player(_INSTRUMENT_OF_FAMILY[family], notes)], dictionary)

    def _family(self, family: str) -> list[SampleSet]:
        return [each for each in self._material.bank if each.family == family]

    def _response(self, family: str) -> Floats | None:
        samples = [sample for each in self._family(family) for sample in each.samples]
        return noises.at_sample_rate(self.chance.one_of(samples)) if samples else None
