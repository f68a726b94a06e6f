"""Fits a model file's thresholds and confidences to folders of recordings with references.

Each threshold moves in coarse steps, and only for a clear gain in the mean over the folders of the
scores that it bears on. The file is rewritten in place.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import onnx
import scipy.optimize
import scipy.special

from ost_transcribe import Settings
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.learned.model import load_model
from ost_transcribe.music.instruments import DRUM_KIT
from ost_transcribe.music.piece import Piece
from ost_transcribe.pipeline import Hearing
from ost_transcribe.tracking.confidence import confidence_kind
from training.network.export import save_with_settings
from training.own_recordings import labelled_recordings
from training.references import figures, judged_notes

_VOICE, _BASS, _DRUMS = (f"instruments.{name}.note" for name in ("voice", "bass", "drums"))
_OTHERS = tuple(f"instruments.{name}.note" for name in ("guitar", "piano", "strings", "winds"))
_PEDAL = ("pedal", "pedal_press", "note_with_release", "note_with_offset")
# Each threshold's step, the scores that it bears on, and those that a recording needs to count.
_SEARCH: dict[str, tuple[float, Sequence[str], Sequence[str]]] = {
    "onset": (0.04, ["note"], ["unnamed"]),
    "frame": (0.1, ["note_with_offset"], ["unnamed"]),
    "offset": (0.05, ["note_with_offset"], ["unnamed"]),
    "voice_onset": (0.05, [_VOICE], [_VOICE]),
    "voice_frame": (0.1, [f"{_VOICE}_with_offset"], [_VOICE]),
    "bass_onset": (0.05, [_BASS], [_BASS]),
    "bass_frame": (0.1, [f"{_BASS}_with_offset"], [_BASS]),
    **{drum.drum_class: (0.05, [_DRUMS], [_DRUMS]) for drum in DRUM_KIT},
    **dict.fromkeys(("key", "pedal", "pedal_hysteresis"), (0.1, _PEDAL, ["pedal"])),
    **dict.fromkeys(("pedal_catch_s", "pedal_damping_s"), (0.04, _PEDAL, ["pedal"])),
    "unison": (0.1, _OTHERS, _OTHERS),
    "instrument_price": (0.1, ["note", *_OTHERS], ["unnamed", *_OTHERS]),
}
_LEAST_GAIN = 0.002


class _Recording(NamedTuple):
    folder: Path
    hearing: Hearing
    reference: Piece

    def figures(self, thresholds: Thresholds) -> dict[str, float]:
        found = figures(self.reference, self.hearing.piece(thresholds))
        named = any(name.startswith("instruments.") for name in found)
        return found if named else found | {"unnamed": 1}


@click.command(help=__doc__)
@click.argument("model", type=Path)
@click.argument("folders", type=Path, nargs=-1, required=True)
def main(model: Path, folders: tuple[Path, ...]) -> None:
    settings = load_model(model).settings
    recordings = [
        _Recording(folder, Hearing(FileRecording(path).samples(), Settings(model=model)), reference)
        for folder in folders
        for path, reference in labelled_recordings(folder)
    ]
    thresholds = dict(settings.heads["final"].thresholds)
    known = [each.figures(thresholds).keys() for each in recordings]
    for name, (step, scores, needed) in _SEARCH.items():
        if bearing := [r for r, has in zip(recordings, known, strict=True) if has & set(needed)]:
            thresholds[name] = _search(bearing, thresholds, name, step, scores)
    thresholds |= _confidences(recordings, thresholds)
    heads = settings.heads | {"final": replace(settings.heads["final"], thresholds=thresholds)}
    save_with_settings(onnx.load(model), replace(settings, heads=heads), model)


def _search(
    recordings: list[_Recording],
    thresholds: Thresholds,
    name: str,
    step: float,
    scores: Sequence[str],
) -> float:
    def mean(value: float) -> float:
        by_folder: dict[Path, list[float]] = defaultdict(list)
        for each in recordings:
            found = each.figures({**thresholds, name: value})
            by_folder[each.folder] += [found[score] for score in scores if score in found]
        return float(np.mean([np.mean(values or [0]) for values in by_folder.values()]))

    best, best_score = thresholds[name], mean(thresholds[name])
    for move in (-step, step):
        while 0 < (value := round(best + move, 2)) < 1:
            if (score := mean(value)) < best_score + _LEAST_GAIN:
                break
            best, best_score = value, score
        if best != thresholds[name]:
            break
    print(f"{name}: {best} gives {best_score:.3f} on {len(recordings)} recordings", flush=True)
    return best


def _confidences(recordings: list[_Recording], thresholds: Thresholds) -> dict[str, float]:
    """Return a logistic fit, for each kind of note, of being right to the onset's strength."""
    unfitted = {name: value for name, value in thresholds.items() if "confidence" not in name}
    outcomes = defaultdict(list)
    for each in recordings:
        for instrument, *outcome in judged_notes(each.reference, each.hearing.piece(unfitted)):
            outcomes[confidence_kind(instrument)].append(outcome)
    fitted: dict[str, float] = {}
    for kind, rows in outcomes.items():
        slope, bias = scipy.optimize.minimize(_log_loss, (1, 0), tuple(np.array(rows).T)).x.round(2)
        fitted |= {f"{kind}_confidence_slope": float(slope), f"{kind}_confidence_bias": float(bias)}
    return fitted


def _log_loss(weights: Floats, strength: Floats, right: Floats) -> float:
    log_odds = weights[0] * strength + weights[1]
    return float(-scipy.special.log_expit((2 * right - 1) * log_odds).mean())


if __name__ == "__main__":
    main()
