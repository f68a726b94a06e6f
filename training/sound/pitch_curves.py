"""How pitch moves within notes and between them, in semitones at the control rate."""

import numpy as np
import scipy.signal

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance
from training.music.notes import PlayedNote

CONTROL_SAMPLES = 64
CONTROL_RATE_HZ = SAMPLE_RATE_HZ / CONTROL_SAMPLES


def span(start_s: float, end_s: float) -> slice:
    """Return the control steps of a stretch of time."""
    return slice(max(round(start_s * CONTROL_RATE_HZ), 0), max(round(end_s * CONTROL_RATE_HZ), 0))


def envelope_of(sound: Floats) -> Floats:
    """Return the peak amplitude at each control step."""
    padded = np.pad(np.abs(sound), (0, 2 * CONTROL_SAMPLES - len(sound) % CONTROL_SAMPLES))
    return padded.reshape(-1, CONTROL_SAMPLES).max(axis=1)


def vibrato(chance: Chance, steps: int, depth: float) -> Floats:
    """Return a vibrato that sets in after the attack."""
    times = np.arange(steps) / CONTROL_RATE_HZ
    growth = np.clip(times / chance.uniform(0.1, 0.5) - 0.3, 0, 1)
    cycles = chance.uniform(4.6, 6.8) * times + chance.random()
    return depth * chance.uniform(0.5, 1.3) * growth * np.sin(2 * np.pi * cycles)


def bent_string(chance: Chance, steps: int, slur: float) -> Floats:
    """Return a sharp attack that settles, sometimes with a slide, a bend or finger vibrato."""
    times = np.arange(steps) / CONTROL_RATE_HZ
    curve = chance.between(0.01, 0.15) * np.exp(-times / 0.12)
    if slur and chance.happens(0.4):
        curve -= 0.5 * slur * np.exp(-times / chance.between(0.008, 0.03))
    if chance.happens(0.1):
        curve += vibrato(chance, steps, 0.18)
    if chance.happens(0.03):
        curve += chance.uniform(0.2, 0.7) * (times / (times[-1] + 0.01) - 0.5)
    return curve


def line_curve(
    notes: list[PlayedNote], chance: Chance, steps: int, *, sung: bool, vibrato_scale: float = 1
) -> Floats:
    """Return one continuous pitch for a line. Each note's pitch becomes what was really played."""
    roughness = chance.between(0.2, 1.6) if sung else chance.between(0.04, 0.3)
    depth = chance.weighted({0.0: 3, 0.2: 3, 0.45: 2, 0.9: 0.7}) * vibrato_scale
    target = np.full(steps, notes[0].pitch, dtype=float)
    ornament = np.zeros(steps)
    previous_end_s = 0.0
    for note in notes:
        where = span(note.onset_s, note.offset_s)
        times = np.arange(len(target[where])) / CONTROL_RATE_HZ
        approach = span((previous_end_s + note.onset_s) / 2, note.onset_s).start
        target[approach:] = note.pitch + chance.normal(0, 0.05 + 0.15 * roughness)
        ornament[where] = vibrato(chance, len(times), depth)
        ornament[where] += chance.normal(0, 0.3 * roughness) * (times / note.duration_s - 0.5)
        if sung and chance.happens(0.25 * roughness):
            ornament[where] += _slow_rise(times, note.duration_s, chance)
        elif chance.happens(0.6 if note.onset_s > previous_end_s + 0.02 else 0.3):
            scoop = roughness * chance.normal(-1.2, 1.3)
            settling_s = min(chance.between(0.015, 0.13 if sung else 0.06), note.duration_s / 4)
            ornament[approach : where.start] = scoop
            ornament[where] += scoop * np.exp(-times / settling_s)
        if chance.happens(0.3):
            ornament[where] += roughness * chance.normal(-0.8, 0.8) * np.exp(-times[::-1] / 0.025)
        if sung and chance.happens(0.08):  # a fall, or a flick up before the next note
            fall = chance.normal(-1.5, 2) * np.exp(-times[::-1] / (note.duration_s / 8 + 0.01))
            ornament[where] += fall
        previous_end_s = note.offset_s
    glide_s = chance.between(0.05, 0.22) if sung else chance.between(0.008, 0.04)
    curve = smooth(target, glide_s) + smooth(ornament, 0.025)
    curve += roughness * (0.17 * chance.wander(steps, 35) + 0.06 * chance.wander(steps, 6))
    for note in notes:
        played = curve[span(note.onset_s, note.offset_s)]
        note.pitch = float(np.median(played)) if len(played) else note.pitch
    return curve


def _slow_rise(times_s: Floats, duration_s: float, chance: Chance) -> Floats:
    """Return an untrained voice's climb from below, which may dwell on the semitone under it."""
    rise_s = min(chance.uniform(0.08, 0.28), 0.45 * duration_s)
    remaining = np.maximum(1 - times_s / rise_s, 0)
    overshoot = chance.uniform(0, 0.4) * np.exp(-((times_s / rise_s - 1.3) ** 2) / 0.2)
    return overshoot - chance.uniform(0.6, 2) * remaining ** chance.uniform(0.5, 1.3)


def smooth(curve: Floats, width_s: float) -> Floats:
    """Return a curve with its steps rounded off, and not delayed."""
    half = max(round(width_s * CONTROL_RATE_HZ / 2), 1)
    window = np.hanning(2 * half + 3)[1:-1]
    return scipy.signal.convolve(np.pad(curve, half, "edge"), window / window.sum(), "valid")
