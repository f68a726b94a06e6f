"""Audio to MIDI by optimal spectral transportation. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ost_transcribe.calibration.run import calibrate
    from ost_transcribe.errors import InputError
    from ost_transcribe.evaluation.compare import evaluate
    from ost_transcribe.music.notes import Note, NoteEvent
    from ost_transcribe.music.piece import Part
    from ost_transcribe.pipeline import Transcriber, read, transcribe
    from ost_transcribe.settings import Settings
    from ost_transcribe.transcription import Transcription

__all__ = [
    "InputError",
    "Note",
    "NoteEvent",
    "Part",
    "Settings",
    "Transcriber",
    "Transcription",
    "calibrate",
    "evaluate",
    "read",
    "transcribe",
]

_MODULES = {
    "InputError": "errors",
    "Note": "music.notes",
    "NoteEvent": "music.notes",
    "Part": "music.piece",
    "Settings": "settings",
    "Transcriber": "pipeline",
    "Transcription": "transcription",
    "calibrate": "calibration.run",
    "evaluate": "evaluation.compare",
    "read": "pipeline",
    "transcribe": "pipeline",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not wait for NumPy."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
