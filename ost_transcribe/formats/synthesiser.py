"""A small synthesiser: a wavetable for each instrument, and a sine with noise for each drum."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import pitch_to_hz
from ost_transcribe.music.instruments import DRUM_OF_KEY, instrument_of_program
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece

RATE_HZ = 22_050
_TABLE_SIZE = 8192
_RELEASE_S = 0.04
_HIGHEST_PARTIAL_HZ = 0.44 * RATE_HZ
_STRUCK_PROGRAMS = {*range(8, 16), 45, 46}  # mallets, pizzicato and harp, which fade like a piano
_DRUM_DECAYS = 6


@dataclass(frozen=True)
class _Timbre:
    partials: tuple[float, ...]
    attack_s: float
    sustain: float
    """The share of its level that a tone keeps."""


_TIMBRES = {
    "piano": _Timbre((1, 0.38, 0.21, 0.14, 0.1, 0.08, 0.07, 0.05), 0.004, 0.05),
    "guitar": _Timbre((1, 0.75, 0.5, 0.22, 0.03, 0.14, 0.16, 0.12, 0.06), 0.002, 0.02),
    "bass": _Timbre((1, 0.7, 0.3, 0.1), 0.006, 0.35),
    "voice": _Timbre((1, 0.25, 0.3, 0.04, 0.02), 0.025, 0.95),
    "strings": _Timbre(tuple(1 / partial for partial in range(1, 15)), 0.04, 0.85),
    "winds": _Timbre((1, 0.04, 0.45, 0.03, 0.22, 0.02, 0.1), 0.015, 0.8),
    "other": _Timbre((1, 0.6, 0.4, 0.45, 0, 0.2, 0, 0.2), 0.006, 0.7),
}


@dataclass(frozen=True)
class _DrumSound:
    decay_s: float
    hz: float = 0.0
    noise: float = 1.0
    """The share of noise, beside the head's falling tone."""
    lowest_noise_hz: float = 500.0
    level: float = 1.0


_DRUM_SOUNDS = {
    "kick": _DrumSound(0.07, hz=55, noise=0.05, level=1.6),
    "snare": _DrumSound(0.05, hz=190, noise=0.7, level=1.4),
    "closed hi-hat": _DrumSound(0.015, lowest_noise_hz=6500, level=0.7),
    "open hi-hat": _DrumSound(0.11, lowest_noise_hz=6000, level=0.6),
    "tom": _DrumSound(0.12, hz=120, noise=0.1, level=1.3),
    "ride": _DrumSound(0.25, hz=3100, noise=0.85, lowest_noise_hz=4500, level=0.45),
    "crash": _DrumSound(0.4, lowest_noise_hz=2500, level=0.9),
}
_OTHER_PERCUSSION = _DrumSound(0.025, hz=700, noise=0.4, level=0.7)


class Tone(ABC):
    """One note's sound, from the sample `start` to the sample `end`."""

    def __init__(self, note: Note, length: int) -> None:
        self.start = round(note.onset_s * RATE_HZ)
        self.end = self.start + length
        self._gain = (note.velocity / 127) ** 2

    @abstractmethod
    def level(self, ages_s: Floats) -> Floats:
        """Return a falling bound on the samples, at times from the start."""

    @abstractmethod
    def play(self, since: int, until: int) -> Floats:
        """Return a stretch of the samples, counted from the start."""


class _PitchedTone(Tone):
    def __init__(self, note: Note, timbre: _Timbre, a4_hz: float) -> None:
        super().__init__(note, round((note.duration_s + _RELEASE_S) * RATE_HZ))
        self._note, self._timbre, self._a4_hz = note, timbre, a4_hz

    def level(self, ages_s: Floats) -> Floats:
        sustain = self._timbre.sustain
        return self._gain * (sustain + (1 - sustain) / (1 + 3 * ages_s))

    def play(self, since: int, until: int) -> Floats:
        ages_s = np.arange(since, until) / RATE_HZ
        places = (self._cycles(ages_s) * _TABLE_SIZE).astype(np.int64) & (_TABLE_SIZE - 1)
        left_s = (self.end - self.start) / RATE_HZ - ages_s
        edges = np.minimum(np.minimum(ages_s / self._timbre.attack_s, left_s / _RELEASE_S), 1)
        table = _wavetable(self._timbre, round(self._note.pitch))
        return table[places] * edges * self.level(ages_s)

    def _cycles(self, ages_s: Floats) -> Floats:
        note = self._note
        if not note.bends:
            return ages_s * pitch_to_hz(note.pitch, self._a4_hz)
        times_s, cents = np.array(note.bends).T
        changes_s = np.array([0, *(times_s[1:] - note.onset_s), note.duration_s + _RELEASE_S])
        changes_s = np.maximum.accumulate(changes_s)
        cycles = np.cumsum([0, *np.diff(changes_s) * pitch_to_hz(note.pitch + cents / 100)])
        return np.interp(ages_s, changes_s, cycles)


class _DrumHit(Tone):
    def __init__(self, note: Note) -> None:
        drum = DRUM_OF_KEY.get(round(note.pitch))
        self._sound = _DRUM_SOUNDS[drum.name] if drum else _OTHER_PERCUSSION
        super().__init__(note, len(_drum_samples(self._sound)))

    def level(self, ages_s: Floats) -> Floats:
        return self._gain * self._sound.level * np.exp(-ages_s / self._sound.decay_s)

    def play(self, since: int, until: int) -> Floats:
        return self._gain * _drum_samples(self._sound)[since:until]


def tones_of(piece: Piece) -> Iterator[Tone]:
    for part in piece.parts:
        if not part.instrument.pitched:
            yield from map(_DrumHit, part.notes)
            continue
        program = 0 if part.program in _STRUCK_PROGRAMS else part.program
        timbre = _TIMBRES[instrument_of_program(program).name]
        yield from (_PitchedTone(note, timbre, piece.tuning_hz) for note in part.notes)


@cache
def _wavetable(timbre: _Timbre, pitch: int) -> Floats:
    """Return one period with a peak of 1, without the partials that would alias."""
    numbers = np.arange(1, len(timbre.partials) + 1)
    amplitudes = timbre.partials * (numbers * pitch_to_hz(pitch) < _HIGHEST_PARTIAL_HZ)
    period = (
        np.sin(np.outer(np.arange(_TABLE_SIZE), numbers) * 2 * np.pi / _TABLE_SIZE) @ amplitudes
    )
    return (period / (np.abs(period).max() or 1)).astype(np.float32)


@cache
def _drum_samples(sound: _DrumSound) -> Floats:
    ages_s = np.arange(round(_DRUM_DECAYS * sound.decay_s * RATE_HZ)) / RATE_HZ
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=len(ages_s)))
    spectrum[np.fft.rfftfreq(len(ages_s), 1 / RATE_HZ) < sound.lowest_noise_hz] = 0
    noise = np.tanh(np.fft.irfft(spectrum, len(ages_s)))
    head = np.sin(2 * np.pi * np.cumsum(sound.hz * (1 + 0.6 * np.exp(-50 * ages_s))) / RATE_HZ)
    mix = sound.noise * noise + (1 - sound.noise) * head
    return (sound.level * mix * np.exp(-ages_s / sound.decay_s)).astype(np.float32)
