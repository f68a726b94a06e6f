"""Singers made from speech: each note takes a speaker's next syllable and holds its vowel."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import hz_to_pitch
from training.chance import Chance
from training.music.notes import PlayedNote
from training.sound.filters import add_at, band_of_noise, to_samples
from training.sound.pitch_curves import CONTROL_RATE_HZ, CONTROL_SAMPLES, line_curve, smooth, span
from training.sound.sampler import velocity_db
from training.sound.speakers import SPEECH_FRAME_S, Speaker
from training.sound.vocoder import Utterance, vocode

_LONGEST_CONSONANT_FRAMES = 13
_JOINED_S = 0.06  # a shorter rest is not heard as one


def sing(notes: list[PlayedNote], speaker: Speaker, chance: Chance, length: int) -> Floats:
    """Return the sound. Each note becomes its vowel, as sung: shorter, and a little out of tune."""
    steps = length // CONTROL_SAMPLES + 2
    syllables = _syllables(notes, speaker, chance)
    frames, vowel, gain_db = np.zeros(steps), np.zeros(steps), np.full(steps, -90.0)
    slowness = chance.between(0.8, 1.9)  # singers draw their consonants out
    openings = [_opening(speaker, syllable) for syllable, _ in syllables]
    wanted_s = [opening * SPEECH_FRAME_S * slowness for opening in openings]
    lead_ins_s = _make_room([sung for _, sung in syllables], wanted_s)
    curve = line_curve(notes, chance, steps, sung=True)
    consonant_db = chance.normal(0, 2.5)
    for (index, sung), opening, lead_in_s in zip(syllables, openings, lead_ins_s, strict=True):
        first, peak, last = speaker.vowels[index]
        onset_s, offset_s = sung[0].onset_s, sung[-1].offset_s
        edge_s = min(0.3 * (offset_s - onset_s), chance.between(0.04, 0.2))
        closing = _LONGEST_CONSONANT_FRAMES * chance.random()
        knots_s = onset_s - lead_in_s, onset_s, onset_s + edge_s, offset_s - edge_s, offset_s
        knots = first - opening, first, (first + peak) / 2 + 1, (peak + last) / 2 - 1, last
        where = span(knots_s[0], offset_s + closing * SPEECH_FRAME_S)
        times_s = np.arange(where.start, min(where.stop, steps)) / CONTROL_RATE_HZ
        path = np.interp(times_s, (*knots_s, offset_s + 1), (*knots, last + 1 / SPEECH_FRAME_S))
        path = path.clip(0, len(speaker.f0_hz) - 1)
        held = np.interp(times_s, knots_s[1:], (0.3, 1, 1, 0.3), left=0, right=0)
        natural_db = speaker.level_db[path.astype(int)] - speaker.level_db[first : last + 1].max()
        shape_db = (1 - held) * np.minimum(natural_db + consonant_db * (held == 0), 1)
        shape_db -= np.interp(times_s, (offset_s, offset_s + 0.14), (0, 25))
        shape_db += _swell_db(sung, times_s, chance)
        frames[where], vowel[where], gain_db[where] = path, held > 0, shape_db
        # The pitch sags in a voiced consonant.
        consonant = curve[span(knots_s[0] - 0.02, onset_s + 0.02)]
        consonant -= np.hanning(len(consonant)) * chance.one_of((0, 0.7, 2)) * chance.random()
    gain_db += chance.uniform(0.2, 1) * chance.wander(steps, 4)
    said = Utterance(frames, curve, smooth(10 ** (gain_db / 20), 0.025), vowel)
    return vocode(speaker, said, chance, length) + _breaths(notes, chance, length)


def speak(speaker: Speaker, chance: Chance, length: int) -> tuple[Floats, list[PlayedNote]]:
    """Return speech through the same vocoder, so that only its tune and rhythm give it away."""
    steps, count = length // CONTROL_SAMPLES + 2, len(speaker.f0_hz)
    frames_per_s, start = chance.between(0.8, 1.2) / SPEECH_FRAME_S, chance.uniform(0, count)
    frames = (start + np.arange(steps) / CONTROL_RATE_HZ * frames_per_s) % count
    voiced = np.flatnonzero(speaker.f0_hz)
    curve = smooth(np.interp(frames, voiced, hz_to_pitch(speaker.f0_hz[voiced])), 0.03)
    curve += chance.normal(0.5, 2) + chance.uniform(-0.3, 0.3) * (curve - np.median(curve))
    level_db = speaker.level_db[frames.astype(int)] - np.percentile(speaker.level_db, 90)
    said = Utterance(frames, curve, 0.4 * 10 ** (level_db / 20), np.zeros(steps))
    notes = []
    for first, _, last in np.concatenate([speaker.vowels + turn * count for turn in range(6)]):
        onset_s, offset_s = (first - start) / frames_per_s, (last + 1 - start) / frames_per_s
        if onset_s > 0 and offset_s * CONTROL_RATE_HZ < steps:
            pitch = float(np.median(curve[span(onset_s, offset_s)]))
            notes.append(PlayedNote(onset_s, offset_s, pitch))
    return vocode(speaker, said, chance, length), notes


def _syllables(
    notes: list[PlayedNote], speaker: Speaker, chance: Chance
) -> list[tuple[int, list[PlayedNote]]]:
    """Return each vowel's number with its notes: several, in a melisma."""
    melismatic, advance = chance.one_of((0, 0.1, 0.25, 0.6)), not chance.happens(0.1)
    index, syllables = chance.whole(0, 999), list[tuple[int, list[PlayedNote]]]()
    for previous, note in zip([None, *notes], notes, strict=False):
        if (
            previous
            and note.onset_s - previous.offset_s < _JOINED_S
            and abs(note.pitch - previous.pitch) > 0.8
            and chance.happens(melismatic)
        ):
            previous.offset_s = note.onset_s
            syllables[-1][1].append(note)
            continue
        index = (index + advance) % len(speaker.vowels)
        syllables.append((index, [note]))
    return syllables


def _opening(speaker: Speaker, index: int) -> int:
    """Return the frames of consonant before a vowel."""
    previous_end = speaker.vowels[index - 1, 2] if index else 0
    return int(min(speaker.vowels[index, 0] - previous_end, _LONGEST_CONSONANT_FRAMES))


def _make_room(notes: list[list[PlayedNote]], wanted_s: list[float]) -> list[float]:
    """End each syllable in time for the next one's consonant, and return the consonants' times."""
    lead_ins_s = wanted_s[:1]
    for before, after, lead_in_s in zip(notes, notes[1:], wanted_s[1:], strict=False):
        ending, onset_s = before[-1], after[0].onset_s
        lead_ins_s.append(min(lead_in_s, 0.45 * (onset_s - ending.onset_s)))
        ending.offset_s = min(ending.offset_s, onset_s - lead_ins_s[-1])
    return lead_ins_s


def _swell_db(notes: list[PlayedNote], times_s: Floats, chance: Chance) -> Floats:
    levels_db = [velocity_db(note.velocity) for note in notes]
    swell_db = np.interp(times_s, [note.onset_s + 0.05 for note in notes], levels_db)
    fading_db = np.interp(times_s, (notes[0].onset_s, notes[-1].offset_s + 0.2), (0, 1))
    return swell_db + chance.normal(-2, 4) * fading_db + 1.3 * chance.wander(len(times_s), 50)


def _breaths(notes: list[PlayedNote], chance: Chance, length: int) -> Floats:
    """Return the breaths between phrases, and the air that hits the microphone."""
    sound, popping = np.zeros(length, np.float32), chance.one_of((0, 0, 0.15, 0.4))
    for previous, note in zip([None, *notes], notes, strict=False):
        rest_s = note.onset_s - (previous.offset_s if previous else 0)
        if rest_s > 0.3 and chance.happens(0.6):
            air = band_of_noise(chance, to_samples(min(rest_s - 0.15, 0.4)), 2000, 1.2)
            add_at(sound, air * np.hanning(len(air)) * chance.gain(-45, -24), note.onset_s - 0.5)
        if rest_s > 0.05 and chance.happens(popping):
            pop = band_of_noise(chance, to_samples(0.1), chance.between(40, 130), 1)
            add_at(sound, pop * np.hanning(len(pop)) * chance.gain(-28, -4), note.onset_s - 0.07)
    return sound
