"""Measuring the partials of notes whose times and pitches are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.fft

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ, hz_to_pitch, pitch_to_hz
from ost_transcribe.audio.tuning import interpolate_peaks
from ost_transcribe.methods.dictionary import PARTIAL_NUMBERS, Dictionary, partial_ratios
from ost_transcribe.music.notes import Note
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH

_FFT_SIZE = 16_384
_BINS_PER_HZ = _FFT_SIZE / SAMPLE_RATE_HZ
_ATTACK_S, _SHORTEST_S, _LONGEST_S = 0.02, 0.08, 0.45
_HIGHEST_HZ = 7500.0
_RIVAL_DECAY_S = 1.0
_CENTS_TRIED = np.arange(-60, 61, 4.0)
_INHARMONICITIES_TRIED = np.concatenate([[0], np.geomspace(1e-5, 3e-2, 48)])


@dataclass(frozen=True)
class Measurement:
    pitch: int
    tuning_cents: float
    inharmonicity: float
    """NaN where too few partials stand out to tell."""
    histogram: Floats
    """The partials' amplitudes, with a sum of 1."""
    reliability: float
    """From 0 to 1: how long the note is, and how little other notes cover it."""


def measure_notes(
    samples: Floats,
    notes: list[Note],
    a4_hz: float,
    prior: Dictionary,
    wanted: Callable[[float], bool] = lambda onset_s: True,
) -> list[Measurement]:
    """Measure the notes whose onsets are `wanted`, and that are long enough.

    `prior` shares out the partials that two notes have in common.
    """
    notes = [note for note in notes if LOWEST_PITCH <= round(note.pitch) <= HIGHEST_PITCH]
    onsets_s, offsets_s = np.array([(n.onset_s, n.offset_s) for n in notes]).reshape(-1, 2).T
    rows = np.array([round(note.pitch) - LOWEST_PITCH for note in notes], int)
    expected_hz = prior.partials_hz(a4_hz)
    measurements = []
    for index, (note, row) in enumerate(zip(notes, rows, strict=True)):
        if not wanted(note.onset_s):
            continue
        start_s, end_s = note.onset_s + _ATTACK_S, min(note.offset_s, note.onset_s + _LONGEST_S)
        sound = samples[round(start_s * SAMPLE_RATE_HZ) : round(end_s * SAMPLE_RATE_HZ)]
        length_s = len(sound) / SAMPLE_RATE_HZ
        if length_s < _SHORTEST_S or not sound.any():
            continue
        rivals = (onsets_s < end_s - _ATTACK_S) & (offsets_s > start_s)
        rivals[index] = False
        freshness = np.exp(-np.maximum(start_s - onsets_s[rivals], 0) / _RIVAL_DECAY_S)
        rival_weights = prior.partial_weights[rows[rivals]] * freshness[:, None]
        distance_hz = np.abs(expected_hz[row][:, None] - expected_hz[rows[rivals]].ravel())
        clashes = distance_hz < 1.5 / length_s + 0.008 * expected_hz[row][:, None]
        own = prior.partial_weights[row]
        shares = own / (own + clashes @ rival_weights.ravel())
        spectrum = np.abs(scipy.fft.rfft(sound * np.hanning(len(sound)), _FFT_SIZE))
        pitch = LOWEST_PITCH + int(row)
        measurements.append(_measure(spectrum, pitch, a4_hz, shares, length_s / _LONGEST_S))
    return measurements


def _measure(
    spectrum: Floats, pitch: int, a4_hz: float, shares: Floats, length: float
) -> Measurement:
    nominal_hz = float(pitch_to_hz(pitch, a4_hz))
    comb_hz = _best_comb(spectrum, nominal_hz, shares)
    peaks_hz, amplitudes, floors = np.array(
        [_peak_near(spectrum, hz, nominal_hz) for hz in comb_hz]
    ).T
    clear = (amplitudes > 4 * floors) & (amplitudes > 0.01 * amplitudes.max())
    weights = clear * shares**2 * np.sqrt(amplitudes)
    fundamental_hz, inharmonicity = comb_hz[0], np.nan
    if np.count_nonzero(clear & (shares > 0.5)) >= 3:
        # For a stiff string, (f / q)² is a straight line in q².
        squares = (peaks_hz / PARTIAL_NUMBERS) ** 2
        slope, intercept = np.polyfit(
            PARTIAL_NUMBERS**2, squares, 1, w=np.sqrt(weights * PARTIAL_NUMBERS)
        )
        inharmonicity = float(np.clip(slope / intercept, 0, _INHARMONICITIES_TRIED[-1]))
        fundamental_hz = np.average(peaks_hz / partial_ratios(inharmonicity), weights=weights)
    elif clear[0]:
        fundamental_hz = peaks_hz[0]
    own = amplitudes * shares + 1e-12
    cents = 100 * float(hz_to_pitch(fundamental_hz) - hz_to_pitch(nominal_hz))
    reliability = length * (own.sum() / (amplitudes.sum() + 1e-9)) ** 2 + 1e-6
    return Measurement(pitch, cents, inharmonicity, own / own.sum(), float(reliability))


def _best_comb(spectrum: Floats, nominal_hz: float, shares: Floats) -> Floats:
    """Return the partials' frequencies for the tuning and stiffness that catch the most."""
    fundamentals_hz = nominal_hz * 2 ** (_CENTS_TRIED / 1200)
    combs_hz = fundamentals_hz[:, None, None] * partial_ratios(_INHARMONICITIES_TRIED)
    caught = np.interp(combs_hz * _BINS_PER_HZ, np.arange(len(spectrum)), spectrum**0.7, right=0)
    return combs_hz.reshape(-1, len(shares))[np.argmax(caught @ shares)]


def _peak_near(spectrum: Floats, hz: float, spacing_hz: float) -> tuple[float, float, float]:
    """Return the frequency and height of the peak near `hz`, and the noise floor around it."""
    if hz > _HIGHEST_HZ:
        return hz, 0.0, 0.0
    centre, reach = hz * _BINS_PER_HZ, (2 + 0.003 * hz) * _BINS_PER_HZ
    first = round(centre - reach)
    top = first + int(np.argmax(spectrum[first : round(centre + reach) + 1]))
    around = round(min(spacing_hz, 400) * _BINS_PER_HZ / 2)
    nearby = np.sort(spectrum[max(top - around, 0) : top + around + 1])
    between_bins = np.clip(interpolate_peaks(*spectrum[top - 1 : top + 2]), -0.5, 0.5)
    return float((top + between_bins) / _BINS_PER_HZ), spectrum[top], nearby[len(nearby) // 4]
