"""Two systems side by side, on the files that both were scored on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from ost_transcribe.evaluation.results import Evaluation, FolderEvaluation, gathered, nested
from ost_transcribe.evaluation.spread import Spread
from ost_transcribe.evaluation.spreadsheet import save_csv


@dataclass(frozen=True)
class Difference:
    """One score's means over the same files, and how B minus A varies among them."""

    a: float
    b: float
    spread: Spread
    a_wins: int
    b_wins: int

    @classmethod
    def of(cls, pairs: list[tuple[float, float]]) -> "Difference":
        gains = [b - a for a, b in pairs]
        a, b = map(fmean, zip(*pairs, strict=True))
        return cls(a, b, Spread.of(gains), sum(g < 0 for g in gains), sum(g > 0 for g in gains))

    def to_dict(self) -> dict[str, Any]:
        spread = self.spread.to_dict()
        means = {"a": self.a, "b": self.b, "difference": spread.pop("mean")}
        return means | spread | {"a_wins": self.a_wins, "b_wins": self.b_wins}


@dataclass(frozen=True)
class SystemComparison:
    a: Evaluation
    b: Evaluation

    @cached_property
    def files(self) -> dict[str, dict[str, tuple[float, float]]]:
        """A's and B's figures for each file that both have, by the name of the score."""
        a_files, b_files = self.a.by_file(), self.b.by_file()
        if not isinstance(self.a, FolderEvaluation):
            b_files = dict.fromkeys(a_files, self.b)
        shared = {
            name: (a_files[name].figures, b_files[name].figures)
            for name in a_files
            if name in b_files
        }
        return {
            name: {score: (a[score], b[score]) for score in a if score in b}
            for name, (a, b) in shared.items()
        }

    @cached_property
    def differences(self) -> dict[str, Difference]:
        return {name: Difference.of(pairs) for name, pairs in gathered(self.files.values()).items()}

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.a.warnings, *self.b.warnings)))

    @property
    def failures(self) -> list[str]:
        return list(dict.fromkeys((*self.a.failures, *self.b.failures)))

    @property
    def left_out(self) -> list[str]:
        """A line for each file that was not compared."""
        alone = [
            f"only {system} has it, not compared: {name}"
            for system, each in (("A", self.a), ("B", self.b))
            if isinstance(each, FolderEvaluation)
            for name in each.files
            if name not in self.files
        ]
        return [*dict.fromkeys((*self.a.left_out, *self.b.left_out)), *alone]

    def to_dict(self) -> dict[str, Any]:
        """Return what `evaluate --json` prints."""
        differences = {name: difference.to_dict() for name, difference in self.differences.items()}
        return {
            "differences": nested(differences),
            "files": {name: nested(self._row(name)) for name in self.files},
            "a": self.a.to_dict(),
            "b": self.b.to_dict(),
        }

    def save_csv(self, path: str | Path, *, force: bool = False) -> None:
        """Write a row for each file, with A's and B's figures and B minus A."""
        save_csv(Path(path), {name: self._row(name) for name in self.files}, force=force)

    def _row(self, name: str) -> dict[str, float]:
        return {
            f"{score}.{part}": value
            for score, (a, b) in self.files[name].items()
            for part, value in (("a", a), ("b", b), ("difference", b - a))
        }
