"""Calibrating: a folder of takes in, a dictionary out."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ost_transcribe.calibration.fit import fit_dictionary
from ost_transcribe.calibration.partials import measure_notes
from ost_transcribe.calibration.segments import FOLDS, cut_into_segments
from ost_transcribe.calibration.takes import load_takes
from ost_transcribe.calibration.validation import MethodFit, fit_method
from ost_transcribe.errors import InputError
from ost_transcribe.formats.dictionary_file import encode_dictionary, load_dictionary
from ost_transcribe.methods.dictionary import Dictionary
from ost_transcribe.settings import METHODS, refuse_unknown_options
from ost_transcribe.system.output import check_writable, write_atomically
from ost_transcribe.system.processors import single_threaded_blas

_MOST_VALIDATED_SEGMENTS = 24


@dataclass(frozen=True)
class Calibration:
    dictionary: Dictionary
    """Pass it as `dictionary=` to `transcribe`, or save it."""
    fits: dict[str, MethodFit]
    """For each method, the cross-validated note F-measure before and after."""
    played_pitches: list[int]
    """The pitch of each note that was measured."""
    left_out: list[str]
    warnings: list[str]

    def save(self, path: str | Path, *, force: bool = False) -> None:
        check_writable(Path(path), force=force)
        write_atomically(Path(path), encode_dictionary(self.dictionary), force=force)


def calibrate(
    takes: str | os.PathLike[str],
    *,
    name: str | None = None,
    dictionary: str | Path | Dictionary = "general",
    columns: str | None = None,
    pedal: bool = True,
    progress: Callable[[int, int], None] | None = None,
    **unknown: object,
) -> Calibration:
    """Learn a dictionary from a folder of single notes, or of pieces with references.

    It starts from `dictionary`, whose range and MIDI program it keeps.
    """
    refuse_unknown_options(unknown)
    folder, prior = Path(takes), load_dictionary(dictionary)
    with single_threaded_blas():
        usable, left_out = load_takes(folder, columns=columns, pedal=pedal)
        segments = cut_into_segments(usable)
        measured = [
            (segment.fold, measurement)
            for segment in segments
            for measurement in measure_notes(
                segment.samples, segment.notes, segment.a4_hz, prior, segment.owns
            )
        ]
        if not measured:
            raise InputError("; ".join([f"{folder}: no usable takes", *left_out[:10]]))
        unseen = [
            fit_dictionary([m for f, m in measured if f != fold], prior) for fold in range(FOLDS)
        ]
        # A step that FOLDS does not divide draws on every fold.
        step = math.ceil(len(segments) / _MOST_VALIDATED_SEGMENTS)
        validated = segments[:: step + (step % FOLDS == 0)]
        fits = {}
        for method in METHODS:
            fits[method] = fit_method(method, validated, prior, unseen)
            if progress:
                progress(len(fits), len(METHODS))
    pitches = sorted(measurement.pitch for _, measurement in measured)
    fitted = replace(
        fit_dictionary([measurement for _, measurement in measured], prior),
        name=name or folder.resolve().name,
        description=f"Calibrated on {len(pitches)} notes",
        min_pitch=min(prior.min_pitch, pitches[0]),
        max_pitch=max(prior.max_pitch, pitches[-1]),
        sensitivity={m: fit.sensitivity for m, fit in fits.items() if fit.sensitivity is not None},
        cue_weights={m: fit.cue_weights for m, fit in fits.items() if fit.cue_weights is not None},
    )
    warnings = [warning for take in usable for warning in take.warnings]
    return Calibration(fitted, fits, pitches, left_out, warnings)
