"""The result of transcribing, as Python callers get it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ost_transcribe.formats.midi_writer import to_pretty_midi
from ost_transcribe.formats.suffixes import encoder_for
from ost_transcribe.output import check_writable, write_atomically
from ost_transcribe.piece import Piece

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI


@dataclass(frozen=True, kw_only=True)
class Transcription(Piece):
    """The notes of one recording, in time order."""

    warnings: tuple[str, ...] = ()
    """What the user should know about this result, such as that the recording was truncated."""

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the format that the suffix names. Only `force` replaces an existing file."""
        path = Path(path)
        encode = encoder_for(path)
        check_writable(path, force=force, inputs=[self.source] if self.source else [])
        write_atomically(path, encode(self), force=force)

    def to_pretty_midi(self) -> PrettyMIDI:
        return to_pretty_midi(self)
