"""Dictionaries as JSON: a few anchor pitches, with the rest interpolated between them."""

import json
import math
from collections.abc import Iterable
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.text import read_json
from ost_transcribe.methods.dictionary import ONSET_CUES, PARTIAL_COUNT, PITCHES, Dictionary
from ost_transcribe.music.pitch import HIGHEST_PITCH, LOWEST_PITCH
from ost_transcribe.settings import METHODS

FORMAT = "ost-transcribe dictionary"
VERSION = 1
SHIPPED_NAMES = ("general", "piano", "guitar", "bass", "voice", "paper")

_PLAIN_FIELDS = (
    "name",
    "description",
    "min_pitch",
    "max_pitch",
    "program",
    "one_staff",
    "paper_cost",
    "sensitivity",
)
_FIELDS = ("format", "version", *_PLAIN_FIELDS, "cue_weights", "pitches")
_LARGEST_FILE_BYTES = 1_000_000
_WEAKEST_PARTIAL = 1e-4


def load_dictionary(name_or_path: str | Path | Dictionary) -> Dictionary:
    """Return a shipped dictionary by name, in any letter case, or read a user's file."""
    if isinstance(name_or_path, Dictionary):
        return name_or_path
    if isinstance(name_or_path, str) and name_or_path.lower() in SHIPPED_NAMES:
        return _shipped(name_or_path.lower())
    path = Path(name_or_path)
    if not path.is_file():
        names = ", ".join(SHIPPED_NAMES)
        raise InputError(f"{path}: no such dictionary; give a file or one of {names}")
    with blame(path):
        return _parse(read_json(path, most_bytes=_LARGEST_FILE_BYTES), path)


def encode_dictionary(dictionary: Dictionary) -> bytes:
    """Return the file's contents, with one line for each pitch."""
    header = {"format": FORMAT, "version": VERSION}
    header |= {name: getattr(dictionary, name) for name in _PLAIN_FIELDS}
    anchors = [
        {
            "pitch": int(pitch),
            "tuning_cents": round(float(dictionary.tuning_cents[row]), 1),
            "inharmonicity": float(f"{dictionary.inharmonicity[row]:.3g}"),
            "partial_weights": [
                float(f"{weight:.2g}") for weight in dictionary.partial_weights[row]
            ],
        }
        for row, pitch in enumerate(PITCHES)
        if dictionary.min_pitch <= pitch <= dictionary.max_pitch
    ]
    fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in header.items())
    if dictionary.cue_weights:
        cues = ",\n".join(
            f'    "{method}": {json.dumps(dict(zip(ONSET_CUES, weights.tolist(), strict=True)))}'
            for method, weights in dictionary.cue_weights.items()
        )
        fields += f'  "cue_weights": {{\n{cues}\n  }},\n'
    rows = ",\n".join(f"    {json.dumps(anchor)}" for anchor in anchors)
    return f'{{\n{fields}  "pitches": [\n{rows}\n  ]\n}}\n'.encode()


@cache
def _shipped(name: str) -> Dictionary:
    with resources.as_file(resources.files("ost_transcribe.dictionaries") / f"{name}.json") as path:
        return load_dictionary(path)


def _parse(document: Any, path: Path) -> Dictionary:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f'not a dictionary: "format" is not "{FORMAT}"')
    try:
        version = _whole(document, "version", 1, math.inf)
        if version <= VERSION:
            return _build(document, default_name=path.stem)
    except InputError as error:
        raise InputError(f"damaged dictionary: {error}") from None
    raise InputError(f"dictionary version {version} needs a newer ost-transcribe")


def _build(document: dict[str, Any], *, default_name: str) -> Dictionary:
    anchors = _typed(document, "pitches", list, [])
    if not anchors or not all(isinstance(anchor, dict) for anchor in anchors):
        raise InputError('"pitches" must list at least one pitch')
    by_pitch = {_whole(anchor, "pitch", LOWEST_PITCH, HIGHEST_PITCH): anchor for anchor in anchors}
    if len(by_pitch) < len(anchors):
        raise InputError("a pitch is listed twice")
    pitches = sorted(by_pitch)
    anchors = [by_pitch[pitch] for pitch in pitches]

    def interpolate(values: list[float] | Floats) -> Floats:
        return np.interp(PITCHES, pitches, values)

    weights = np.array([_partial_weights(anchor) for anchor in anchors])
    weights = np.column_stack([interpolate(partial) for partial in weights.T])
    min_pitch = _whole(document, "min_pitch", LOWEST_PITCH, HIGHEST_PITCH)
    sensitivity = _typed(document, "sensitivity", dict, {})
    cues = _typed(document, "cue_weights", dict, {})
    # A misspelt name would otherwise fall back to its default, unnoticed.
    _check_names(document, _FIELDS, "a field")
    _check_names([*sensitivity, *cues], METHODS, "a method")
    return Dictionary(
        name=_typed(document, "name", str, default_name),
        description=_typed(document, "description", str, ""),
        min_pitch=min_pitch,
        max_pitch=_whole(document, "max_pitch", min_pitch, HIGHEST_PITCH),
        program=_whole(document, "program", 0, 127),
        one_staff=_typed(document, "one_staff", bool, False),
        paper_cost=_typed(document, "paper_cost", bool, False),
        sensitivity={method: _number(sensitivity, method, 0, 1) for method in sensitivity},
        cue_weights={method: _cue_weights(_typed(cues, method, dict, {})) for method in cues},
        tuning_cents=interpolate(
            [_number(anchor, "tuning_cents", -100, 100) for anchor in anchors]
        ),
        inharmonicity=interpolate([_number(anchor, "inharmonicity", 0, 0.1) for anchor in anchors]),
        partial_weights=weights / weights.max(axis=1, keepdims=True),
    )


def _partial_weights(anchor: dict[str, Any]) -> Floats:
    given = _typed(anchor, "partial_weights", list, [])
    weights = [_number({"partial_weights": weight}, "partial_weights", 0, 1) for weight in given]
    if not any(weights) or len(weights) > PARTIAL_COUNT:
        raise InputError(f'"partial_weights" must hold 1 to {PARTIAL_COUNT} weights, not all 0')
    padded = np.pad(weights, (0, PARTIAL_COUNT - len(weights)))
    return np.maximum(padded / padded.max(), _WEAKEST_PARTIAL)


def _cue_weights(fields: dict[str, Any]) -> Floats:
    return np.array([_number(fields, cue, -100, 100) for cue in ONSET_CUES], float)


def _check_names(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    if unknown := sorted({*names} - {*known}):
        raise InputError(f"{unknown[0]!r:.40} is not {kind}")


def _typed(fields: dict[str, Any], key: str, kind: type, default: Any) -> Any:
    value = fields.get(key, default)
    if not isinstance(value, kind):
        raise InputError(f'"{key}" must be a {kind.__name__}')
    return value


def _number(fields: dict[str, Any], key: str, low: float, high: float) -> float:
    value = fields.get(key)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise InputError(f"{key!r} must be a number from {low:g} to {high:g}, not {value!r:.30}")
    return value


def _whole(fields: dict[str, Any], key: str, low: float, high: float) -> int:
    value = _number(fields, key, low, high)
    if value % 1 != 0:
        raise InputError(f"{key!r} must be a whole number, not {value!r}")
    return int(value)
