"""Evaluating one estimate, or a folder of them."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.metrics import score_notes
from ost_transcribe.evaluation.pairing import Pair, pair_folders, read_agreed
from ost_transcribe.evaluation.results import Evaluation, FolderEvaluation
from ost_transcribe.formats.columns import parse_columns
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.suffixes import is_notes
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings

NoteSource = str | os.PathLike[str] | Piece | Iterable[Note]


def evaluate(
    reference: NoteSource,
    estimate: NoteSource | None = None,
    *,
    progress: Callable[[int, int], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Score an estimate against a reference. Folders give a `FolderEvaluation`.

    Each side is a file of notes, a folder, a transcription or a list of notes, and the estimate
    may be a recording. The options are those of `Scoring` and, for recordings, of `transcribe`.
    """
    names = {field.name for field in fields(Scoring)}
    scoring = Scoring(**{name: options.pop(name) for name in names & options.keys()})
    if scoring.columns:
        parse_columns(scoring.columns)
    judge = _Judge(scoring, options)
    ours, theirs = _as_path(reference), _as_path(estimate)
    if ours and ours.is_dir():
        if estimate is not None and theirs is None:
            raise InputError(f"{ours} is a folder, so the estimate must be one too")
        return judge.score_folders(ours, theirs, progress)
    notes = read_agreed([ours], scoring) if ours else _in_memory(reference)
    if estimate is None:
        raise InputError("give an estimate to score, or a folder of recordings with references")
    if theirs and theirs.is_dir():
        raise InputError(f"{theirs} is a folder, so the reference must be one too")
    if theirs is None:
        return judge.score(
            notes, estimate if isinstance(estimate, Piece) else _piece(_in_memory(estimate))
        )
    return judge.score_files(notes, [theirs])


class _Judge:
    def __init__(self, scoring: Scoring, options: dict[str, Any]) -> None:
        self._scoring, self._options, self._settings = scoring, options, Settings(**options)

    def score(self, reference: list[Note], estimate: Piece) -> Evaluation:
        estimate = estimate.map_parts(lambda part: replace(part, notes=self._excerpt(part.notes)))
        evaluation = score_notes(self._excerpt(reference), estimate, self._scoring)
        empty = () if evaluation.reference_notes else ("the reference holds no notes",)
        return replace(evaluation, warnings=empty)

    def score_files(
        self, reference: list[Note], estimates: list[Path], recording: Path | None = None
    ) -> Evaluation:
        if is_notes(estimates[0]):
            piece = _piece(read_agreed(estimates, self._scoring))
            sound = FileRecording(recording) if recording else None
            return self.score(reference, replace(piece, source=estimates[0], sound=sound))
        from ost_transcribe.pipeline import transcribe

        transcription = transcribe(estimates[0], **self._options)
        evaluation = self.score(reference, transcription)
        return replace(evaluation, warnings=evaluation.warnings + transcription.warnings)

    def score_folders(
        self, references: Path, estimates: Path | None, progress: Callable[[int, int], None] | None
    ) -> FolderEvaluation:
        pairs, unpaired = pair_folders(references, estimates)
        if not pairs:
            raise InputError(_no_pairs_message(references, unpaired))
        files, failures = {}, []
        for done, pair in enumerate(pairs, 1):
            try:
                files[pair.name] = self._score_pair(pair)
            except InputError as error:
                failures.append(str(error))
            if progress:
                progress(done, len(pairs))
        if not files:
            raise InputError(failures[0])
        return FolderEvaluation.of(files, unpaired, failures)

    def _score_pair(self, pair: Pair) -> Evaluation:
        return self.score_files(
            read_agreed(pair.references, self._scoring), pair.estimates, pair.recording
        )

    def _excerpt(self, notes: list[Note]) -> list[Note]:
        """Return the notes between `start` and `end`, cut as transcribing an excerpt cuts them."""
        start_s, end_s = self._settings.start, self._settings.end or math.inf
        if not start_s and end_s == math.inf:
            return notes
        return [
            replace(note, onset_s=max(note.onset_s, start_s), offset_s=min(note.offset_s, end_s))
            for note in notes
            if note.offset_s > start_s and note.onset_s < end_s
        ]


def _as_path(source: NoteSource | None) -> Path | None:
    if not isinstance(source, str | os.PathLike):
        return None
    if not Path(source).exists():
        raise InputError(f"{source}: no such file or folder")
    return Path(source)


def _piece(notes: list[Note]) -> Piece:
    return Piece.of_notes(notes)


def _in_memory(source: Any) -> list[Note]:
    notes = source.notes if isinstance(source, Piece) else list(source)
    if not all(isinstance(note, Note) for note in notes):
        raise InputError("notes in memory must be a transcription or a list of Note")
    return notes


def _no_pairs_message(references: Path, unpaired: list[Path]) -> str:
    named = ", ".join(str(path) for path in unpaired[:5]) + (", ..." if unpaired[5:] else "")
    return (
        f"{references}: no reference has a partner of the same name (this tool's own output "
        f"is never taken as a reference){'; unpaired: ' + named if named else ''}"
    )
