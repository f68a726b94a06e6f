"""Instruments and drum kits of two General MIDI sound fonts, played by FluidSynth."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import mido
import numpy as np

from ost_transcribe.arrays import Floats
from training.material.bank import BANK_RATE_HZ, Sample, SampleSet
from training.material.preparation import (
    hit_length_s,
    note_length_s,
    prepare_hits,
    prepare_note,
    read_sound,
)
from training.material.recipes import Recipe
from training.music.drumming import (
    CLAP,
    CLOSED_HAT,
    CRASH,
    HIGH_TOM,
    KICK,
    LOW_TOM,
    MID_TOM,
    OPEN_HAT,
    PEDAL_HAT,
    RIDE,
    RIDE_BELL,
    SIDE_STICK,
    SNARE,
)

_INSTALLED = "usr/share/sounds/sf2"
_FONTS = {
    "fluid": f"fluid-soundfont-gm/{_INSTALLED}/FluidR3_GM.sf2",
    "musescore": f"musescore-general-soundfont-lossless/{_INSTALLED}/MuseScore_General_Full.sf2",
}

# Programs, counted from 0, with their lowest and highest pitch. A bank adds 128 times its number.
_PROGRAMS = {
    "piano": {0: (21, 108), 1: (21, 108)},
    "electric-piano": dict.fromkeys((2, 4, 5, 6, 7), (30, 96)),
    "guitar": {24: (40, 84), 25: (40, 84), 8 * 128 + 24: (55, 84)},
    "electric-guitar": dict.fromkeys((26, 27, 28, 8 * 128 + 28), (40, 86)),
    "distorted-guitar": dict.fromkeys((29, 30), (38, 88)),
    "bass": dict.fromkeys((32, 33, 34, 35, 36, 37), (26, 62)),
    "synth-bass": dict.fromkeys((38, 39, 8 * 128 + 38, 8 * 128 + 39), (24, 60)),
    "bowed": {40: (55, 96), 41: (48, 84), 42: (36, 76), 43: (28, 60), 110: (55, 91)},
    "string-section": dict.fromkeys((48, 49, 50), (32, 92)),
    "pizzicato": {45: (32, 88)},
    "blown": {
        **{56: (54, 84), 57: (40, 72), 58: (28, 58), 59: (54, 82), 60: (41, 77)},
        **{64: (56, 86), 65: (49, 80), 66: (44, 76), 67: (36, 69)},
        **{68: (58, 91), 69: (52, 81), 70: (34, 72), 71: (50, 89)},
        **{72: (74, 102), 73: (60, 96), 74: (60, 90), 75: (60, 90)},
    },
    "brass-section": dict.fromkeys((61, 8 * 128 + 61), (40, 84)),
    "choir": dict.fromkeys((52, 53), (43, 81)),
    "organ": {**dict.fromkeys((16, 17, 18, 19, 20, 21, 23), (36, 88)), 22: (60, 90)},
    "synthesiser": dict.fromkeys((51, 54, 62, 63, 80, 81, 82, 84, 89, 90), (40, 90)),
    "struck": {
        46: (30, 96),
        **dict.fromkeys((8, 9, 10, 13), (66, 102)),
        **dict.fromkeys((11, 12, 108, 114), (52, 90)),
        **dict.fromkeys((15, 105, 107, 16 * 128 + 25), (48, 84)),
    },
}
# Violins, second violins, violas, cellos and basses, which only the newer font has.
_SECTIONS = {20: (55, 96), 25: (55, 90), 30: (48, 84), 40: (36, 76), 50: (28, 58)}
_SECTION_PROGRAMS = {"string-section": 48, "pizzicato": 45}
_VELOCITIES = {"piano": (45, 100), "guitar": (50, 110), "electric-piano": (50, 110)}
_STEP = 4
_DRAWBAR_ORGANS = (16, 17, 18)  # their 16-foot stop sounds an octave below the key

_DRUM_CHANNEL = 9
_BRUSH_KITS, _ORCHESTRA_KIT = (40, 41, 42), 48
_KITS = (*range(20), 24, 25, *range(32, 37), *_BRUSH_KITS, _ORCHESTRA_KIT)
_DRUMS = {
    **{35: KICK, 36: KICK, 37: SIDE_STICK, 38: SNARE, 39: CLAP, 40: SNARE},
    **{41: LOW_TOM, 45: MID_TOM, 48: HIGH_TOM, 42: CLOSED_HAT, 44: PEDAL_HAT, 46: OPEN_HAT},
    **{49: CRASH, 57: CRASH, 51: RIDE, 59: RIDE, 53: RIDE_BELL},
}
_HAND_PERCUSSION = (54, 56, *range(60, 71), 73, 75, 76, 77, 82, 85)
_SAME_RECORDING = 0.95


@dataclass(frozen=True)
class _Programs:
    name: str
    font: str
    family: str
    pitches: dict[int, range]

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        sample_sets = []
        for program, pitches in self.pitches.items():
            played = [(p, v) for p in pitches for v in _VELOCITIES.get(self.family, (90,))]
            above = 12 * (program in _DRAWBAR_ORGANS)
            notes = [(p + above, v, note_length_s(self.family, p)) for p, v in played]
            sounds = _play(downloads / _FONTS[self.font], program, notes, channel=0)
            samples = [
                sample
                for sound, (pitch, velocity) in zip(sounds, played, strict=True)
                if (sample := prepare_note(sound, pitch, velocity, self.family))
            ]
            # A program that often fails the check has no plain pitch.
            if len(samples) > 0.6 * len(played):
                sample_sets.append(SampleSet(f"{self.font}-{program}", self.family, samples))
        return sample_sets


@dataclass(frozen=True)
class _Kits:
    """Both fonts have these kits. They share recordings, each kept in the first kit to have it."""

    name: str = "fluid-kits"

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        sample_sets = []
        known: list[Sample] = []
        for kit in _KITS:
            first_new = len(known)
            for hit in _kit_hits(downloads / _FONTS["fluid"], kit):
                if not any(_same_recording(hit, other) for other in known):
                    known.append(hit)
            if new := known[first_new:]:
                weight = 4 if kit == 0 else 1  # most of the others add only kicks and snares
                sample_sets.append(SampleSet(f"fluid-kit-{kit}", "drums", new, weight))
        return sample_sets


@dataclass(frozen=True)
class _Percussion:
    name: str = "sound-font-percussion"

    def sample_sets(self, downloads: Path) -> list[SampleSet]:
        notes = [(key, 100, 0.7) for key in _HAND_PERCUSSION]
        sounds = _play(downloads / _FONTS["fluid"], 0, notes, _DRUM_CHANNEL)
        samples = [hit for sound in sounds for hit in prepare_hits([sound], key=60)]
        return [SampleSet(self.name, "percussion", samples, weight=4)]


def sound_font_recipes() -> Iterator[Recipe]:
    for number, font in enumerate(_FONTS):
        for family, programs in _PROGRAMS.items():
            ranges = dict(programs)
            if font == "musescore" and (program := _SECTION_PROGRAMS.get(family)):
                ranges |= {128 * bank + program: ends for bank, ends in _SECTIONS.items()}
            # The fonts share many recordings, so each plays the pitches between the other's.
            shift = number * _STEP // 2
            pitches = {p: range(low + shift, high + 1, _STEP) for p, (low, high) in ranges.items()}
            yield _Programs(f"{font}-{family}", font, family, pitches)
    yield _Kits()
    yield _Percussion()


def _kit_hits(font: Path, kit: int) -> Iterator[Sample]:
    drums = _DRUMS
    if kit in _BRUSH_KITS:  # a slap and a swirl stand in for the clap and the second snare
        drums = {played: key for played, key in _DRUMS.items() if played != 40} | {39: SNARE}
    elif kit == _ORCHESTRA_KIT:  # the rest are mostly timpani
        drums = {38: SNARE}
    notes = [(played, 110, hit_length_s(key)) for played, key in drums.items()]
    for sound, key in zip(_play(font, kit, notes, _DRUM_CHANNEL), drums.values(), strict=True):
        yield from prepare_hits([sound], key)


def _same_recording(first: Sample, second: Sample) -> bool:
    """Compare the spectra of their starts, which a slightly different onset leaves alone."""
    if first.pitch != second.pitch:
        return False
    size = BANK_RATE_HZ // 4
    spectra = [np.abs(np.fft.rfft(s.sound[:size].astype(float), size)) for s in (first, second)]
    return bool(np.corrcoef(np.diff(spectra))[0, 1] > _SAME_RECORDING)


def _play(
    font: Path, program: int, notes: list[tuple[int, int, float]], channel: int
) -> list[Floats]:
    """Return the dry sound of each note, given as its pitch, velocity and length in seconds."""
    gap_ms, all_sound_off = 50, 120
    bank, program = divmod(program, 128)
    track = mido.MidiTrack([mido.Message("program_change", channel=channel, program=program)])
    if bank:
        track.insert(0, mido.Message("control_change", channel=channel, control=0, value=bank))
    spans_ms, time_ms = [], 0
    for pitch, velocity, length_s in notes:
        length_ms = round(1000 * length_s)
        track += [
            mido.Message("note_on", channel=channel, note=pitch, velocity=velocity, time=gap_ms),
            mido.Message("control_change", channel=channel, control=all_sound_off, time=length_ms),
        ]
        time_ms += gap_ms + length_ms
        spans_ms.append((time_ms - length_ms - gap_ms // 2, time_ms))
    with tempfile.TemporaryDirectory() as folder:
        score, audio = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        # At the default tempo, a tick is a millisecond.
        mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(score)
        options = ["-niq", "-R0", "-C0", "-r44100", "-Ofloat", "-osynth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, "-F", audio, font, score], check=True)
        sound = read_sound(audio, time_ms / 1000)
    return [sound[start:end] for start, end in np.array(spans_ms) * BANK_RATE_HZ // 1000]
