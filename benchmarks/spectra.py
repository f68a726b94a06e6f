"""Histograms of sound, and distances between them."""

import numpy as np

from ost_transcribe import Note
from ost_transcribe.arrays import Floats
from ost_transcribe.calibration.partials import measure_notes
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.music.pitch import STANDARD_A4_HZ
from training.material.bank import SampleSet


def bin_cost(bins: int) -> Floats:
    """Return the squared distance between bins on a line."""
    places = np.arange(bins, dtype=float)
    return (places[:, None] - places) ** 2


def hellinger(first: Floats, second: Floats) -> float:
    return float(np.linalg.norm(np.sqrt(first) - np.sqrt(second)) / np.sqrt(2))


def measure_instrument(instrument: SampleSet) -> tuple[Floats, Floats]:
    """Return each sample's pitch and its histogram of partials, in order of pitch."""
    prior = load_dictionary("general")
    measurements = [
        measurement
        for sample in sorted(
            instrument.samples, key=lambda sample: (round(sample.pitch), sample.velocity)
        )
        for measurement in measure_notes(
            sample.sound[::2].astype(np.float32),
            [Note(0, 1, round(sample.pitch))],
            STANDARD_A4_HZ,
            prior,
        )
    ]
    return np.array([m.pitch for m in measurements], float), np.array(
        [m.histogram for m in measurements]
    )
