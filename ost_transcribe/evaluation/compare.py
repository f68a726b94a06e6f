"""Evaluating one estimate, a folder of them, or two systems against each other."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, overload

from ost_transcribe.audio.opening import open_recording
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.annotation import (
    Annotation,
    read_side,
    tables_to_rename,
    without_pedal,
)
from ost_transcribe.evaluation.metrics import score
from ost_transcribe.evaluation.pairing import (
    Pair,
    Pairing,
    Side,
    kind_of,
    pair_annotations,
    side_of,
    with_sidecars,
)
from ost_transcribe.evaluation.provenance import doubts
from ost_transcribe.evaluation.results import Evaluation, FolderEvaluation
from ost_transcribe.evaluation.systems import SystemComparison
from ost_transcribe.evaluation.tolerances import Tolerances
from ost_transcribe.formats.beat_table import Beats
from ost_transcribe.formats.columns import parse_columns
from ost_transcribe.music.note_checks import check_notes
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings
from ost_transcribe.system.output import check_writable

NoteSource = str | os.PathLike[str] | Piece | Iterable[Note]
Progress = Callable[[int, int], None]


@overload
def evaluate(
    reference: NoteSource, estimate: NoteSource | None = None, **options: Any
) -> Evaluation: ...
@overload
def evaluate(
    reference: NoteSource, estimate: NoteSource, other: NoteSource, **options: Any
) -> SystemComparison: ...
def evaluate(
    reference: NoteSource,
    estimate: NoteSource | None = None,
    other: NoteSource | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Evaluation | SystemComparison:
    """Score an estimate against a reference. Folders give a `FolderEvaluation`.

    Each side is a file of notes, beats or chords, a folder, a transcription or a list of notes,
    and an estimate may be a recording. With `other`, the two estimates are compared as A and B.
    The options are `pedal`, those of `Tolerances` and, for recordings, those of `transcribe`.
    """
    judge, truth = _Judge(options, progress), _checked(reference)
    first = judge.evaluate(truth, None if estimate is None else _checked(estimate))
    if other is None:
        return first
    comparison = SystemComparison(first, judge.evaluate(truth, _checked(other)))
    if not comparison.files:
        raise InputError(f"{estimate} and {other} have no scored file in common")
    return comparison


def check_not_read(output: Path, sources: list[Path]) -> None:
    """Refuse to replace a file that evaluating these files or folders would read."""
    reference, *estimates = sources
    if not reference.is_dir():
        read = with_sidecars(reference, without=None).files
    else:
        pairings = [pair_annotations(reference, each) for each in (*estimates, None)]
        sides = (s for each in pairings for p in each.pairs for s in (p.reference, p.estimate))
        read = [path for side in sides for path in side.files]
    check_writable(output, force=True, inputs=read)


class _Judge:
    def __init__(self, options: dict[str, Any], progress: Progress | None) -> None:
        names = {field.name for field in fields(Tolerances)} & options.keys()
        self._tolerances = Tolerances(**{name: options.pop(name) for name in names})
        self._pedal = bool(options.pop("pedal", True))
        self._options, self._settings, self._progress = options, Settings(**options), progress
        self._renamed: set[Path] = set()
        if self._settings.columns:
            parse_columns(self._settings.columns)

    def evaluate(self, reference: Path | Piece, estimate: Path | Piece | None) -> Evaluation:
        if isinstance(reference, Path) and reference.is_dir():
            if isinstance(estimate, Piece):
                raise InputError(f"{reference} is a folder, so the estimate must be one too")
            return self._score_folders(reference, estimate)
        if estimate is None:
            raise InputError("give an estimate to score, or a folder of recordings with references")
        path = estimate if isinstance(estimate, Path) else None
        if path and path.is_dir():
            raise InputError(f"{path} is a folder, so the reference must be one too")
        ours = with_sidecars(reference, without=path) if isinstance(reference, Path) else Side()
        is_written = path and kind_of(path) not in ("audio", None)
        pair = Pair("", ours, side_of(path) if path and is_written else Side(), None)
        self._choose_renamed([pair])
        truth = self._read(ours) if isinstance(reference, Path) else Annotation(reference, Beats())
        if isinstance(estimate, Piece):
            return self._score(truth, Annotation.of_estimate(estimate))
        return self._score(
            truth, self._estimate(pair.estimate, None if is_written else path, truth)
        )

    def _score_folders(self, references: Path, estimates: Path | None) -> FolderEvaluation:
        pairing = pair_annotations(references, estimates)
        if not pairing.pairs:
            raise InputError(_no_pairs_message(references, pairing))
        self._choose_renamed(pairing.pairs)
        files, failures = {}, []
        for done, pair in enumerate(pairing.pairs, 1):
            try:
                files[pair.name] = self._score_pair(pair)
            except InputError as error:
                failures.append(str(error))
            if self._progress:
                self._progress(done, len(pairing.pairs))
        if not files:
            raise InputError(failures[0])
        return FolderEvaluation.of(
            files, unpaired=pairing.unpaired, own_outputs=pairing.own_outputs, failures=failures
        )

    def _score_pair(self, pair: Pair) -> Evaluation:
        truth = self._read(pair.reference)
        evaluation = self._score(truth, self._estimate(pair.estimate, pair.recording, truth))
        assert evaluation.comparison is not None
        doubted = doubts(pair, evaluation.comparison, truth.piece.chords)
        return replace(evaluation, warnings=(*evaluation.warnings, *doubted))

    def _score(self, reference: Annotation, estimate: Annotation) -> Evaluation:
        span = self._settings.start, self._settings.end
        sides = [reference, estimate]
        if not self._pedal:
            sides = [replace(side, piece=without_pedal(side.piece)) for side in sides]
        evaluation = score(sides[0].excerpt(*span), sides[1].excerpt(*span), self._tolerances)
        warnings = (*evaluation.warnings, *reference.piece.warnings, *estimate.piece.warnings)
        return replace(evaluation, warnings=warnings)

    def _choose_renamed(self, pairs: list[Pair]) -> None:
        if self._settings.columns:
            self._renamed = tables_to_rename(
                [path for pair in pairs for path in pair.reference.notes],
                [path for pair in pairs for path in pair.estimate.notes],
            )

    def _read(self, side: Side) -> Annotation:
        columns = self._settings.columns
        return read_side(side, columns=columns, renamed=self._renamed, pedal=self._pedal)

    def _estimate(self, side: Side, recording: Path | None, truth: Annotation) -> Annotation:
        """Return the estimate's files or, where it has none, the recording's transcription."""
        if recording and not side.files:
            return Annotation.of_estimate(self._transcribe(recording, truth))
        written, sound = self._read(side), None
        with suppress(InputError):  # the sound is only for the report, which can do without
            sound = open_recording(recording, None, self._settings) if recording else None
        beats = written.beats if side.beats else Annotation.of_estimate(written.piece).beats
        return replace(written, piece=replace(written.piece, sound=sound), beats=beats)

    def _transcribe(self, recording: Path, truth: Annotation) -> Piece:
        from ost_transcribe.pipeline import transcribe

        needed: dict[str, Any] = {"chords": True} if truth.piece.chords else {}
        if truth.beats.beats_s and self._settings.tempo is None:
            needed["tempo"] = "auto"
        return transcribe(recording, **self._options | needed)


def _checked(source: NoteSource) -> Path | Piece:
    if isinstance(source, str | os.PathLike):
        if not Path(source).exists():
            raise InputError(f"{source}: no such file or folder")
        return Path(source)
    if isinstance(source, Piece):
        notes = [note for part in source.parts for note in part.notes]
    else:
        notes = list(source) if isinstance(source, Iterable) else [source]
    check_notes(notes)
    return source if isinstance(source, Piece) else Piece.of_notes(notes)


def _no_pairs_message(references: Path, pairing: Pairing) -> str:
    def named(paths: list[Path]) -> str:
        return ", ".join(str(path) for path in paths[:5]) + (", ..." if paths[5:] else "")

    message = f"{references}: no reference has a partner of the same name"
    if pairing.own_outputs:
        message += (
            "; this tool's own output is no reference unless it is named NAME.notes.SUFFIX: "
            f"{named(pairing.own_outputs)}"
        )
    return message + (f"; unpaired: {named(pairing.unpaired)}" if pairing.unpaired else "")
