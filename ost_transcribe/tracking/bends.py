"""The pitch curve within each note, from a second look at the sound."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.recording import Recording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, pitch_to_hz
from ost_transcribe.audio.tuning import interpolate_peaks
from ost_transcribe.music.instruments import PIANO
from ost_transcribe.music.notes import BEND_RANGE_CENTS, Note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from ost_transcribe.sequences.viterbi import viterbi

_STEP_SAMPLES = 160
_STEP_S = _STEP_SAMPLES / SAMPLE_RATE_HZ
_MARGIN_SAMPLES = 1024
_FRAMES_PER_FFT = 128
_HOPS_PER_WINDOW = 3
_FFT_SIZES = (1024, 1536, 2048, 3072, 4096)
_PARTIALS, _OTHERS_PARTIALS = np.arange(1, 6), np.arange(1, 9)
_NEIGHBOURS = np.arange(-1, 2)[:, None]
_CENTS = np.arange(-BEND_RANGE_CENTS, BEND_RANGE_CENTS + 1, 10.0)
_TRANSITIONS = (-0.02 * ((_CENTS[:, None] - _CENTS) / 30) ** 2).astype(np.float32, order="F")
# A note among others must not wander off to a neighbour's partial.
_PRIOR_AMONG_OTHERS, _PRIOR_ALONE = (np.exp(-0.5 * (_CENTS / reach) ** 2) for reach in (120, 2000))
_SMALLEST_BEND_CENTS = 15
_SMALLEST_CHANGE_CENTS = 2


def with_bends(piece: Piece, recording: Recording) -> Piece:
    """Return the piece with bends for the notes that stray from their pitch at A = 440 Hz."""
    played = sorted(
        (note, number)
        for number, part in enumerate(piece.parts)
        if part.instrument.pitched
        for note in part.notes
    )
    sound = _SoundWindow(recording.chunks(), piece.start_s)
    bent: list[list[Note]] = [[] for _ in piece.parts]
    accompaniments = _other_pitches([note for note, _ in played])
    for (note, number), others in zip(played, accompaniments, strict=True):
        instrument = piece.parts[number].instrument
        if instrument == PIANO:  # it cannot bend, but must be in tune with those that do
            cents = np.array([1200 * np.log2(piece.tuning_hz / STANDARD_A4_HZ)])
        else:
            cents = _pitch_curve(sound.around(note), note.pitch, others, instrument.one_line)
        bent[number].append(replace(note, bends=_as_bends(cents, note.onset_s)))
    return replace(piece, parts=[*map(_with_notes, piece.parts, bent)])


def _with_notes(part: Part, notes: list[Note]) -> Part:
    return replace(part, notes=notes) if part.instrument.pitched else part


def _other_pitches(notes: list[Note]) -> Iterator[frozenset[float]]:
    """Yield for each note the other pitches, of any part, that sound at its middle."""
    onsets_s = [note.onset_s for note in notes]
    earlier: list[Note] = []
    for index, note in enumerate(notes):
        middle_s = note.onset_s + note.duration_s / 2
        earlier = [other for other in earlier if other.offset_s > note.onset_s]
        started = (*earlier, *notes[index + 1 : bisect_left(onsets_s, middle_s)])
        yield frozenset(other.pitch for other in started if other.offset_s > middle_s) - {
            note.pitch
        }
        earlier.append(note)


class _SoundWindow:
    """Holds only the sound from the latest onset on, so notes must come in time order."""

    def __init__(self, chunks: Iterable[Floats], start_s: float) -> None:
        self._chunks, self._start_s = iter(chunks), start_s
        self._held, self._end = np.zeros(_MARGIN_SAMPLES, np.float32), 0

    def around(self, note: Note) -> Floats:
        """Return the note's samples, with a margin on either side."""
        first = max(round((note.onset_s - self._start_s) * SAMPLE_RATE_HZ), 0) - _MARGIN_SAMPLES
        length = round(note.duration_s * SAMPLE_RATE_HZ) + 2 * _MARGIN_SAMPLES
        pieces = [self._held]
        while self._end < first + length:
            chunk = next(self._chunks, None)
            chunk = np.zeros(length, np.float32) if chunk is None else chunk
            pieces = [*pieces, chunk] if self._end > first else [chunk]
            self._end += len(chunk)
        held = pieces[0] if len(pieces) == 1 else np.concatenate(pieces)
        self._held = held[first - self._end :]
        return self._held[:length]


def _pitch_curve(samples: Floats, pitch: float, others: frozenset[float], leads: bool) -> Floats:
    """Return the cents from `pitch` at each step. `samples` has a margin on either side."""
    width, partials = _window_and_partials(pitch, others, leads)
    if not partials:
        return np.zeros(1)
    unused = _MARGIN_SAMPLES - width // 2
    frames = sliding_window_view(samples[unused : len(samples) - unused], width)[::_STEP_SAMPLES]
    stride = max(width // (_HOPS_PER_WINDOW * _STEP_SAMPLES), 1)
    salience = _salience(frames[::stride], pitch, partials)
    salience *= _PRIOR_AMONG_OTHERS if others else _PRIOR_ALONE
    highest = salience.max(axis=1, keepdims=True)
    salience /= 0.5 * highest + 0.5 * highest.max() + 1e-12
    path = viterbi(salience, _TRANSITIONS / stride**2).clip(1, len(_CENTS) - 2)
    around = salience[np.arange(len(path)), path + _NEIGHBOURS]
    cents = _CENTS[path] + 10 * interpolate_peaks(*around).clip(-1, 1)
    return np.interp(np.arange(len(frames)), stride * np.arange(len(cents)), cents)


@lru_cache(maxsize=4096)
def _window_and_partials(
    pitch: float, others: frozenset[float], leads: bool
) -> tuple[int, tuple[int, ...]]:
    """Return the window's width in samples, and the numbers of the partials to follow.

    A note that `leads` is followed even where other notes cover all of its partials.
    """
    fundamental_hz = float(pitch_to_hz(pitch))
    # A short window follows vibrato, and a long one keeps other notes' partials apart.
    periods, least_width = (14, 1024) if others else (4, 400)
    width = min(
        max(int(periods * SAMPLE_RATE_HZ / fundamental_hz), least_width), 2 * _MARGIN_SAMPLES
    )
    partials = _PARTIALS[fundamental_hz * _PARTIALS < 0.42 * SAMPLE_RATE_HZ]
    partials_hz = fundamental_hz * partials[:, None]
    others_hz = (pitch_to_hz(np.array([*others]))[:, None] * _OTHERS_PARTIALS).ravel()
    reach_hz = 2 * SAMPLE_RATE_HZ / width + 0.07 * partials_hz
    clear = partials[(np.abs(partials_hz - others_hz) >= reach_hz).all(axis=1)]
    return width, tuple((clear if len(clear) or not leads else partials).tolist())


def _salience(frames: Floats, pitch: float, partials: tuple[int, ...]) -> Floats:
    """Return the (frames, _CENTS) sum of the magnitudes at the partials, bent by that much."""
    width = frames.shape[1]
    size = next(size for size in _FFT_SIZES if size >= 2 * width)
    bins, weights = _interpolation(pitch, partials, size)
    blocks = []
    for first in range(0, len(frames), _FRAMES_PER_FFT):
        block = frames[first : first + _FRAMES_PER_FFT]
        # NumPy's FFT is slower where it pads, and with any other norm.
        padded = np.zeros((len(block), size), np.float32)
        np.multiply(block, _hann(width), out=padded[:, :width])
        blocks.append(np.abs(np.fft.rfft(padded, norm="forward")[:, bins]) @ weights)
    return np.maximum(np.concatenate(blocks), 0)


@lru_cache(maxsize=256)
def _hann(width: int) -> Floats:
    return np.hanning(width).astype(np.float32)


@lru_cache(maxsize=256)
def _interpolation(pitch: float, partials: tuple[int, ...], size: int) -> tuple[Integers, Floats]:
    """Return some bins of an FFT of this size, and their (bins, _CENTS) shares of the salience.

    A partial between bins is read from a parabola through the nearest three.
    """
    places = np.outer(partials, pitch_to_hz(pitch + _CENTS / 100)).ravel() * size / SAMPLE_RATE_HZ
    nearest = np.round(places).astype(int)
    shift = places - nearest
    shares = [shift * (shift - 1) / 2, 1 - shift**2, shift * (shift + 1) / 2]
    bins, rows = np.unique((nearest + _NEIGHBOURS).ravel(), return_inverse=True)
    weights = np.zeros((len(bins), len(_CENTS)), np.float32)
    np.add.at(weights, (rows, np.arange(len(rows)) % len(_CENTS)), np.ravel(shares))
    return bins, weights


def _as_bends(cents: Floats, onset_s: float) -> tuple[tuple[float, float], ...]:
    steady_part = cents[3:-3] if len(cents) > 8 else cents
    if np.count_nonzero(np.abs(steady_part) > _SMALLEST_BEND_CENTS) / len(steady_part) < 0.15:
        return ()
    bends = [(onset_s, round(float(cents[0]), 1))]
    for step, value in enumerate(cents.tolist()):
        if abs(value - bends[-1][1]) >= _SMALLEST_CHANGE_CENTS:
            # A bend holds until the next, so it starts half a step before the time it describes.
            bends.append((round(onset_s + (step - 0.5) * _STEP_S, 4), round(value, 1)))
    return tuple(bends)
