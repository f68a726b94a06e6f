"""The ONNX file of the learned method, with the settings that travel in it."""

import json
from dataclasses import asdict, dataclass
from functools import lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.spectrum import HOP_SAMPLES, SAMPLE_RATE_HZ
from ost_transcribe.errors import InputError, blame
from ost_transcribe.methods.activations import Activations, Thresholds
from ost_transcribe.methods.learned.bands import FrontEnd
from ost_transcribe.methods.learned.runtime import freeing_memory, open_session

METADATA_KEY = "ost-transcribe"
IS_FINAL_INPUT = "is_final"
_VERSION = 2
_VERSION_1_ACTIVATIONS = ("onset", "frame", "offset", "loudness_db")
_TIME_GRID = {"sample_rate_hz": SAMPLE_RATE_HZ, "hop_samples": HOP_SAMPLES}
_LARGEST_FILE_BYTES = 200_000_000


@dataclass(frozen=True)
class Head:
    """One of the network's two sets of outputs: `early` for live input and `final` for files."""

    history_frames: int
    lookahead_frames: int
    thresholds: Thresholds


@dataclass(frozen=True)
class ModelSettings:
    front_end: FrontEnd
    heads: dict[str, Head]

    def to_json(self) -> str:
        return json.dumps({"version": _VERSION, **_TIME_GRID, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "ModelSettings":
        fields = json.loads(text)
        if fields["version"] > _VERSION or not _TIME_GRID.items() <= fields.items():
            raise InputError("this model needs a newer ost-transcribe")
        front_end: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in fields["front_end"].items()
        }
        heads = {name: Head(**head) for name, head in fields["heads"].items()}
        return cls(FrontEnd(**front_end), heads)


class Model:
    def __init__(self, contents: bytes) -> None:
        try:
            self._session = open_session(contents)
            metadata = self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        except Exception:  # onnxruntime's errors have no common base
            raise InputError("not a model of ost-transcribe") from None
        self.settings = ModelSettings.from_json(metadata)
        self._input_names = [each.name for each in self._session.get_inputs()]
        self._output_names = [output.name for output in self._session.get_outputs()]

    def run(
        self, head: str, bands: Floats, level_db: Floats, kernel: Floats, *, frees: bool = False
    ) -> tuple[Integers, Activations, Activations]:
        """Return the rows of the pitches that may sound, their activations, and the stream's.

        The file names its outputs `head/rows/name` or `head/stream/name`, and has time last.
        A run that `frees` gives back the working memory of all the runs before it.
        """
        names = [name for name in self._output_names if name.partition("/")[0] == head]
        inputs = {"bands": bands, "level_db": level_db, "kernel": kernel}
        if IS_FINAL_INPUT in self._input_names:  # version 1 always runs both heads
            inputs[IS_FINAL_INPUT] = np.array(head == "final")
        rows, *values = self._session.run(
            ["rows", *names], inputs, freeing_memory() if frees else None
        )
        if names == [head]:  # version 1 has a single (rows, frames, 4) output for each head
            names = [f"{head}/rows/{name}" for name in _VERSION_1_ACTIVATIONS]
            values = list(np.moveaxis(values[0], -1, 0))
        groups: dict[str, Activations] = {"rows": {}, "stream": {}}
        for name, value in zip(names, values, strict=True):
            _, group, activation = name.split("/")
            groups[group][activation] = np.moveaxis(value, -1, 0)
        return rows, groups["rows"], groups["stream"]


def model_path(given: str | Path | None) -> Path:
    """Return the user's model file, or the shipped one."""
    return Path(given or str(resources.files(__package__) / "notes.onnx"))


def load_model(given: str | Path | None) -> Model:
    path = model_path(given)
    with blame(path):
        status = path.stat()
        if status.st_size > _LARGEST_FILE_BYTES:
            raise InputError("not a model of ost-transcribe")
        return _load(path.resolve(), status.st_mtime_ns)


@lru_cache(maxsize=4)
def _load(path: Path, modified_ns: int) -> Model:
    return Model(path.read_bytes())
