"""Electronic tones and struck bars: sines, detuned saws, organs, FM and kalimbas."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import pitch_to_hz
from training.chance import Chance
from training.music.notes import PlayedNote
from training.sound.filters import add_at, decay, times_s, to_samples
from training.sound.noises import knock
from training.sound.sampler import velocity_db

KINDS = {"sine": 2, "plain": 3, "saws": 4, "organ": 1.5, "fm": 1, "bar": 2}
BASS_KINDS = {"sine": 5, "plain": 3, "saws": 2, "fm": 1}
_TABLE_SIZE = 4096
_HIGHEST_HZ = 7700
# The modes of a tine, a free bar, a marimba's and a xylophone's bar, and a small bell.
_BAR_MODES = ((1, 6.27, 17.5), (1, 2.76, 5.4, 8.9), (1, 3.98, 9.6), (1, 3, 6.2), (1, 2.4, 3, 4.5))


class Synthesiser:
    """One random patch."""

    def __init__(self, chance: Chance, kind: str) -> None:
        self._chance, self._kind = chance, kind
        self._spectrum = _spectrum(kind, chance)
        self._modes = np.array(chance.one_of(_BAR_MODES)) ** chance.normal(1, 0.03)
        self._mode_gains = [1, *(chance.gain(-22, 0) for _ in self._modes[1:])]
        self._mode_damping = chance.uniform(0.2, 1)
        voices = chance.whole(1, 5) if kind == "saws" else 1
        self._detuning = np.linspace(-1, 1, voices) * chance.between(0.03, 0.25) * (voices > 1)
        slow = kind == "saws" and chance.happens(0.3)
        self._attack_s = chance.between(0.03, 0.15) if slow else chance.between(0.001, 0.02)
        self._release_s = chance.between(0.002, 0.12 if kind in ("saws", "bar") else 0.03)
        if chance.happens(0.3):  # it is cut off with a click
            self._release_s = chance.between(0.00005, 0.002)
        decays = kind in ("fm", "bar") or (kind != "organ" and chance.happens(0.4))
        self._decay_s = chance.between(0.15, 2) if decays else np.inf
        self._darkening_s = chance.between(0.04, 0.8) if chance.happens(0.45) else np.inf
        self._cutoff_hz = chance.between(300, 3000)

    def play(self, notes: list[PlayedNote], length: int) -> Floats:
        mix = np.zeros(length, np.float32)
        for note in notes:
            note.offset_s = min(note.offset_s, note.onset_s + 4 * self._decay_s)
            times = times_s(to_samples(note.duration_s + 6 * self._release_s))
            hz = float(pitch_to_hz(note.pitch))
            sound = self._bar(hz, times) if self._kind == "bar" else self._oscillators(hz, times)
            sound *= np.minimum(times / self._attack_s, 1) * decay(times, self._decay_s)
            sound *= decay(np.maximum(times - note.duration_s, 0), self._release_s)
            gain = 10 ** (velocity_db(note.velocity) / 20)
            add_at(mix, gain * sound, note.onset_s - self._attack_s / 5)
        return mix

    def _oscillators(self, hz: float, times: Floats) -> Floats:
        spectrum = self._spectrum[: max(int(_HIGHEST_HZ / hz), 1) + 1]
        filtered = spectrum / (1 + (np.arange(len(spectrum)) * hz / max(self._cutoff_hz, hz)) ** 3)
        tables = np.fft.irfft([spectrum, filtered], _TABLE_SIZE).astype(np.float32)
        tables /= tables[0].std() * np.sqrt(len(self._detuning))
        bright, dark = np.zeros((2, len(times)), np.float32)
        for semitones in self._detuning:
            cycles = self._chance.random() + hz * 2 ** (semitones / 12) * times.astype(float)
            places = (cycles * _TABLE_SIZE).astype(np.intp) % _TABLE_SIZE
            bright += tables[0][places]
            dark += tables[1][places]
        return dark + (bright - dark) * decay(times, self._darkening_s)

    def _bar(self, hz: float, times: Floats) -> Floats:
        sound = np.zeros(len(times), np.float32)
        for mode, gain in zip(self._modes.tolist(), self._mode_gains, strict=True):
            if mode * hz < _HIGHEST_HZ:
                ring_s = self._decay_s / (self._mode_damping * (mode - 1) + 1e-3)
                sound += 1.4 * gain * np.sin(2 * np.pi * mode * hz * times) * decay(times, ring_s)
        add_at(sound, knock(self._chance, longest_s=0.01) * self._chance.gain(-45, -8), 0)
        return sound


def _spectrum(kind: str, chance: Chance) -> np.ndarray:
    """Return the complex amplitude of each harmonic, from the constant term on."""
    numbers = np.arange(1, 300)
    if kind == "sine":
        amplitudes = (numbers == 1) + (numbers < 4) * chance.happens(0.3) * chance.gain(-35, -15)
    elif kind == "organ":
        drawn = np.isin(numbers, (2, 3, 4, 5, 6, 8)) * chance.random(len(numbers)) ** 2
        amplitudes = drawn + (numbers == 1) * chance.uniform(0.6, 1)
    elif kind == "fm":
        phase = np.linspace(0, 2 * np.pi, 1024, endpoint=False)
        wave = np.sin(phase + chance.uniform(0.4, 2) * np.sin(chance.one_of((1, 1, 2, 3)) * phase))
        amplitudes = np.abs(np.fft.rfft(wave))[numbers] / 512 + 0.2 * (numbers == 1)
    else:
        amplitudes = numbers ** -chance.one_of((1.0, 1.0, 2.0, chance.uniform(0.7, 2)))
        if chance.happens(0.3):  # a square or a narrower pulse
            amplitudes *= np.abs(np.sin(np.pi * numbers * chance.one_of((0.5, 0.5, 0.3, 0.15))))
        if kind == "plain":
            amplitudes *= numbers <= chance.one_of((2, 3, 5, 8, 14, 30, 300))
    return np.append(0, -1j * amplitudes)
