"""A finished piece as Python callers get it: one that can be saved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ost_transcribe.analysis.steps import analyse
from ost_transcribe.formats.midi_writer import to_pretty_midi
from ost_transcribe.formats.suffixes import blocks_of, encoder_for
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings, with_implied_options
from ost_transcribe.system.output import check_writable, write_atomically

if TYPE_CHECKING:
    from pretty_midi import PrettyMIDI


@dataclass(frozen=True, kw_only=True)
class Transcription(Piece):
    settings: Settings = field(default_factory=Settings, repr=False, compare=False)

    @classmethod
    def of(cls, piece: Piece, settings: Settings) -> Transcription:
        """Return the piece, analysed as the settings ask."""
        analysed = analyse(piece, settings)
        return cls(**{f.name: getattr(analysed, f.name) for f in fields(Piece)}, settings=settings)

    def encode(self, path: Path) -> bytes:
        return b"".join(self._blocks(path))

    def save(self, path: str | Path, *, force: bool = False) -> None:
        """Write the format that the suffix names. Only `force` replaces an existing file."""
        path = Path(path)
        encoder_for(path)
        check_writable(path, force=force, inputs=[self.source] if self.source else [])
        write_atomically(path, self._blocks(path), force=force)

    def to_pretty_midi(self) -> PrettyMIDI:
        return to_pretty_midi(self)

    def _blocks(self, path: Path) -> Iterator[bytes]:
        """Return the file's contents, after any analysis that its format needs and this lacks."""
        needed = replace(self.settings, **with_implied_options({}, [path.suffix]))
        return blocks_of(path, self if needed == self.settings else analyse(self, needed))
