"""The batch loop: what is due, who works on it, and writing what comes back."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from ost_transcribe.batch.fingerprints import (
    Source,
    chosen_options,
    digest,
    digest_of,
    program_digest,
)
from ost_transcribe.batch.plan import output_stems
from ost_transcribe.batch.record import RECORD_NAME, Record, Standing, locked
from ost_transcribe.batch.task import Result, make_outputs
from ost_transcribe.batch.version_1 import former_options_digests
from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.formats.suffixes import encoder_for, is_audio
from ost_transcribe.pipeline import Transcriber
from ost_transcribe.settings import Settings, with_implied_options
from ost_transcribe.system.folders import visible_files
from ost_transcribe.system.output import check_writable, write_atomically

_OBSTACLES = {
    Standing.ANOTHERS: "holds the notes of another recording",
    Standing.FOREIGN: "exists, and is not as a batch left it",
}


@dataclass
class BatchReport:
    """The counts are of recordings. One that lacks any of its outputs has failed."""

    recordings: int = 0
    written: int = 0
    up_to_date: int = 0
    failed: int = 0
    audio_s: float = 0.0
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def fail(self, reasons: Iterable[str]) -> None:
        self.failed += 1
        self.failures += reasons


@dataclass(frozen=True)
class _Task:
    source: Source
    names: Sequence[str]
    obstacles: Sequence[str]
    """Why the recording's other outputs cannot be written."""


class Batch:
    """Making one checks the folders and the options, before any work is done."""

    def __init__(
        self,
        folder: Path,
        output: Path,
        *,
        suffixes: Sequence[str] = (".mid",),
        force: bool = False,
        **options: Any,
    ) -> None:
        options = with_implied_options(options, suffixes)
        self._settings = settings = Settings(**options)
        Transcriber(replace(settings, bends=False))
        for suffix in suffixes:
            encoder_for(Path(f"output{suffix}"))
        unreadable: list[str] = []
        self._found = [
            *filter(is_audio, visible_files(folder, skipping=output, failures=unreadable))
        ]
        if not self._found:
            raise InputError(unreadable[0] if unreadable else f"{folder}: holds no audio files")
        with blame(output):
            output.mkdir(parents=True, exist_ok=True)
        check_writable(output / RECORD_NAME, force=True)
        self._folder, self._output, self._force = folder, output, force
        self._suffixes = list(dict.fromkeys(suffixes))
        # Workers on other machines have another working folder.
        model = settings.model and Path(settings.model).absolute()
        dictionary = load_dictionary(settings.dictionary)
        self._options = options | {"model": model, "dictionary": dictionary}
        self.report = BatchReport(failed=len(unreadable), failures=unreadable)

    def run(
        self,
        executor: Executor,
        *,
        slots: Callable[[], int],
        progress: Callable[[int, int], None] | None = None,
    ) -> BatchReport:
        """Do what is missing or changed, with at most `slots()` recordings under way."""
        with locked(self._output):
            tasks = self._due_tasks(self._survey())
            # A worker's death also fails whatever else it held, so those are tried again alone.
            suspects = self._work(tasks, executor, slots, progress)
            for task in self._work(iter(suspects), executor, lambda: min(slots(), 1), progress):
                self.report.fail([f"{task.source.path}: the worker process died", *task.obstacles])
        return self.report

    def _survey(self) -> dict[str, Source]:
        """Read the record, and return the recordings by the stem of their outputs."""
        settings = self._settings
        options_digest = digest_of(program_digest(), sorted(chosen_options(settings).items()))
        former_digests = former_options_digests(settings)
        self._record = Record(self._output, self._folder, options_digest, former_digests)
        recordings = [p for p in self._found if not (p.suffix == ".wav" and self._record.wrote(p))]
        self.report.recordings = len(recordings)
        given = [
            path for path in (settings.model, settings.dictionary) if isinstance(path, str | Path)
        ]
        self._inputs = {os.path.realpath(path) for path in [*recordings, *given]}
        sources = {}
        names = {path: path.relative_to(self._folder).as_posix() for path in recordings}
        for path, stem in output_stems(names).items():
            try:
                with blame(path):
                    sources[stem] = Source.at(path, names[path])
            except InputError as error:
                self.report.fail([str(error)])
        self._record.recognise_moves(
            {stem + suffix: source for stem, source in sources.items() for suffix in self._suffixes}
        )
        return sources

    def _due_tasks(self, sources: dict[str, Source]) -> Iterator[_Task]:
        for stem, source in sources.items():
            due, obstacles = [], []
            for name in (stem + suffix for suffix in self._suffixes):
                try:
                    standing = self._standing(name, source)
                except InputError as error:
                    obstacles.append(str(error))
                    continue
                if standing is Standing.EDITED and not self._force:
                    self.report.warnings.append(f"{self._output / name}: edited since, and kept")
                elif standing is not Standing.CURRENT:
                    due.append(name)
            if due:
                yield _Task(source, due, obstacles)
            elif obstacles:
                self.report.fail(obstacles)
            else:
                self.report.up_to_date += 1

    def _standing(self, name: str, source: Source) -> Standing:
        path = self._output / name
        with blame(path):
            standing = self._record.standing(name, source)
            if standing is not Standing.MISSING and os.path.realpath(path) in self._inputs:
                raise InputError("is an input, and cannot also be an output")
            if standing in _OBSTACLES and not self._force:
                raise InputError(f"{_OBSTACLES[standing]}; --force replaces it")
        return standing

    def _work(
        self,
        tasks: Iterator[_Task],
        executor: Executor,
        slots: Callable[[], int],
        progress: Callable[[int, int], None] | None,
    ) -> list[_Task]:
        """Do the tasks, and return those whose worker died."""
        running: dict[Future[Result], _Task] = {}
        finished: list[tuple[Future[Result], _Task]] = []
        lost, report = [], self.report
        while True:
            # Hand out new work first, so that no worker waits for the disk.
            for task in islice(tasks, max(slots() - len(running), 0)):
                outputs = [self._output / name for name in task.names]
                arguments = (task.source.path.absolute(), outputs, self._options, program_digest())
                running[executor.submit(make_outputs, *arguments)] = task
            for future, task in finished:
                if isinstance(future.exception(), BrokenExecutor):
                    lost.append(task)
                else:
                    self._collect(future, task)
            if progress:
                progress(report.written + report.up_to_date + report.failed, report.recordings)
            if not running:
                return lost
            done, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            finished = [(future, running.pop(future)) for future in done]

    def _collect(self, future: Future[Result], task: _Task) -> None:
        try:
            result = future.result()
        except InputError as error:
            result = Result(refusals=[str(error)])
        except Exception as error:  # whatever one file does, the others must finish
            result = Result(refusals=[f"{task.source.path}: {type(error).__name__}: {error}"])
        failures = [*task.obstacles, *result.refusals]
        for path, contents in result.contents.items():
            try:
                self._write(path, contents, task.source)
            except InputError as error:
                failures.append(str(error))
        self.report.audio_s += result.audio_s
        self.report.warnings += [f"{task.source.path}: {text}" for text in result.warnings]
        if failures:
            self.report.fail(failures)
        else:
            self.report.written += 1

    def _write(self, path: Path, contents: bytes, source: Source) -> None:
        name = path.relative_to(self._output).as_posix()
        # Look again: someone may have edited the file while the worker was busy.
        replaceable = self._force or self._standing(name, source) is Standing.OUTDATED
        with blame(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        self._record.add(name, source, digest(contents))
        write_atomically(path, contents, force=replaceable)
