"""Drum kits put together from recorded and synthesised pieces, each retuned and damped."""

import numpy as np
import scipy.signal
import soxr

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.music.instruments import DRUM_OF_KEY
from training.chance import Chance
from training.material.bank import BANK_RATE_HZ, Sample, SampleSet
from training.music.drumming import CLOSED_HAT, KICK, OPEN_HAT, PEDAL_HAT, SNARE
from training.music.notes import PlayedNote
from training.sound.effects import tone
from training.sound.filters import add_at, band_of_noise, decay, rms, times_s, to_samples
from training.sound.sampler import velocity_db
from training.sound.strings import damped_sines

# Each drum's usual level in the kit in dB, and the spread of its retuning in semitones.
_VOICING: dict[str, tuple[float, float]] = {
    "kick": (1, 2.0),
    "snare": (-3, 2.5),
    "tom": (-2, 3.0),
    "closed hi-hat": (-13, 1.5),
    "open hi-hat": (-11, 1.5),
    "ride": (-17, 2.0),
    "crash": (-10, 2.0),
}
_LAYERS = 3
_MEMBRANE_MODES = np.array((1, 1.59, 2.14, 2.3, 2.65, 2.92, 3.5, 4.15))


class Kit:
    def __init__(self, kits: list[SampleSet], chance: Chance) -> None:
        self._kits, self._chance = kits, chance
        self._main = chance.by_weight(kits)
        self._borrowing = chance.one_of((0, 0.3, 1))
        self._synthesised = chance.weighted({0: 8, 0.3: 1, 0.9: 0.7})
        self._metal_db, self._buzz = chance.normal(0, 3), chance.gain(-45, -22)
        self._pieces: dict[int, tuple[list[tuple[float, Floats]], float]] = {}

    def play(self, notes: list[PlayedNote], length: int) -> Floats:
        mix, chance = np.zeros(length, np.float32), self._chance
        hats_s = [n.onset_s for n in notes if n.pitch in (CLOSED_HAT, PEDAL_HAT, OPEN_HAT)]
        for note in notes:
            key = round(note.pitch)
            if key not in self._pieces:
                self._pieces[key] = self._piece(key)
            layers, gain = self._pieces[key]
            sound = min(layers, key=lambda x: abs(x[0] - note.velocity + chance.normal(0, 15)))[1]
            if key == OPEN_HAT:  # the next stroke chokes it
                ring = to_samples(next((t for t in hats_s if t > note.onset_s), 99) - note.onset_s)
                sound = sound[: ring + 640].copy()
                sound[ring:] *= decay(times_s(len(sound[ring:])), 0.01)
            stroke = sound * (gain * 10 ** (velocity_db(note.velocity) / 20))
            delay = chance.whole(2, 30)  # no two strokes fall on the same spot
            stroke[delay:] += chance.uniform(-0.25, 0.25) * stroke[:-delay]
            add_at(mix, stroke, note.onset_s)
        return mix

    def _piece(self, key: int) -> tuple[list[tuple[float, Floats]], float]:
        """Return a drum's sounds by velocity, and its level."""
        chance, name = self._chance, DRUM_OF_KEY[key].name
        level_db, spread = _VOICING[name]
        metal = DRUM_OF_KEY[key].drum_class in ("hi-hat", "cymbal")
        samples = [] if chance.happens(self._synthesised) else self._samples(key)
        speed = 2 ** (chance.normal(0, spread) / 12)
        layers = [(s.velocity, _retuned(s, speed)) for s in samples]
        layers = layers or [(100.0, _synthesised(name, chance))]
        extra: Floats = np.zeros(1, np.float32)
        if key in (KICK, SNARE) and chance.happens(0.2):  # producers stack a second drum on top
            extra = _synthesised(name, chance) * chance.gain(-12, 0)
        elif name in ("kick", "tom") and chance.happens(0.5):  # the snares rattle in sympathy
            extra = band_of_noise(chance, 4000, 4000, 1.2) * decay(times_s(4000), 0.06) * self._buzz
        if key == SNARE and chance.happens(0.2):  # an undamped head rings
            extra = _ringing_head(chance) * chance.gain(-14, 3)
        damping_s = chance.between(0.05, 1) * (8 if metal else 1) if chance.happens(0.35) else 99
        # Distant microphones hear more of a cymbal's wash than of the stick.
        stick = chance.uniform(0.15, 1) if DRUM_OF_KEY[key].drum_class == "cymbal" else 1
        seed, lowest_hz = chance.whole(0, 2**30), chance.between(100, 900) if metal else 25
        shaped = []
        for velocity, sound in layers:
            add_at(sound, extra, 0)
            times = times_s(len(sound))
            envelope = decay(times, damping_s) * (1 - (1 - stick) * decay(times, 0.04))
            sound = np.pad(sound * envelope, (0, 400))
            equalised = tone(sound, Chance(seed), lowest_hz=lowest_hz, tilt_db=0.6)
            shaped.append((velocity, equalised * (rms(sound) / rms(equalised))))
        level_db += chance.normal(0, 3.5) + metal * self._metal_db - 3 * (key == PEDAL_HAT)
        return shaped, 10 ** (level_db / 20)

    def _samples(self, key: int) -> list[Sample]:
        chance = self._chance
        having = [kit for kit in self._kits if any(s.pitch == key for s in kit.samples)]
        own = any(kit is self._main for kit in having) and not chance.happens(self._borrowing)
        if not having:
            return []
        kit = self._main if own else chance.by_weight(having)
        samples = [sample for sample in kit.samples if sample.pitch == key]
        return [samples[index] for index in chance.permutation(len(samples))[:_LAYERS]]


def _retuned(sample: Sample, speed: float) -> Floats:
    return soxr.resample(sample.sound.astype(np.float32), BANK_RATE_HZ * speed, SAMPLE_RATE_HZ)


def _ringing_head(chance: Chance) -> Floats:
    modes_hz = chance.between(170, 380) * _MEMBRANE_MODES * chance.uniform(0.96, 1.04, 8)
    poles = 2j * np.pi * modes_hz - chance.uniform(1, 3, 8) / chance.between(0.08, 0.5)
    ring = damped_sines(chance.standard_normal(8) + 0j, poles, to_samples(0.7))
    return ring / rms(ring[:1600])


def _synthesised(name: str, chance: Chance) -> Floats:
    """Return a drum machine's sound, whose first 100 ms have an RMS of 1 with its lost treble."""
    times = times_s(to_samples(1.5))

    def skin(low_hz: float, high_hz: float, ring_s: float) -> Floats:
        sweep = 1 + chance.between(0.1, 3) * decay(times, chance.between(0.006, 0.04))
        cycles = np.cumsum(chance.between(low_hz, high_hz) * sweep) / SAMPLE_RATE_HZ
        return np.sin(2 * np.pi * cycles).astype(np.float32) * decay(times, ring_s)

    def rattle(centre_hz: float, ring_s: float) -> Floats:
        return band_of_noise(chance, len(times), centre_hz, 1.5) * decay(times, ring_s)

    if name in ("kick", "tom"):
        sound = skin(*((40, 70) if name == "kick" else (75, 220)), chance.between(0.04, 0.22))
        sound += rattle(chance.between(800, 4000), chance.between(0.002, 0.02)) * chance.gain(
            -28, -5
        )
    elif name == "snare":
        sound = skin(140, 260, chance.between(0.02, 0.07)) * chance.gain(-8, 8)
        sound += rattle(chance.between(1200, 5000), chance.between(0.03, 0.15))
    else:
        ring_s = {"closed hi-hat": 0.025, "open hi-hat": 0.18}.get(name, 0.5) * chance.between(
            0.5, 2
        )
        squares = np.sign(np.sin(2 * np.pi * np.outer(chance.uniform(200, 900, 6), times))).sum(0)
        ringing = scipy.signal.lfilter([1, -2, 1], [1], squares).astype(np.float32)
        sound = rattle(3500 if name == "crash" else chance.between(6000, 12000), ring_s)
        sound += ringing * decay(times, ring_s) * chance.gain(-30, -5)
        return sound / rms(sound[:1600]) * 0.6
    return sound / rms(sound[:1600])
