"""Single notes of many instruments, trimmed, measured and stored for quick mixing."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy.fft

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from training.sound.filters import rms

BANK_RATE_HZ = 2 * SAMPLE_RATE_HZ  # oversampled, so that linear interpolation can retune a note
SUSTAINED_FAMILIES = ("bowed", "blown", "choir", "held")
LONGEST_SAMPLE_S = 6.0


@dataclass(frozen=True)
class Sample:
    pitch: float
    velocity: float
    sound: Floats
    """At BANK_RATE_HZ. It starts at the onset, and its loudest 100 ms have an RMS of 1."""


@dataclass(frozen=True)
class Instrument:
    name: str
    family: str
    samples: list[Sample]
    weight: float = 1.0
    """How often it plays, relative to the rest of its family."""

    @property
    def pitch_range(self) -> tuple[int, int]:
        pitches = [sample.pitch for sample in self.samples]
        return max(round(min(pitches)) - 2, 21), min(round(max(pitches)) + 2, 108)


def prepare_sample(sound: Floats, pitch: int, velocity: float, family: str) -> Sample | None:
    """Return the note trimmed and with its measured pitch, or None if that is not `pitch`."""
    step = BANK_RATE_HZ // 1000
    envelope = np.abs(sound[: len(sound) // step * step]).reshape(-1, step).max(axis=1)
    if envelope.max() < 1e-4:
        return None
    # A slow attack is heard to start well after its first sample.
    sustained = family in SUSTAINED_FAMILIES
    start = int(np.argmax(envelope > (0.15 if sustained else 0.08) * envelope[:500].max()))
    end = len(envelope) - int(
        np.argmax(envelope[::-1] > (0.3 if sustained else 3e-4) * envelope.max())
    )
    note = sound[max(start - 2, 0) * step : end * step][: int(LONGEST_SAMPLE_S * BANK_RATE_HZ)]
    measured = _measure_pitch(note, pitch) if len(note) > 0.2 * BANK_RATE_HZ else None
    if measured is None:
        return None
    return Sample(measured, velocity, normalise(note))


def normalise(note: Floats) -> Floats:
    tenth = BANK_RATE_HZ // 10
    loudest = max(
        rms(note[start : start + tenth])
        for start in range(0, 8 * tenth, tenth // 2)
        if start < len(note)
    )
    fade = np.minimum(np.arange(len(note), 0, -1) / tenth, 1)
    return (note * fade / loudest).astype(np.float16)


def save_bank(instruments: Iterable[Instrument], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    index = []
    with (folder / "sounds.f16").open("wb") as sounds:
        for instrument in instruments:
            samples = [(s.pitch, s.velocity, len(s.sound)) for s in instrument.samples]
            index.append([instrument.name, instrument.family, instrument.weight, samples])
            sounds.writelines(sample.sound.tobytes() for sample in instrument.samples)
    (folder / "index.json").write_text(json.dumps(index))


def load_bank(folder: Path) -> list[Instrument]:
    sounds = np.asarray(np.memmap(folder / "sounds.f16", np.float16, "r"))
    instruments, start = [], 0
    for name, family, weight, entries in json.loads((folder / "index.json").read_text()):
        samples = []
        for pitch, velocity, length in entries:
            samples.append(Sample(pitch, velocity, sounds[start : start + length]))
            start += length
        instruments.append(Instrument(name, family, samples, weight))
    return instruments


def _measure_pitch(note: Floats, pitch: int) -> float | None:
    """Return the pitch within a semitone and a bit, or None if it sounds in another octave."""
    part = note[BANK_RATE_HZ // 50 : BANK_RATE_HZ].astype(np.float32)
    size = 4 * BANK_RATE_HZ
    power = np.abs(scipy.fft.rfft(part * np.hanning(2 * len(part))[len(part) :], size)) ** 2
    cumulative = np.cumsum(power, dtype=float)
    bins = np.arange(len(power))

    def near(candidates: Floats, multiples: Iterable[float], tolerance: float) -> Floats:
        centres = np.outer(pitch_to_hz(candidates), list(multiples)) * size / BANK_RATE_HZ
        upper = np.interp(centres * (1 + tolerance) + 1, bins, cumulative)
        return np.sqrt(upper - np.interp(centres * (1 - tolerance) - 1, bins, cumulative)).sum(1)

    candidates = pitch + np.linspace(-1.2, 1.2, 121)
    fit = near(candidates, range(1, 6 if pitch < 60 else 3), 0.004)
    good = fit > 0.9 * fit.max()
    best = np.average(candidates[good], weights=fit[good], keepdims=True)
    odd, even = near(best, (1, 3, 5), 0.015), near(best, (2, 4, 6), 0.015)
    if odd < 0.12 * even or near(best, (0.5, 1.5, 2.5), 0.015) > 0.25 * (odd + even):
        return None
    return float(best[0])
