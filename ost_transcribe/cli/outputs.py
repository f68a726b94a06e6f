"""Checking, writing and summing up the outputs of one transcription."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ost_transcribe.cli.console import counted
from ost_transcribe.errors import InputError
from ost_transcribe.formats.suffixes import encoder_for
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.system.output import check_writable

if TYPE_CHECKING:
    from ost_transcribe.transcription import Transcription


def option_files(options: dict[str, Any]) -> list[Path]:
    """Return the inputs that the options may name."""
    return [Path(options[name]) for name in ("dictionary", "model") if options.get(name)]


def check_outputs(outputs: Sequence[Path], *, force: bool, inputs: Iterable[Path]) -> None:
    inputs, seen = list(inputs), set()
    for path in outputs:
        check_writable(path, force=force, inputs=inputs)
        encoder_for(path)
        if (place := os.path.realpath(path)) in seen:
            raise InputError(f"{path}: given twice as an output")
        seen.add(place)


def save_each(
    transcription: Transcription, outputs: Iterable[Path], *, force: bool
) -> dict[Path, str]:
    """Write all that can be written, and return why each of the others could not."""
    refusals = {}
    for path in outputs:
        try:
            transcription.save(path, force=force)
        except InputError as error:
            refusals[path] = str(error)
    return refusals


def summary(transcription: Transcription, outputs: Sequence[Path], *details: str) -> str:
    grid, key = transcription.grid, transcription.key
    facts = ", ".join(
        [
            _notes_by_part(transcription),
            *([counted(len(transcription.chords), "chord")] if transcription.chords else []),
            *([f"{grid.bpm:.0f} BPM in {grid.metre}"] if grid else []),
            *([str(key)] if key else []),
            *details,
        ]
    )
    return f"{facts}; wrote {', '.join(map(str, outputs))}" if outputs else facts


def _notes_by_part(transcription: Transcription) -> str:
    parts = [part for part in transcription.parts if part.notes]
    total = counted(sum(len(part.notes) for part in parts), "note")
    match parts:
        case []:
            return "no notes found"
        case [part]:
            return total if part.instrument == UNNAMED else f"{total} ({part.name})"
    return f"{total} ({', '.join(f'{part.name} {len(part.notes):,}' for part in parts)})"


def tuning(transcription: Transcription) -> str:
    return f"A = {transcription.tuning_hz:.1f} Hz"
