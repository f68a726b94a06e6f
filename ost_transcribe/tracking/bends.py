"""The pitch curve within each note, from a second look at the sound."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.recording import Recording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from ost_transcribe.audio.tuning import interpolate_peaks
from ost_transcribe.music.notes import BEND_RANGE_CENTS, Note
from ost_transcribe.music.piece import Piece

_STEP_SAMPLES = 160
_STEP_S = _STEP_SAMPLES / SAMPLE_RATE_HZ
_MARGIN_SAMPLES = 1024
_PARTIALS = np.arange(1, 6)
_CENTS = np.arange(-BEND_RANGE_CENTS, BEND_RANGE_CENTS + 1, 10.0)
_JUMP_COSTS = 0.02 * (np.abs(_CENTS[:, None] - _CENTS) / 30) ** 2
_SMALLEST_BEND_CENTS = 15
_SMALLEST_CHANGE_CENTS = 2


def with_bends(piece: Piece, recording: Recording) -> Piece:
    """Return the piece with the pitch curve of each note that strays."""
    bent = _add_bends(piece.notes, recording.chunks(), piece.start_s)
    by_identity = {id(note): new for note, new in zip(piece.notes, bent, strict=True)}
    return piece.map_parts(lambda p: replace(p, notes=[by_identity.get(id(n), n) for n in p.notes]))


def _add_bends(notes: list[Note], sound: Iterable[Floats], start_s: float) -> list[Note]:
    """Return the notes, with bends for those that stray from their pitch at A = 440 Hz."""
    chunks = iter(sound)
    held, held_from = np.zeros(_MARGIN_SAMPLES, np.float32), -_MARGIN_SAMPLES
    earlier: deque[Note] = deque(maxlen=32)
    bent = []
    for index, note in enumerate(notes):
        first = max(round((note.onset_s - start_s) * SAMPLE_RATE_HZ), 0) - _MARGIN_SAMPLES
        length = round(note.duration_s * SAMPLE_RATE_HZ) + 2 * _MARGIN_SAMPLES
        while held_from + len(held) < first + length:
            dropped = min(first - held_from, len(held))
            more = next(chunks, np.zeros(length, np.float32))
            held, held_from = np.concatenate([held[dropped:], more]), held_from + dropped
        middle_s = note.onset_s + note.duration_s / 2
        others = [
            n
            for n in (*earlier, *notes[index + 1 : index + 9])
            if n.onset_s < middle_s < n.offset_s
        ]
        cents = _pitch_curve(
            held[first - held_from :][:length], note.pitch, [n.pitch for n in others]
        )
        bent.append(replace(note, bends=_as_bends(cents, note.onset_s)))
        earlier.append(note)
    return bent


def _pitch_curve(samples: Floats, pitch: float, other_pitches: list[float]) -> Floats:
    """Return the cents from `pitch` at each step. `samples` has a margin on either side."""
    fundamental_hz = float(pitch_to_hz(pitch))
    # A short window follows vibrato, and a long one keeps other notes' partials apart.
    periods = 14 if other_pitches else 4
    width = int(
        np.clip(
            periods * SAMPLE_RATE_HZ / fundamental_hz,
            1024 if other_pitches else 400,
            2 * _MARGIN_SAMPLES,
        )
    )
    unused = _MARGIN_SAMPLES - width // 2
    frames = sliding_window_view(samples[unused : len(samples) - unused], width)[::_STEP_SAMPLES]
    size = 2 ** int(np.ceil(np.log2(2 * width)))
    spectra = np.abs(scipy.fft.rfft(frames * np.hanning(width).astype(np.float32), size))

    partials_hz = fundamental_hz * _PARTIALS
    others_hz = np.outer(pitch_to_hz(np.array(other_pitches)), np.arange(1, 9)).ravel()
    reach_hz = 2 * SAMPLE_RATE_HZ / width + 0.07 * partials_hz
    clear = ~(np.abs(partials_hz[:, None] - others_hz) < reach_hz[:, None]).any(axis=1)
    usable_hz = partials_hz[clear & (partials_hz < 0.42 * SAMPLE_RATE_HZ)]
    if not len(usable_hz):
        return np.zeros(len(frames))
    bins = np.outer(2 ** (_CENTS / 1200), usable_hz) * size / SAMPLE_RATE_HZ
    salience = _at_bins(spectra, bins).sum(axis=2)
    # A note among others must not wander off to a neighbour's partial.
    salience *= np.exp(-0.5 * (_CENTS / (120 if other_pitches else 2000)) ** 2)
    salience /= 0.5 * salience.max(axis=1, keepdims=True) + 0.5 * salience.max() + 1e-12
    path = _smoothest_path(salience).clip(1, len(_CENTS) - 2)
    around = (salience[np.arange(len(path)), path + step] for step in (-1, 0, 1))
    return _CENTS[path] + 10 * np.clip(interpolate_peaks(*around), -1, 1)


def _at_bins(spectra: Floats, bins: Floats) -> Floats:
    """Return the magnitudes between bins, by a parabola through the nearest three."""
    nearest = np.round(bins).astype(int)
    below, middle, above = (spectra[:, nearest + step] for step in (-1, 0, 1))
    shift = (bins - nearest).astype(np.float32)
    return np.maximum(
        middle + shift * (above - below + shift * (above + below - 2 * middle)) / 2, 0
    )


def _smoothest_path(salience: Floats) -> Integers:
    totals, origins = salience[0], []
    for row in salience[1:]:
        options = totals - _JUMP_COSTS
        origins.append(options.argmax(axis=1))
        totals = options[np.arange(len(row)), origins[-1]] + row
    path = [int(totals.argmax())]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])


def _as_bends(cents: Floats, onset_s: float) -> tuple[tuple[float, float], ...]:
    steady_part = cents[3:-3] if len(cents) > 8 else cents
    if np.mean(np.abs(steady_part) > _SMALLEST_BEND_CENTS) < 0.15:
        return ()
    bends = [(onset_s, round(float(cents[0]), 1))]
    for step, value in enumerate(cents.tolist()):
        if abs(value - bends[-1][1]) >= _SMALLEST_CHANGE_CENTS:
            # A bend holds until the next, so it starts half a step before the time it describes.
            bends.append((round(onset_s + (step - 0.5) * _STEP_S, 4), round(value, 1)))
    return tuple(bends)
