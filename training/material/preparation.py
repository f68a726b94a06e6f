"""Turns recordings into samples: read, trimmed to the onset, measured and levelled."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
import scipy.fft
import soundfile
import soxr

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import pitch_to_hz
from training.material.bank import BANK_RATE_HZ, SUSTAINED_FAMILIES, Sample, loudest_rms, normalise
from training.music.drumming import CRASH, HIGH_TOM, LOW_TOM, MID_TOM, OPEN_HAT, RIDE, RIDE_BELL

_MILLISECOND = BANK_RATE_HZ // 1000
_SILENCE = 1e-4
_HITS_OF_A_DRUM = 4
_SOFTEST_HIT_DB = -24


def read_sound(path: Path, longest_s: float) -> Floats:
    """Return the file's start at BANK_RATE_HZ, from one microphone: two can cancel a partial."""
    if path.suffix == ".m4a":
        with av.open(path) as container:
            frames = list(container.decode(audio=0))
        rate_hz = frames[0].sample_rate
        sound = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    else:
        with soundfile.SoundFile(path) as file:
            rate_hz = file.samplerate
            sound = file.read(round(longest_s * rate_hz), "float32", always_2d=True)[:, 0]
    kept = np.ascontiguousarray(sound[: round(longest_s * rate_hz)])
    return soxr.resample(kept, rate_hz, BANK_RATE_HZ)


def note_length_s(family: str, pitch: int) -> float:
    if family == "piano":
        return float(np.interp(pitch, (48, 72, 108), (5, 3.5, 1.5)))
    return {"pizzicato": 1.5, "bass": 2.5, "synth-bass": 2.0, "struck": 2.5}.get(family, 3.5)


def hit_length_s(key: int) -> float:
    if key in (CRASH, RIDE, RIDE_BELL):
        return 3.0
    return 1.3 if key in (OPEN_HAT, LOW_TOM, MID_TOM, HIGH_TOM) else 0.7


def trimmed(sound: Floats, longest_s: float, *, attack: float, tail: float = 3e-4) -> Floats:
    """Return the stretch between two shares of the peak, which is empty for silence."""
    whole = len(sound) // _MILLISECOND * _MILLISECOND
    envelope = np.abs(sound[:whole]).reshape(-1, _MILLISECOND).max(axis=1)
    if envelope.max(initial=0) < _SILENCE:
        return sound[:0]
    # The attack is judged against the half second after the first sign of it, not a later swell.
    first_ms = int(np.argmax(envelope > 0.02 * envelope.max()))
    start_ms = int(np.argmax(envelope > attack * envelope[: first_ms + 500].max()))
    end_ms = len(envelope) - int(np.argmax(envelope[::-1] > tail * envelope.max()))
    stretch = sound[max(start_ms - 2, 0) * _MILLISECOND : end_ms * _MILLISECOND]
    return stretch[: round(longest_s * BANK_RATE_HZ)]


def prepare_note(sound: Floats, pitch: int, velocity: float, family: str) -> Sample | None:
    """Return the note trimmed and with its measured pitch, or None if that is not `pitch`."""
    # A slow attack is heard to start well after its first sample.
    attack, tail = (0.15, 0.3) if family in SUSTAINED_FAMILIES else (0.08, 3e-4)
    note = trimmed(sound, note_length_s(family, pitch), attack=attack, tail=tail)
    if len(note) < 0.2 * BANK_RATE_HZ:
        return None
    measured = _measure_pitch(note, pitch, harmonic=True)
    if measured is None and family == "struck":
        measured = _measure_pitch(note, pitch, harmonic=False)
    # The lowest notes have so little in their first partials that noise can win the measurement.
    if measured is None or (pitch < 30 and abs(measured - pitch) > 0.5):
        return None
    return Sample(measured, velocity, normalise(note))


def prepare_hits(sounds: Iterable[Floats], key: int) -> list[Sample]:
    """Return a few of one drum's hits, from soft to hard, with velocities from their levels."""
    hits = [trimmed(sound, hit_length_s(key), attack=0.15, tail=1e-3) for sound in sounds]
    hits = sorted((hit for hit in hits if len(hit)), key=loudest_rms, reverse=True)
    levels = [loudest_rms(hit) / loudest_rms(hits[0]) for hit in hits]
    count = sum(level > 10 ** (_SOFTEST_HIT_DB / 20) for level in levels)
    chosen = np.linspace(count - 1, 0, min(count, _HITS_OF_A_DRUM)).round().astype(int)
    # On General MIDI's curve, the level goes with the square of the velocity.
    return [Sample(key, 127 * levels[index] ** 0.5, normalise(hits[index])) for index in chosen]


def _measure_pitch(note: Floats, pitch: int, *, harmonic: bool) -> float | None:
    """Return the pitch within a semitone and a bit, or None if it sounds in another octave."""
    part = note[BANK_RATE_HZ // 50 : BANK_RATE_HZ]
    size = 4 * BANK_RATE_HZ
    window = np.hanning(2 * len(part))[len(part) :].astype(np.float32)
    cumulative = np.cumsum(np.abs(scipy.fft.rfft(part * window, size)) ** 2, dtype=float)
    bins = np.arange(len(cumulative), dtype=float)

    def near(candidates: Floats, multiples: Iterable[float], tolerance: float) -> Floats:
        centres = np.outer(pitch_to_hz(candidates), list(multiples)) * size / BANK_RATE_HZ
        upper = np.interp(centres * (1 + tolerance) + 1, bins, cumulative)
        return np.sqrt(upper - np.interp(centres * (1 - tolerance) - 1, bins, cumulative)).sum(1)

    candidates = pitch + np.linspace(-1.2, 1.2, 121)
    partials = 1 if not harmonic else 5 if pitch < 60 else 2
    fit = near(candidates, range(1, partials + 1), 0.004)
    good = fit > 0.9 * fit.max()
    best = np.average(candidates[good], weights=fit[good], keepdims=True)
    odd, even = near(best, (1, 3, 5), 0.015), near(best, (2, 4, 6), 0.015)
    if harmonic:
        right = odd > 0.12 * even and near(best, (0.5, 1.5, 2.5), 0.015) < 0.25 * (odd + even)
    else:
        fundamental = near(best, (1,), 0.015)
        right = fundamental > max(0.1 * cumulative[-1] ** 0.5, 3 * near(best, (0.5,), 0.015))
    return float(best[0]) if right else None
