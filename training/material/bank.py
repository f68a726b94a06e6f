"""Single notes, drum hits, speech and impulse responses: stored compressed, mapped for mixing.

A material folder's `sounds` has pairs of files: samples laid end to end in Ogg Vorbis, and a JSON
index of them.
"""

import hashlib
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from ost_transcribe.arrays import Floats

BANK_RATE_HZ = 32000  # oversampled, so that linear interpolation can retune a note
SUSTAINED_FAMILIES = (
    "bowed",
    "string-section",
    "blown",
    "brass-section",
    "choir",
    "organ",
    "synthesiser",
)

# The stored rate, and Vorbis's quality from 0 to 1. Cymbals need the top octave, a piano's faint
# upper partials cost little, and an impulse response colours everything that passes through it.
_ENCODINGS = {
    "drums": (32000, 0.4),
    "percussion": (32000, 0.3),
    "piano": (20000, 0.8),
    "speech": (16000, 0.4),
    "cabinet": (32000, 1.0),
    "room": (32000, 1.0),
}
_USUAL_ENCODING = (20000, 0.5)
_GAP = BANK_RATE_HZ // 25  # keeps an attack's pre-echo out of the tail before it


@dataclass(frozen=True)
class Sample:
    pitch: float
    """As measured, so not whole. For a drum, its General MIDI key."""
    velocity: float
    sound: Floats
    """At BANK_RATE_HZ. It starts at the onset, and its loudest 100 ms have an RMS of 1."""


@dataclass(frozen=True)
class SampleSet:
    name: str
    family: str
    samples: list[Sample]
    weight: float = 1.0
    """How often it plays, relative to the rest of its family."""

    @property
    def pitch_range(self) -> tuple[int, int]:
        pitches = [sample.pitch for sample in self.samples]
        return max(round(min(pitches)) - 2, 21), min(round(max(pitches)) + 2, 108)


def loudest_rms(sound: Floats, *, within_s: float = 0.8) -> float:
    """Return the RMS of the loudest 100 ms that start within `within_s`."""
    tenth = BANK_RATE_HZ // 10
    starts = range(0, min(round(within_s * BANK_RATE_HZ), len(sound)), tenth // 2)
    energy = max(np.square(sound[start : start + tenth], dtype=float).sum() for start in starts)
    return float(np.sqrt(energy / tenth))


def normalise(sound: Floats, *, within_s: float = 0.8) -> Floats:
    """Return the sound as a Sample holds it, with its end faded out."""
    fade_length = min(BANK_RATE_HZ / 10, len(sound) / 4)
    faded = sound * np.minimum(np.arange(len(sound), 0, -1, dtype=np.float32) / fade_length, 1)
    return (faded / loudest_rms(faded, within_s=within_s)).astype(np.float16)


def save_sets(sample_sets: Sequence[SampleSet], index: Path) -> None:
    """Write sets of one family as the JSON file `index`, and an Ogg file beside it."""
    entries, pieces = [], []
    for sample_set in sample_sets:
        rows = []
        for sample in sample_set.samples:
            sound = sample.sound.astype(np.float32)
            gain = 1.25 * float(np.abs(sound).max())
            rows.append([round(sample.pitch, 3), round(sample.velocity, 1), len(sound), gain])
            pieces += [np.zeros(_GAP, np.float32), sound / gain]
        entries.append([sample_set.name, sample_set.family, sample_set.weight, rows])
    rate_hz, quality = _ENCODINGS.get(sample_sets[0].family, _USUAL_ENCODING)
    joined = soxr.resample(np.concatenate([*pieces, pieces[0]]), BANK_RATE_HZ, rate_hz)
    path = index.with_suffix(".ogg")
    with soundfile.SoundFile(path, "w", rate_hz, 1, compression_level=1 - quality) as file:
        for start in range(0, len(joined), rate_hz):  # one long write overflows libvorbis's stack
            file.write(joined[start : start + rate_hz])
    index.write_text(json.dumps(entries))


def load_bank(material: Path, cache: Path) -> list[SampleSet]:
    """Return every set, mapped from a file in `cache` that the first call decodes."""
    indexes = sorted(material.glob("sounds/*.json"))
    if not indexes:
        raise FileNotFoundError(f"no sounds in {material}: run `python -m training.material`")
    texts = [index.read_text() for index in indexes]
    decoded = cache / f"sounds-{hashlib.sha256(''.join(texts).encode()).hexdigest()[:12]}.f16"
    contents = [json.loads(text) for text in texts]
    if not decoded.exists():
        rows = [[row for *_, rows in entries for row in rows] for entries in contents]
        _decode(indexes, [[(length, gain) for *_, length, gain in file] for file in rows], decoded)
    sounds = np.asarray(np.memmap(decoded, np.float16, "r"))
    sample_sets, start = [], 0
    for entries in contents:
        for name, family, weight, set_rows in entries:
            samples = []
            for pitch, velocity, length, _ in set_rows:
                samples.append(Sample(pitch, velocity, sounds[start : start + length]))
                start += length
            sample_sets.append(SampleSet(name, family, samples, weight))
    return sample_sets


def _decode(indexes: list[Path], layouts: list[list[tuple[int, float]]], target: Path) -> None:
    """Write all samples end to end. A file's layout is the length and gain of each of its own."""
    sizes = np.array([sum(length for length, _ in layout) for layout in layouts])
    starts = np.cumsum(sizes) - sizes
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_suffix(".part")
    sounds = np.memmap(unfinished, np.float16, "w+", shape=int(sizes.sum()))

    def decode_file(number: int) -> None:
        stored, rate_hz = soundfile.read(indexes[number].with_suffix(".ogg"), dtype="float32")
        joined = soxr.resample(stored, rate_hz, BANK_RATE_HZ)
        read, written = _GAP, starts[number]
        for length, gain in layouts[number]:
            sounds[written : written + length] = gain * joined[read : read + length]
            read, written = read + length + _GAP, written + length

    with ThreadPoolExecutor() as pool:
        list(pool.map(decode_file, np.argsort(-sizes)))
    unfinished.replace(target)
