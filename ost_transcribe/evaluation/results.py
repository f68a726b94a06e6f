"""What evaluating gives, for one file and for a folder."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.system.output import (
    PICTURE_SUFFIXES,
    check_suffix,
    check_writable,
    write_atomically,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Measure:
    precision: float
    recall: float
    f_measure: float

    @classmethod
    def from_counts(cls, hits: int, references: int, estimates: int) -> "Measure":
        if not hits:
            return cls(0.0, 0.0, 0.0)
        return cls(hits / estimates, hits / references, 2 * hits / (references + estimates))

    @classmethod
    def mean(cls, measures: Sequence["Measure"]) -> "Measure":
        return cls(*np.mean([astuple(measure) for measure in measures], axis=0).tolist())


@dataclass(frozen=True)
class Mistakes:
    """Counts of notes. An octave, early or late note is not also counted as missed and extra."""

    missed: int
    extra: int
    octave: int
    early: int
    late: int


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    note: Measure
    note_with_offset: Measure
    frame: Measure
    errors: Mistakes
    reference_notes: int
    estimated_notes: int
    comparison: Comparison | None = field(default=None, repr=False)
    """None in the mean of a folder."""
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return what `evaluate --json` prints."""
        parts = ("note", "note_with_offset", "frame", "errors")
        counts = {"reference_notes": self.reference_notes, "estimated_notes": self.estimated_notes}
        return {name: asdict(getattr(self, name)) for name in parts} | counts

    def save_plot(self, path: str | Path, *, force: bool = False) -> None:
        """Draw the hits, misses and extras, as .png or .svg."""
        from ost_transcribe.formats.pictures.canvas import encode_figure

        check_suffix(path := Path(path), PICTURE_SUFFIXES)
        check_writable(path, force=force)
        write_atomically(path, encode_figure(self._draw(), path.suffix), force=force)

    def save_report(self, path: str | Path, *, force: bool = False) -> None:
        """Write a page that shows and plays the errors. It contains the recordings."""
        from ost_transcribe.formats.html import encode_comparisons

        check_suffix(path := Path(path), (".html",))
        check_writable(path, force=force)
        rows = [
            (name, row.comparison, row.to_dict()) for name, row in self._rows() if row.comparison
        ]
        write_atomically(path, encode_comparisons(rows), force=force)

    def _rows(self) -> list[tuple[str, "Evaluation"]]:
        source = self.comparison and self.comparison.estimate.source
        return [(source.name if source else "Evaluation", self)]

    def _draw(self) -> "Figure":
        from ost_transcribe.formats.pictures.roll import draw_comparison

        assert self.comparison is not None
        return draw_comparison(self.comparison)


@dataclass(frozen=True, kw_only=True)
class FolderEvaluation(Evaluation):
    """The means over a folder's files, with the counts summed."""

    files: dict[str, Evaluation]
    unpaired: list[Path]
    failures: list[str]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "files": {name: evaluation.to_dict() for name, evaluation in self.files.items()},
            "unpaired": [str(path) for path in self.unpaired],
            "failures": self.failures,
        }

    @classmethod
    def of(
        cls, files: dict[str, Evaluation], unpaired: list[Path], failures: list[str]
    ) -> "FolderEvaluation":
        scores = list(files.values())
        return cls(
            note=Measure.mean([score.note for score in scores]),
            note_with_offset=Measure.mean([score.note_with_offset for score in scores]),
            frame=Measure.mean([score.frame for score in scores]),
            errors=Mistakes(*map(sum, zip(*(astuple(s.errors) for s in scores), strict=True))),
            reference_notes=sum(score.reference_notes for score in scores),
            estimated_notes=sum(score.estimated_notes for score in scores),
            warnings=tuple(f"{name}: {text}" for name, s in files.items() for text in s.warnings),
            files=files,
            unpaired=unpaired,
            failures=failures,
        )

    def _rows(self) -> list[tuple[str, Evaluation]]:
        return list(self.files.items())

    def _draw(self) -> "Figure":
        from ost_transcribe.formats.pictures.tally import draw_tally

        return draw_tally({name: row.comparison for name, row in self._rows() if row.comparison})
