"""The tune and the bass, each as one line: first where its notes are, and then their pitches."""

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.music.instruments import BASS, VOICE, Instrument
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.tracking.curves import RIVAL_ROWS, Curves, time_s
from ost_transcribe.tracking.peaks import Peaks, gathered, pick_peaks, with_sensitivity
from ost_transcribe.tracking.repetition import usual_strengths
from ost_transcribe.tracking.tracker import TrackedNote

LINES = (VOICE, BASS)
_PEAK_REACH_FRAMES = 3
_ATTACK_FRAMES = 3
_NEIGHBOURS = 10
_LEAST_CHANCE = 0.03
_ROW_DISTANCES = np.abs(np.arange(PITCH_COUNT)[:, None] - np.arange(PITCH_COUNT))
_SAME_NOTE = np.select([_ROW_DISTANCES == 0, _ROW_DISTANCES == 1], [1, 0.75]).astype(np.float32)
_SAME_REGISTER = np.exp(-0.5 * (_ROW_DISTANCES / 3) ** 2).astype(np.float32)


def track_line(
    curves: Curves, instrument: Instrument, thresholds: Thresholds, sensitivity: float
) -> list[TrackedNote]:
    """Return notes whose pitches are as measured, so that a scoop is part of its note."""
    sounding, stored_rows, deviation, salience, loudness_db = (
        curves[f"line_{name}"][:, LINES.index(instrument)]
        for name in ("frame", "row", "deviation", "salience", "loudness_db")
    )
    rows, salience = stored_rows.astype(np.int8), salience.astype(np.float32)
    firsts, onsets, strengths = _onsets(curves, instrument, thresholds, sensitivity)
    silent = sounding < thresholds[f"{instrument.name}_frame"]
    silences = np.append(np.flatnonzero(silent), len(silent))
    ends = silences[np.searchsorted(silences[:-1], firsts + _ATTACK_FRAMES)] - 0.5
    offsets = np.minimum(ends, np.append(onsets[1:], len(silent)))
    spans = [slice(a, max(round(b), a + 1)) for a, b in zip(firsts, offsets, strict=True)]
    heard = [
        n for n, held in enumerate(spans) if salience[held].max() > thresholds["line_salience"]
    ]
    support = np.zeros((len(heard), PITCH_COUNT), np.float32)
    for by_row, held in zip(support, (spans[n] for n in heard), strict=True):
        np.add.at(by_row, rows[held], salience[held] / (held.stop - held.start))
    weight = thresholds[f"{instrument.name}_register"]
    notes = []
    for n, row in zip(heard, _likeliest_rows(support, weight).tolist(), strict=True):
        held = spans[n]
        own = salience[held] * (np.abs(rows[held] - row) <= RIVAL_ROWS)
        pitches = deviation[held].astype(np.float32) + (LOWEST_PITCH + rows[held])
        notes.append(
            TrackedNote(
                pitch=_weighted_median(pitches.ravel(), own.ravel() ** 2),
                onset_s=float(time_s(onsets[n])),
                offset_s=float(time_s(offsets[n])),
                loudness_db=float(loudness_db[held][:2][-1, 0]),
                strength=float(strengths[n] * min(own.sum() / len(own), 1) ** 0.5),
            )
        )
    return notes


def _onsets(
    curves: Curves, instrument: Instrument, thresholds: Thresholds, sensitivity: float
) -> Peaks:
    # The rows hear a change of pitch better, and the stream a new syllable or pluck.
    by_rows, by_stream = (
        curves[name][:, LINES.index(instrument)].astype(np.float32)
        for name in ("line_row_onset", "line_onset")
    )
    onset = by_stream + thresholds[f"{instrument.name}_rows_share"] * (by_rows - by_stream)
    peaks = pick_peaks(onset, _PEAK_REACH_FRAMES)
    if instrument is BASS:
        strength = gathered(onset)
        usual = usual_strengths(strength, strength[:, None], peaks.frames)
        leaning = thresholds["bass_repetition"] * (usual - peaks.strengths)
        peaks = peaks._replace(strengths=peaks.strengths + leaning)
    return peaks.over(with_sensitivity(thresholds[f"{instrument.name}_onset"], sensitivity))


def _likeliest_rows(support: Floats, register_weight: float) -> Integers:
    """Return each note's row. Its neighbours' register decides between octaves or voices."""
    pooled = support @ _SAME_NOTE
    registers = pooled.max(axis=1, keepdims=True) * _SAME_REGISTER[pooled.argmax(axis=1)]
    totals = np.pad(registers, ((_NEIGHBOURS + 1, _NEIGHBOURS), (0, 0))).cumsum(axis=0)
    around = (totals[2 * _NEIGHBOURS + 1 :] - totals[: len(support)] - registers).clip(0)
    prior = around / (around.max(axis=1, keepdims=True) + 1e-6) + _LEAST_CHANCE
    return np.argmax(pooled * (support > 0) * prior**register_weight, axis=1)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    reached = weights[order].cumsum()
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])
