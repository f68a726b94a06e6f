"""What `calibrate` gains on held-out clips, and which way of merging and predicting is best."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from benchmarks.recordings import Clip, load_clips
from benchmarks.spectra import bin_cost, hellinger, measure_instrument
from benchmarks.tables import print_table
from ost_transcribe import calibrate, evaluate, transcribe
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.calibration.fit import predict_histograms
from ost_transcribe.methods.dictionary import PARTIAL_COUNT, Dictionary
from ost_transcribe.music.pitch import LOWEST_PITCH
from ost_transcribe.transport import StructuredEstimator, barycenter, sinkhorn
from training.material.bank import load_bank

_COST, _REG = bin_cost(PARTIAL_COUNT), 0.5


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.option("--work", type=Path, help="Training's folder, whose sound banks the comparison uses.")
def main(recordings: Path, work: Path | None) -> None:
    piano, guitar = (
        load_clips(recordings, "piano-maps/*ENSTDkCl.flac"),
        load_clips(recordings, "guitar/*.flac"),
    )
    splits = {"piano, first three": (piano, piano[:3]), "piano, last three": (piano, piano[3:])}
    splits |= {f"guitar, every fourth from {n + 1}": (guitar, guitar[n::4]) for n in range(3)}
    header = ["calibrated on", "seconds", "ost-eg before", "after", "learned before", "after"]
    print_table(header, {name: _held_out(*split) for name, split in splits.items()})
    if work:
        bank = {
            instrument.name: instrument
            for instrument in load_bank(work / "material", work / "cache")
        }
        errors = _merging_errors(*measure_instrument(bank["salamander"]))
        for name in ("iowa", "tonejs-piano", "tonejs-guitar-acoustic", "tonejs-saxophone"):
            for method, rows in _prediction_errors(*measure_instrument(bank[name])).items():
                errors[method] += rows
        print_table(
            ["way", "Hellinger", "sharp Sinkhorn"],
            {k: np.mean(v, axis=0) for k, v in errors.items()},
        )


def _held_out(clips: list[Clip], takes: list[Clip]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        for take in takes:
            take.copy_to(folder)
        started_s = time.perf_counter()
        fitted = calibrate(folder).dictionary
        spent_s = time.perf_counter() - started_s

    def score(method: str, dictionary: str | Dictionary) -> float:
        others = (clip for clip in clips if clip not in takes)
        results = (
            evaluate(
                c.notes, transcribe(c.samples, SAMPLE_RATE_HZ, method=method, dictionary=dictionary)
            )
            for c in others
        )
        return float(np.mean([result.note.f_measure for result in results]))

    return [
        round(spent_s),
        *(score(m, d) for m in ("ost-eg", "learned") for d in ("general", fitted)),
    ]


def _distances(guess: Floats, truth: Floats) -> tuple[float, float]:
    return hellinger(guess, truth), sinkhorn(guess, truth, _COST, 0.1).sharp


def _merging_errors(
    pitches: Floats, histograms: Floats
) -> defaultdict[str, list[tuple[float, float]]]:
    """Merge every other loudness of a pitch, and compare the result with the rest."""
    errors: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for pitch in np.unique(pitches):
        takes, others = histograms[pitches == pitch][::2], histograms[pitches == pitch][1::2]
        merged = {
            "merging: plain mean": takes.mean(axis=0),
            "merging: regularised barycenter": barycenter(takes, _COST, _REG),
            "merging: sharp barycenter": barycenter(takes, _COST, _REG, sharp=True, max_steps=60),
        }
        for name, guess in merged.items():
            errors[name] += [_distances(guess, truth) for truth in others]
    return errors


def _prediction_errors(pitches: Floats, histograms: Floats) -> dict[str, list[tuple[float, float]]]:
    """Predict from a dozen notes those that were not played."""
    played = np.isin(np.arange(len(pitches)), np.linspace(0, len(pitches) - 1, 12).round())
    known_pitches, known = pitches[played], histograms[played]
    estimator = StructuredEstimator(known_pitches, known, _COST, _REG, bandwidth=6, ridge=0.05)
    means = predict_histograms(known_pitches, known, np.ones(len(known)))
    errors = defaultdict(list)
    for pitch, truth in zip(pitches[~played][::2], histograms[~played][::2], strict=True):
        guesses = {
            "predicting: nearest played pitch": known[np.abs(known_pitches - pitch).argmin()],
            "predicting: structured estimator": estimator.predict(pitch, max_steps=60),
            "predicting: weighted plain mean": means[int(pitch) - LOWEST_PITCH],
        }
        for name, guess in guesses.items():
            errors[name].append(_distances(guess, truth))
    return errors


if __name__ == "__main__":
    main()
