"""Ways to make sample sets from downloaded files.

Files are given by the name of a source's folder and a regular expression for paths inside it.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.music.pitch import pitch_from_name
from training.material.bank import Sample, SampleSet, normalise, save_sets
from training.material.preparation import (
    hit_length_s,
    note_length_s,
    prepare_hits,
    prepare_note,
    read_sound,
    trimmed,
)
from training.material.sfz import sample_pitches

_LEADING_SILENCE_S = 1.0
_SPEECH_S = 12.0
_NO_PITCH, _USUAL_VELOCITY = 60, 85


class Recipe(Protocol):
    """Makes sets of one family. Its `repr` tells it from every other recipe."""

    @property
    def name(self) -> str: ...

    def sample_sets(self, downloads: Path) -> list[SampleSet]: ...


@dataclass(frozen=True)
class Notes:
    """An instrument with a file for each note."""

    name: str
    family: str
    weight: float
    folder: str
    files: str
    """`{pitch}` stands for a pitch's name or number, and `{layer}` for a key of `velocities`."""
    velocities: Mapping[str, float] = field(default_factory=lambda: {"": _USUAL_VELOCITY})
    octaves: int = 0
    """How far above their names the notes sound."""
    mapping: str = ""
    """The SFZ files that give the pitches, where the names do not."""
    step: int = 3
    """The least distance between kept notes, in semitones."""

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        samples = []
        for layer, velocity in self.velocities.items():
            next_pitch = 0
            folder = downloads / self.folder.format(layer=layer)
            for pitch, path in sorted(self._pitches_and_files(folder, layer)):
                if pitch < next_pitch:
                    continue
                sound = read_sound(path, note_length_s(self.family, pitch) + _LEADING_SILENCE_S)
                if sample := prepare_note(sound, pitch, velocity, self.family):
                    samples.append(sample)
                    next_pitch = pitch + self.step
        return [SampleSet(self.name, self.family, samples, self.weight)]

    def _pitches_and_files(self, folder: Path, layer: str) -> Iterator[tuple[int, Path]]:
        files = _matches(folder, self.files.format(layer=layer, pitch=r"(?P<pitch>\d+|\w[#bs]?\d)"))
        if self.mapping:
            texts = (path.read_text() for path in _matches(folder, self.mapping))
            pitches = sample_pitches("\n".join(texts))
            yield from ((pitches[path.stem], path) for path in files if path.stem in pitches)
            return
        for path, match in files.items():
            name = match["pitch"]
            if pitch := int(name) if name.isdecimal() else pitch_from_name(name):
                yield pitch + 12 * self.octaves, path


@dataclass(frozen=True)
class Kit:
    """A drum kit, or a part of one."""

    name: str
    weight: float
    folder: str
    files: str
    """`{drum}` stands for a key of `drums`, and `{microphone}` for one of `microphones`."""
    drums: Mapping[str, int]
    """The General MIDI key of each drum."""
    microphones: Mapping[str, float] = field(default_factory=lambda: {"": 1.0})
    """The gain of each in the mix."""

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        samples = []
        for drum, key in self.drums.items():
            hits = self._mixed_hits(downloads / self.folder, drum, hit_length_s(key))
            samples += prepare_hits(hits, key)
        return [SampleSet(self.name, "drums", samples, self.weight)]

    def _mixed_hits(self, folder: Path, drum: str, length_s: float) -> Iterator[Floats]:
        microphone = f"(?P<microphone>{'|'.join(self.microphones)})"
        pattern = self.files if "{microphone}" in self.files else self.files + "{microphone}"
        hits = defaultdict(list)
        files = _matches(folder, pattern.format(drum=f"(?:{drum})", microphone=microphone))
        for path, match in files.items():
            start, end = match.span("microphone")
            hit = match.string[:start] + match.string[end:]
            hits[hit].append((path, self.microphones[match["microphone"]]))
        for hit_files in hits.values():
            sounds = [g * read_sound(path, length_s + _LEADING_SILENCE_S) for path, g in hit_files]
            length = max(map(len, sounds))
            yield np.sum([np.pad(sound, (0, length - len(sound))) for sound in sounds], axis=0)


@dataclass(frozen=True)
class Unpitched:
    """Noises, sung phrases or impulse responses, one to a file."""

    name: str
    family: str
    longest_s: float
    folder: str
    files: str
    weight: float = 1.0

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        samples = []
        for path in _matches(downloads / self.folder, self.files):
            sound = read_sound(path, self.longest_s + _LEADING_SILENCE_S)
            if len(kept := trimmed(sound, self.longest_s, attack=0.08, tail=1e-4)):
                levelled = normalise(kept, within_s=self.longest_s)
                samples.append(Sample(_NO_PITCH, _USUAL_VELOCITY, levelled))
        return [SampleSet(self.name, self.family, samples, self.weight)]


@dataclass(frozen=True)
class Speakers:
    """A set for each speaker, with the start of their longest recording."""

    name: str
    folder: str
    files: str
    """`{speaker}` stands for a speaker's number."""

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        files = _matches(downloads / self.folder, self.files.format(speaker=r"(?P<speaker>\d+)"))
        by_size = sorted(files, key=lambda path: path.stat().st_size)
        sample_sets = []
        for speaker, path in sorted({files[path]["speaker"]: path for path in by_size}.items()):
            sound = read_sound(path, _SPEECH_S + _LEADING_SILENCE_S)
            speech = normalise(trimmed(sound, _SPEECH_S, attack=0.02), within_s=_SPEECH_S)
            sample = Sample(_NO_PITCH, _USUAL_VELOCITY, speech)
            sample_sets.append(SampleSet(f"{self.name}-{speaker}", "speech", [sample]))
        return sample_sets


def prepare_sounds(recipes: Iterable[Recipe], downloads: Path, material: Path) -> None:
    """Store each recipe's sets unless they are there, and remove those of any other recipe.

    Only a recipe's fields tell that it changed: after a change to the code, delete its files.
    """
    folder = material / "sounds"
    folder.mkdir(parents=True, exist_ok=True)
    wanted = {f"{r.name}-{hashlib.sha256(repr(r).encode()).hexdigest()[:8]}": r for r in recipes}
    for path in folder.iterdir():
        if path.stem not in wanted:
            path.unlink()
    for stem, recipe in wanted.items():
        index = folder / f"{stem}.json"
        if not index.exists():
            print(f"preparing {recipe.name}", flush=True)
            sample_sets = recipe.sample_sets(downloads)
            if not sample_sets or not all(sample_set.samples for sample_set in sample_sets):
                raise ValueError(f"{recipe.name} has no usable sound")
            save_sets(sample_sets, index)


def _matches(folder: Path, pattern: str) -> dict[Path, re.Match[str]]:
    """Return the files whose paths end in the pattern, from the start of a name."""
    ending = re.compile(f"(?:^|/)(?:{pattern})$")
    found = {
        path: match
        for path in sorted(folder.rglob("*"))
        if (match := ending.search(path.relative_to(folder).as_posix()))
    }
    if not found:
        raise FileNotFoundError(f"nothing in {folder} matches {pattern}")
    return found
