"""What evaluating gives, for one file and for a folder."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from ost_transcribe.evaluation.measures import Measure, Mistakes, Scores
from ost_transcribe.evaluation.spread import Spread
from ost_transcribe.evaluation.spreadsheet import save_csv
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.music.instruments import INSTRUMENTS
from ost_transcribe.system.output import (
    PICTURE_SUFFIXES,
    check_suffix,
    check_writable,
    write_atomically,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NOTE_SCORES = ("note", "note_with_offset", "frame")
_LAST_SCORES = (*(f"instruments.{name}" for name in INSTRUMENTS), "beat", "downbeat", "chords")
_NOTHING_FOUND = Measure(0.0, 0.0, 0.0)


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    scores: Scores
    """All that the reference allows. One with only drums, beats or chords has no note scores."""
    errors: Mistakes = field(default_factory=Mistakes)
    reference_notes: int = 0
    estimated_notes: int = 0
    comparison: Comparison | None = field(default=None, repr=False)
    """None in the mean of a folder."""
    warnings: tuple[str, ...] = ()
    failures: list[str] = field(default_factory=list)
    """For a folder, why each file that failed could not be scored."""

    @property
    def note(self) -> Measure:
        return self._measure("note")

    @property
    def note_with_offset(self) -> Measure:
        return self._measure("note_with_offset")

    @property
    def frame(self) -> Measure:
        return self._measure("frame")

    @property
    def figures(self) -> dict[str, float]:
        """Each score as one number, which for a `Measure` is its F-measure."""
        return {
            name: score.f_measure if isinstance(score, Measure) else score
            for name, score in self.scores.items()
        }

    @property
    def left_out(self) -> list[str]:
        """A line for each file that was not scored."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """Return what `evaluate --json` prints."""
        scores = {name: self._measure(name) for name in NOTE_SCORES} | self.scores
        plain = {name: asdict(s) if isinstance(s, Measure) else s for name, s in scores.items()}
        return nested(plain) | {"errors": asdict(self.errors)} | self._note_counts()

    def by_file(self) -> dict[str, "Evaluation"]:
        source = self.comparison and self.comparison.estimate.source
        return {source.name if source else "Evaluation": self}

    def save_csv(self, path: str | Path, *, force: bool = False) -> None:
        """Write a row for each file, with all its scores and counts."""
        save_csv(
            Path(path), {name: row._row() for name, row in self.by_file().items()}, force=force
        )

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
        files = self.by_file().items()
        rows = [(name, row.comparison, row.to_dict()) for name, row in files if row.comparison]
        write_atomically(path, encode_comparisons(rows, self.left_out), force=force)

    def _measure(self, name: str) -> Measure:
        score = self.scores.get(name)
        return score if isinstance(score, Measure) else _NOTHING_FOUND

    def _note_counts(self) -> dict[str, int]:
        return {"reference_notes": self.reference_notes, "estimated_notes": self.estimated_notes}

    def _row(self) -> dict[str, float]:
        row: dict[str, float] = {}
        for name, score in self.scores.items():
            if isinstance(score, Measure):
                row |= {f"{name}.{part}": value for part, value in asdict(score).items()}
            else:
                row[name] = score
        errors = {f"errors.{kind}": count for kind, count in asdict(self.errors).items()}
        return row | self._note_counts() | errors if "note" in self.scores else row

    def _draw(self) -> "Figure":
        from ost_transcribe.formats.pictures.roll import draw_comparison

        assert self.comparison is not None
        return draw_comparison(self.comparison)


@dataclass(frozen=True, kw_only=True)
class FolderEvaluation(Evaluation):
    """Each score's mean over the files that have it, with the counts summed."""

    files: dict[str, Evaluation]
    unpaired: list[Path]
    own_outputs: list[Path]

    @classmethod
    def of(cls, files: dict[str, Evaluation], **left_out: Any) -> "FolderEvaluation":
        rows = list(files.values())
        return cls(
            scores={name: _mean(s) for name, s in gathered(row.scores for row in rows).items()},
            errors=Mistakes(*map(sum, zip(*(astuple(row.errors) for row in rows), strict=True))),
            reference_notes=sum(row.reference_notes for row in rows),
            estimated_notes=sum(row.estimated_notes for row in rows),
            warnings=tuple(f"{name}: {text}" for name, s in files.items() for text in s.warnings),
            files=files,
            **left_out,
        )

    @cached_property
    def spread(self) -> dict[str, Spread]:
        """How each of `figures` varies from file to file."""
        values = gathered(row.figures for row in self.files.values())
        return {name: Spread.of(figures) for name, figures in values.items()}

    @property
    def left_out(self) -> list[str]:
        return [
            *(f"this tool's own output, not a reference: {path}" for path in self.own_outputs),
            *(f"no partner, not scored: {path}" for path in self.unpaired),
            *(f"failed, not scored: {failure}" for failure in self.failures),
        ]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "spread": nested({name: spread.to_dict() for name, spread in self.spread.items()}),
            "files": {name: evaluation.to_dict() for name, evaluation in self.files.items()},
            "unpaired": [str(path) for path in self.unpaired],
            "own_outputs": [str(path) for path in self.own_outputs],
            "failures": self.failures,
        }

    def by_file(self) -> dict[str, Evaluation]:
        return self.files

    def _draw(self) -> "Figure":
        from ost_transcribe.formats.pictures.tally import draw_tally

        return draw_tally(
            {name: row.comparison for name, row in self.files.items() if row.comparison}
        )


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Return `{"a.b": 1}` as `{"a": {"b": 1}}`."""
    tree: dict[str, Any] = {}
    for name, value in flat.items():
        *branches, leaf = name.split(".")
        place = tree
        for branch in branches:
            place = place.setdefault(branch, {})
        place[leaf] = value
    return tree


def gathered(rows: Iterable[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Return each score's values, from the rows that have it, in the order of the tables."""
    values: dict[str, list[Any]] = {}
    for row in rows:
        for name, value in row.items():
            values.setdefault(name, []).append(value)
    return dict(sorted(values.items(), key=lambda entry: _place(entry[0])))


def _place(name: str) -> int:
    return next((place for place, start in enumerate(_LAST_SCORES, 1) if name.startswith(start)), 0)


def _mean(scores: list[Any]) -> Measure | float:
    return Measure.mean(scores) if isinstance(scores[0], Measure) else fmean(scores)
