"""Fits a model file's thresholds and confidences to folders of recordings with references.

Each threshold moves in coarse steps, and only for a clear gain in the mean over the folders of the
scores that it bears on. The file is rewritten in place.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
import onnx
import scipy.optimize
import scipy.special

from ost_transcribe import Note, Settings, evaluate
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.spectrum import hz_to_pitch
from ost_transcribe.evaluation.matching import match_nearby
from ost_transcribe.methods.activations import Thresholds
from ost_transcribe.methods.learned.model import load_model
from ost_transcribe.music.instruments import (
    DRUM_KIT,
    DRUM_OF_KEY,
    DRUMS,
    UNNAMED,
    VOICE,
    Instrument,
)
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.music.pitch import A4_PITCH
from ost_transcribe.pipeline import Hearing
from ost_transcribe.tracking.confidence import confidence_kind
from training.network.export import save_with_settings
from training.own_recordings import labelled_recordings

_VOICE, _BASS, _DRUMS = (f"instruments.{name}.note" for name in ("voice", "bass", "drums"))
_OTHERS = tuple(f"instruments.{name}.note" for name in ("piano", "guitar", "strings", "winds"))
_PEDAL = ("pedal", "pedal_press", "note_with_release", "note_with_offset")
# Each threshold's step, and the scores that it bears on.
_SEARCH = {
    "onset": (0.04, ("note",)),
    "frame": (0.1, ("note_with_offset",)),
    "offset": (0.05, ("note_with_offset",)),
    "voice_onset": (0.05, (_VOICE,)),
    "voice_frame": (0.1, (f"{_VOICE}_with_offset",)),
    "bass_onset": (0.05, (_BASS,)),
    "bass_frame": (0.1, (f"{_BASS}_with_offset",)),
    **{drum.drum_class: (0.05, (_DRUMS,)) for drum in DRUM_KIT},
    **dict.fromkeys(("key", "pedal", "pedal_onset"), (0.1, _PEDAL)),
    **dict.fromkeys(("pedal_catch_s", "pedal_damping_s"), (0.04, _PEDAL)),
    "unison": (0.1, _OTHERS),
}
_CLASS_KEYS = {
    key: next(each.key for each in DRUM_KIT if each.drum_class == drum.drum_class)
    for key, drum in DRUM_OF_KEY.items()
}
_LEAST_GAIN = 0.002
_SUNG_ONSET_TOLERANCE_S = 0.1  # in a mix, people place sung onsets loosely


@dataclass(frozen=True)
class _Recording:
    folder: Path
    hearing: Hearing
    reference: Piece

    def heard(self, thresholds: Thresholds) -> Piece:
        """Return the parts that the reference labels. Others may sound without labels."""
        piece, named = self.hearing.piece(thresholds), {p.instrument for p in self.reference.parts}
        if any(note.pitch % 1 for note in self.reference.notes):  # measured, not named, pitches
            sharp = float(hz_to_pitch(piece.tuning_hz)) - A4_PITCH
            piece = piece.map_parts(lambda part: _sharpened(part, sharp))
        return replace(piece, parts=[p for p in piece.parts if named & {p.instrument, UNNAMED}])

    def tolerance_s(self, instrument: Instrument) -> float:
        labelled = any(part.instrument is VOICE for part in self.reference.parts)
        return _SUNG_ONSET_TOLERANCE_S if labelled and instrument is VOICE else 0.05

    def figures(self, thresholds: Thresholds, instrument: Instrument) -> dict[str, float]:
        heard, tolerance_s = self.heard(thresholds), self.tolerance_s(instrument)
        figures = evaluate(self.reference, heard, onset_tolerance=tolerance_s).figures
        if [part.instrument for part in heard.parts] == [VOICE]:
            figures = {
                f"instruments.voice.{name}": value for name, value in figures.items()
            } | figures
        return figures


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
    scored = [(each, each.figures(thresholds, UNNAMED).keys()) for each in recordings]
    for name, (step, figures) in _SEARCH.items():
        # The first figure says which recordings the threshold can be judged on.
        needed = figures[:1] if figures is _PEDAL else figures
        if bearing := [each for each, known in scored if known & set(needed)]:
            thresholds[name] = _search(bearing, thresholds, name, step, figures)
    thresholds |= _confidences(recordings, thresholds)
    heads = settings.heads | {"final": replace(settings.heads["final"], thresholds=thresholds)}
    save_with_settings(onnx.load(model), replace(settings, heads=heads), model)


def _search(
    recordings: list[_Recording],
    thresholds: Thresholds,
    name: str,
    step: float,
    figures: tuple[str, ...],
) -> float:
    def mean(value: float) -> float:
        by_folder = defaultdict(list)
        for each in recordings:
            found = each.figures({**thresholds, name: value}, VOICE if "voice" in name else UNNAMED)
            by_folder[each.folder] += [found[figure] for figure in figures if figure in found]
        return float(np.mean([np.mean(scores or [0]) for scores in by_folder.values()]))

    best, best_score = thresholds[name], mean(thresholds[name])
    for move in (-step, step):
        while (
            0 < (value := round(best + move, 2)) < 1
            and (score := mean(value)) > best_score + _LEAST_GAIN
        ):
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
        for instrument, confidence, right in judged_notes(
            each.reference, each.heard(unfitted), each.tolerance_s(VOICE)
        ):
            outcomes[confidence_kind(instrument)].append((confidence, right))
    fitted = {}
    for kind, rows in outcomes.items():
        strength, right = np.array(rows).T

        def loss(
            weights: np.ndarray, strength: np.ndarray = strength, right: np.ndarray = right
        ) -> float:
            log_odds = (2 * right - 1) * (weights[0] * strength + weights[1])
            return float(-scipy.special.log_expit(log_odds).mean())

        slope, bias = scipy.optimize.minimize(loss, (1, 0)).x.round(2).tolist()
        fitted |= {f"{kind}_confidence_slope": slope, f"{kind}_confidence_bias": bias}
    return fitted


def judged_notes(
    reference: Piece, heard: Piece, sung_tolerance_s: float
) -> Iterator[tuple[Instrument, float, bool]]:
    """Yield each heard note's instrument and confidence, and whether the reference has it."""
    for part in heard.parts:
        labelled = (part.instrument, UNNAMED) if part.instrument.pitched else (DRUMS,)
        truth = [n for p in reference.parts if p.instrument in labelled for n in p.notes]
        if truth and part.notes:
            reach_s = sung_tolerance_s if part.instrument is VOICE else 0.05
            rows = (_rows(notes, part.instrument) for notes in (truth, part.notes))
            right = set(match_nearby(*rows, reach_s=reach_s, reach_cents=50)[:, 1].tolist())
            for index, note in enumerate(part.notes):
                yield part.instrument, note.confidence or 0, index in right


def _rows(notes: list[Note], instrument: Instrument) -> Floats:
    """Return onsets, offsets and pitches. All the drums of a class get one key."""
    keys = {} if instrument.pitched else _CLASS_KEYS
    return np.array([(n.onset_s, n.offset_s, keys.get(round(n.pitch), n.pitch)) for n in notes])


def _sharpened(part: Part, semitones: float) -> Part:
    moved = [replace(note, pitch=note.pitch + semitones) for note in part.notes]
    return replace(part, notes=moved) if part.instrument.pitched else part


if __name__ == "__main__":
    main()
