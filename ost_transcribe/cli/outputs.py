"""Checking, writing and summing up the outputs of one transcription."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ost_transcribe.cli.console import counted
from ost_transcribe.errors import InputError
from ost_transcribe.formats.suffixes import encoder_for
from ost_transcribe.system.output import check_writable

if TYPE_CHECKING:
    from ost_transcribe.transcription import Transcription


def option_files(options: dict[str, Any]) -> list[Path]:
    """Return the inputs that the options may name."""
    return [Path(options[name]) for name in ("dictionary", "model") if options.get(name)]


def check_outputs(outputs: Sequence[Path], *, force: bool, inputs: Iterable[Path]) -> None:
    inputs = list(inputs)
    for index, path in enumerate(outputs):
        check_writable(path, force=force, inputs=inputs)
        encoder_for(path)
        if path.resolve() in (earlier.resolve() for earlier in outputs[:index]):
            raise InputError(f"{path}: given twice as an output")


def summary(transcription: Transcription, outputs: Sequence[Path], *details: str) -> str:
    notes = counted(len(transcription.notes), "note") if transcription.notes else "no notes found"
    grid, key = transcription.grid, transcription.key
    musical = [
        *([f"{grid.bpm:.0f} BPM in {grid.metre}"] if grid else []),
        *([str(key)] if key else []),
    ]
    facts = ", ".join([notes, f"A = {transcription.tuning_hz:.1f} Hz", *musical, *details])
    return f"{facts}; wrote {', '.join(map(str, outputs))}" if outputs else facts
