"""The OST paper's experiment: frame F-measure when told how many notes sound, beside PLCA."""

import time
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from benchmarks.recordings import Clip, load_clips
from benchmarks.tables import print_table
from ost_transcribe.arrays import Booleans, Floats
from ost_transcribe.audio.spectrum import HOP_S, centred_frames, pitch_to_hz
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.methods.dictionary import PITCHES
from ost_transcribe.methods.ost.recipes import RECIPES
from ost_transcribe.methods.ost.unmixing import BINS_HZ, ost_spectra, unmixer_for
from ost_transcribe.music.pitch import LOWEST_PITCH, PITCH_COUNT
from ost_transcribe.system.processors import single_threaded_blas

_PLCA_ITERATIONS = 100
_PLCA_WIDTH_HZ, _PLCA_DAMPING = 6.0, 0.6


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
def main(recordings: Path) -> None:
    clips = load_clips(recordings, "piano-maps/*.flac")
    spectra = [ost_spectra(centred_frames(clip.samples)) for clip in clips]
    minutes = sum(map(len, spectra)) * HOP_S / 60
    dictionary = load_dictionary("paper")
    methods: dict[str, Callable[[Floats], Floats]] = {"PLCA": _plca}
    methods |= {
        name: unmixer_for(dictionary, recipe, 440.0, range(PITCH_COUNT))
        for name, recipe in RECIPES.items()
    }
    rows = {}
    for name, unmix in methods.items():
        with single_threaded_blas():
            started_s = time.process_time()
            activations = [unmix(clip_spectra) for clip_spectra in spectra]
            spent_s = time.process_time() - started_s
        rows[name] = [np.mean(list(map(_frame_f_measure, clips, activations))), spent_s / minutes]
    print_table(["method", "frame F", "CPU seconds a minute"], rows)


def _plca(spectra: Floats) -> Floats:
    """Unmix by EM on fixed harmonic templates, and one flat one for noise."""
    numbers = np.arange(1, 21)
    distance = (BINS_HZ[:, None, None] - np.outer(pitch_to_hz(PITCHES), numbers)) / _PLCA_WIDTH_HZ
    combs = np.exp(-0.5 * np.minimum(distance**2, 40)) @ _PLCA_DAMPING**numbers
    templates = np.column_stack([combs, np.ones(len(combs))]).astype(np.float32)
    templates /= templates.sum(axis=0)
    activations = np.ones((len(spectra), templates.shape[1]), np.float32)
    for _ in range(_PLCA_ITERATIONS):
        activations = activations * ((spectra / (activations @ templates.T)) @ templates) + 1e-15
    return activations


def _frame_f_measure(clip: Clip, activations: Floats) -> float:
    """With the right number of notes in each frame, precision, recall and F are all equal."""
    truth: Booleans = np.zeros((len(activations), PITCH_COUNT), bool)
    for note in clip.notes:
        truth[
            round(note.onset_s / HOP_S) : round(note.offset_s / HOP_S),
            round(note.pitch) - LOWEST_PITCH,
        ] = True
    ranks = np.argsort(np.argsort(-activations[:, :-1], axis=1), axis=1)
    return float((truth & (ranks < truth.sum(axis=1, keepdims=True))).sum() / truth.sum())


if __name__ == "__main__":
    main()
