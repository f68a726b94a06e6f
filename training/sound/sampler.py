"""Plays notes on an instrument of the bank, each time as a slightly different instrument."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.chance import Chance
from training.material.bank import BANK_RATE_HZ, SUSTAINED_FAMILIES, Sample, SampleSet
from training.music.notes import PlayedNote
from training.sound.filters import add_at, decay, low_pass, times_s, to_samples
from training.sound.pitch_curves import CONTROL_SAMPLES, bent_string, vibrato

_ATTACK_LEADS_S = {"bowed": 0.08, "string-section": 0.06, "choir": 0.06, "blown": 0.02}
_VIBRATO_DEPTHS = {"bowed": (0, 0.12, 0.25), "blown": (0, 0, 0.05, 0.15), "choir": (0, 0.2, 0.5)}


def velocity_db(velocity: float) -> float:
    """Return a note's loudness relative to velocity 127, on General MIDI's curve."""
    return float(40 * np.log10(velocity / 127))


class Sampler:
    """One player. Its habits, its tuning and each key's colour are drawn once."""

    def __init__(self, instrument: SampleSet, chance: Chance) -> None:
        self._chance = chance
        self._samples = instrument.samples
        self._pitches = np.array([sample.pitch for sample in instrument.samples])
        self._velocities = np.array([sample.velocity for sample in instrument.samples])
        self._piano = instrument.family == "piano"
        self._fretted = instrument.family.endswith(("guitar", "bass"))
        self._sustained = instrument.family in SUSTAINED_FAMILIES
        # Borrowing samples from other pitches gives a larger or a smaller instrument.
        self._borrowed = chance.normal(0, 2) + chance.normal(0, 1, 128)
        self._detuning = chance.normal(0, 0.03 if self._piano else 0.06, 128)
        above_middle = (np.arange(128) - 64) / 44
        if self._piano:
            self._detuning += chance.uniform(0.05, 0.4) * above_middle**3
        self._key_db = chance.normal(0, 0.8, 128)
        self._key_db -= chance.uniform(4, 16) * np.maximum(above_middle - 0.2, 0)
        self._echoes = chance.integers(3, 160, (128, 2))
        self._echo_gains = chance.uniform(-1, 1, (128, 2)) * chance.uniform(0, 0.7)
        self._release_s = chance.between(0.02, 0.09) if self._piano else chance.between(0.006, 0.04)
        self._extra_damping = chance.one_of((0, 0, 0.3, 1.0)) * chance.random()
        self._damper_s = chance.uniform(0, 0.04) if self._piano else chance.uniform(0, 0.02)
        self._attack_lead_s = _ATTACK_LEADS_S.get(instrument.family, 0)
        if instrument.family in (
            "bowed",
            "string-section",
        ):  # a string rings on after the bow has left it
            self._release_s = chance.between(0.02, 0.1)
        self._brushing = chance.uniform(0.1, 0.6)
        self._vibrato_depth = chance.one_of(_VIBRATO_DEPTHS.get(instrument.family, (0,)))
        self._muting = chance.one_of((0.1, 0.3, 0.3, 0.9))

    def play(self, notes: list[PlayedNote], length: int) -> Floats:
        """Return the sound. A note that outlasts its sample is shortened to fit."""
        mix = np.zeros(length, np.float32)
        previous = None
        released_s: dict[int, float] = {}
        for note in notes:
            ringing = note.onset_s - released_s.get(round(note.pitch), -1) < 0.04
            # A slow attack is heard to start later than it does.
            lead_s = self._attack_lead_s * self._chance.random()
            add_at(mix, self._play_note(note, previous, ringing), note.onset_s - lead_s)
            previous, released_s[round(note.pitch)] = note, note.offset_s
        return mix

    def _play_note(self, note: PlayedNote, previous: PlayedNote | None, ringing: bool) -> Floats:
        chance, key = self._chance, round(note.pitch)
        sample = self._nearest_sample(note)
        step = 0.0
        if previous and abs(previous.offset_s - note.onset_s) < 0.025:
            step = note.pitch - previous.pitch
        slurred = chance.happens(0.7 if self._sustained else 0.3) and abs(step) > 0.5
        slurred &= self._sustained or (self._fretted and abs(step) < 3.5)
        release_s = self._release_s * chance.between(0.7, 1.4)
        if self._piano:
            release_s *= 8 if key > 89 else 2 ** ((60 - key) / 40)  # the top keys have no dampers
        # A ringing string that is only brushed gets a new phase, but hardly an attack.
        brushed = self._fretted and ringing and chance.happens(self._brushing)
        skipped_s = chance.uniform(0.03, 0.15) if slurred or brushed else 0
        # A damper takes a moment to reach the string.
        damper_s = chance.uniform(0, self._damper_s)
        sound = self._retune(
            sample, note, note.duration_s + damper_s + 6 * release_s, skipped_s, step * slurred
        )
        heard_s = max(len(sound) / SAMPLE_RATE_HZ - 0.05, 0.05)
        note.offset_s = min(note.offset_s, note.onset_s + heard_s)

        times = times_s(len(sound))
        held = to_samples(note.duration_s + damper_s)
        sound[held:] *= decay(times[: len(sound[held:])], release_s)
        if brushed:
            sound *= chance.gain(-7, 0) * np.minimum(times / 0.004, 1)
        elif slurred or (self._sustained and chance.happens(0.3)):
            sound *= np.minimum(
                times / chance.between(0.006, 0.05 if self._sustained else 0.015), 1
            )
        if self._sustained:
            steps = len(sound) // 64 + 1
            swell_db = (
                chance.wander(steps, 100) * chance.uniform(0.5, 3)
                + chance.wander(steps, 15) * chance.random()
            )
            sound *= np.repeat(10 ** (swell_db / 20), 64)[: len(sound)].astype(np.float32)
        elif self._fretted and note.duration_s < 0.25 and chance.happens(self._muting):
            sound = low_pass(
                sound * decay(times, chance.between(0.04, 0.2)), chance.between(500, 3000)
            )
        elif self._extra_damping:
            sound *= decay(times, 1 / self._extra_damping)
        return self._colour(sound, note, sample)

    def _nearest_sample(self, note: PlayedNote) -> Sample:
        wanted = note.pitch + self._borrowed[round(note.pitch)]
        distance = np.abs(self._pitches - wanted) + np.abs(self._velocities - note.velocity) / 20
        return self._samples[int(np.argmin(distance))]

    def _retune(
        self, sample: Sample, note: PlayedNote, duration_s: float, skipped_s: float, slur: float
    ) -> Floats:
        chance, length = self._chance, to_samples(duration_s)
        steps = length // CONTROL_SAMPLES + 1
        semitones = np.full(steps, note.pitch + self._detuning[round(note.pitch)] - sample.pitch)
        if self._fretted:
            semitones += bent_string(chance, steps, slur)
        elif self._sustained:
            semitones += vibrato(chance, steps, self._vibrato_depth) + chance.normal(0, 0.06)
        speed = np.repeat(2 ** (semitones / 12), CONTROL_SAMPLES)[:length]
        position = np.cumsum(speed * (BANK_RATE_HZ / SAMPLE_RATE_HZ)) + skipped_s * BANK_RATE_HZ
        position = position[: max(int(np.searchsorted(position, len(sample.sound) - 2)), 1)]
        index = position.astype(np.intp)
        source = sample.sound[: index[-1] + 2].astype(np.float32)
        before = source[index]
        return before + (source[1:][index] - before) * (position - index).astype(np.float32)

    def _colour(self, sound: Floats, note: PlayedNote, sample: Sample) -> Floats:
        key = round(note.pitch)
        softer = sample.velocity - note.velocity
        if softer > (4 if self._piano else 15) or self._chance.happens(0.15):
            fundamental_hz = float(pitch_to_hz(note.pitch))
            cutoff_hz = max(
                4000 * 2 ** (-softer / 22) * self._chance.between(0.6, 1.5), fundamental_hz
            )
            sound = low_pass(sound, cutoff_hz) * float(np.hypot(1, fundamental_hz / cutoff_hz))
        coloured = sound.copy()
        for delay, gain in zip(self._echoes[key], self._echo_gains[key], strict=True):
            if self._fretted:  # no two plucks fall on the same spot
                delay, gain = delay + self._chance.whole(0, 4), gain + self._chance.normal(0, 0.1)
            coloured[delay:] += float(gain) * sound[:-delay]
        return coloured * float(10 ** ((velocity_db(note.velocity) + self._key_db[key]) / 20))
