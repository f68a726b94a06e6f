"""Fits a model file's thresholds and confidences to recordings with references.

Each threshold moves in coarse steps, and only for a clear gain in the mean over the folders of the
scores that it bears on. With --work, each kind of rendered scene counts as one more folder. The
file is rewritten in place.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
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
from ost_transcribe.music.instruments import DRUM_KIT, UNNAMED
from ost_transcribe.music.piece import Piece
from ost_transcribe.pipeline import Hearing
from ost_transcribe.tracking.confidence import confidence_kind
from training.chance import Chance
from training.network.export import save_with_settings
from training.own_recordings import labelled_recordings
from training.references import figures, judged_notes
from training.scenes import bands, soloists
from training.scenes.recording import duo, kit_alone, record
from training.scenes.studio import Material, Studio

_VOICE, _BASS, _DRUMS = (f"instruments.{name}.note" for name in ("voice", "bass", "drums"))
_OTHERS = tuple(f"instruments.{name}.note" for name in ("guitar", "piano", "strings", "winds"))
_PEDAL = ("pedal", "pedal_press", "note_with_release", "note_with_offset")


class _Search(NamedTuple):
    scores: Sequence[str]
    needed: Sequence[str]
    """A recording counts if it has one of these scores."""
    steps: dict[str, float]
    """Thresholds whose step is under 0.15 stay below 1."""


_NOTES = _Search(["note"], ["unnamed"], {"onset": 0.04, "restrike_margin": 0.15})
_OFFSETS = _Search(["note_with_offset"], ["unnamed"], {"frame": 0.1, "offset": 0.05})
# fmt: off
_SEARCHES = {
    "early": (_NOTES, _OFFSETS),
    "final": (
        _NOTES._replace(steps=_NOTES.steps | {"fading_margin": 0.5}),
        _OFFSETS,
        _Search(["same_instruments", "note", *_OTHERS], ["same_instruments", "unnamed", *_OTHERS], {
            "instrument_price": 0.1, "price_growth": 0.05, "least_mass": 30, "largest_saving": 0.5,
            "faint_db": 4, "out_of_range_cost": 2, "least_sung_s": 1,
        }),
        _Search(_OTHERS, ["several"], {
            "busy_cost": 0.5, "register_gain": 0.3, "register_reach_semitones": 1, "unison": 0.1,
        }),
        _Search([_VOICE], [_VOICE], {
            "voice_onset": 0.05, "voice_rows_share": 0.1, "voice_register": 0.5,
            "line_salience": 0.1, "tuning_pull": 0.25, "tuning_reach_s": 10, "tuning_note_s": 0.2,
        }),
        _Search([f"{_VOICE}_with_offset"], [_VOICE], {"voice_frame": 0.1}),
        _Search([_BASS], [_BASS], {
            "bass_onset": 0.05, "bass_rows_share": 0.1, "bass_repetition": 0.1,
            "bass_register": 0.25,
        }),
        _Search([f"{_BASS}_with_offset"], [_BASS], {"bass_frame": 0.1}),
        _Search([_DRUMS], [_DRUMS], {
            **{drum.drum_class: 0.05 for drum in DRUM_KIT},
            "cymbal_repetition": 0.1, "cymbal_neighbours": 0.1,
        }),
        _Search(["same_instruments"], ["same_instruments"], {"least_drum_share": 0.02}),
        _Search(["velocity_correlation"], ["velocity"], {
            "evening_semitones": 1, "evening_notes": 1,
        }),
        _Search(_PEDAL, ["real_pedal"], {
            "key": 0.1, "pedal": 0.1, "pedal_hysteresis": 0.1,
            "pedal_catch_s": 0.04, "pedal_damping_s": 0.04,
        }),
    ),
}
# fmt: on
_LEAST_GAIN = 0.002
_CLIPS_BY_SCENE = {bands.song: 80, duo: 30, kit_alone: 20, soloists.ensemble: 30}
_CLIPS_BY_SCENE |= {soloists.singer: 30, soloists.pianist: 15, soloists.guitarist: 15}
_UNSEEN_SEED = 1_000_000


class _Recording(NamedTuple):
    folder: str
    hearing: Hearing
    reference: Piece
    rendered: bool = False
    """Then the reference has every instrument that sounds."""

    def figures(self, thresholds: Thresholds) -> dict[str, float]:
        heard = self.hearing.piece(thresholds)
        found = figures(self.reference, heard)
        theirs, ours = ({p.instrument for p in piece.parts} for piece in (self.reference, heard))
        if self.rendered:
            found["same_instruments"] = len(theirs & ours) / len(theirs | ours)
        elif theirs == {UNNAMED}:
            found["unnamed"] = 1
        if "pedal" in found and not self.rendered:  # a rendered pedal is never half down
            found["real_pedal"] = 1
        return found | ({"several": 1} if len(theirs) > 1 else {})


@click.command(help=__doc__)
@click.argument("model", type=Path)
@click.argument("folders", type=Path, nargs=-1, required=True)
@click.option("--work", type=Path, help="The training's folder, to render unseen clips from.")
def main(model: Path, folders: tuple[Path, ...], work: Path | None) -> None:
    settings, options = load_model(model).settings, Settings(model=model)
    real = [
        (str(folder), FileRecording(path).samples(), reference)
        for folder in folders
        for path, reference in labelled_recordings(folder)
    ]
    heads = {}
    for name, head in settings.heads.items():
        live = name == "early"
        recordings = [_Recording(f, Hearing(x, options, live=live), r) for f, x, r in real]
        rendered = [] if live or not work else list(_rendered(work, options))
        thresholds = _fitted(recordings + rendered, dict(head.thresholds), _SEARCHES[name])
        if not live:
            thresholds |= _confidences(recordings, thresholds)
        heads[name] = replace(head, thresholds=thresholds)
    save_with_settings(onnx.load(model), replace(settings, heads=heads), model)


def _rendered(work: Path, options: Settings) -> Iterator[_Recording]:
    material = Material.load(work)
    for number, (scene, clips) in enumerate(_CLIPS_BY_SCENE.items()):
        for clip in range(clips):
            take = record(Studio(material, Chance(_UNSEEN_SEED, number, clip)), scene)
            if (reference := take.reference()).parts:
                hearing = Hearing(take.at_level(-26).sound, options)
                yield _Recording(scene.__name__, hearing, reference, rendered=True)


def _fitted(
    recordings: list[_Recording], thresholds: dict[str, float], searches: Sequence[_Search]
) -> dict[str, float]:
    known = [each.figures(thresholds).keys() for each in recordings]
    for scores, needed, steps in searches:
        if bearing := [r for r, has in zip(recordings, known, strict=True) if has & set(needed)]:
            mean = partial(_mean_score, bearing, scores)
            score = mean(thresholds)
            for name, step in steps.items():
                thresholds[name], score = _climb(mean, thresholds, name, step, score)
                print(f"{name}: {thresholds[name]} gives {score:.3f}", flush=True)
    return thresholds


def _mean_score(
    recordings: list[_Recording], scores: Sequence[str], thresholds: Thresholds
) -> float:
    by_folder: dict[str, list[float]] = defaultdict(list)
    for each in recordings:
        found = each.figures(thresholds)
        by_folder[each.folder] += [found[score] for score in scores if score in found]
    return fmean([fmean(values) for values in by_folder.values() if values] or [0])


def _climb(
    mean: Callable[[Thresholds], float],
    thresholds: Thresholds,
    name: str,
    step: float,
    score: float,
) -> tuple[float, float]:
    """Return the best value of one threshold, and its score."""
    best, highest = thresholds[name], 1 if step < 0.15 else math.inf
    for move in (-step, step):
        while 0 < (value := round(best + move, 2)) < highest:
            if (tried := mean({**thresholds, name: value})) < score + _LEAST_GAIN:
                break
            best, score = value, tried
        if best != thresholds[name]:
            break
    return best, score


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
