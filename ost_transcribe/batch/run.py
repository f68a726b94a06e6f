"""The batch loop. Workers only compute: this process alone records and writes."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from dataclasses import dataclass, field, fields, replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from ost_transcribe.batch.plan import plan_outputs
from ost_transcribe.batch.record import RECORD_NAME, Record, Standing, digest
from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.dictionary_file import encode_dictionary, load_dictionary
from ost_transcribe.formats.suffixes import encoder_for
from ost_transcribe.methods.learned.model import model_path
from ost_transcribe.pipeline import Transcriber, transcribe
from ost_transcribe.settings import Settings, with_implied_options
from ost_transcribe.system.output import check_writable, write_atomically


@dataclass
class BatchReport:
    recordings: int = 0
    written: int = 0
    up_to_date: int = 0
    audio_s: float = 0.0
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def done(self) -> int:
        return self.written + self.up_to_date + len(self.failures)


@dataclass(frozen=True)
class _Task:
    recording: Path
    name: str
    recipe: str


@dataclass(frozen=True)
class _Result:
    contents: bytes
    audio_s: float
    warnings: tuple[str, ...]


class Batch:
    """Making one checks the folders and the options, before any work is done."""

    def __init__(
        self,
        folder: Path,
        output: Path,
        *,
        suffix: str = ".mid",
        force: bool = False,
        **options: Any,
    ) -> None:
        options = with_implied_options(options, [suffix])
        settings = Settings(**options)
        Transcriber(replace(settings, bends=False))
        encoder_for(Path(f"output{suffix}"))
        unreadable: list[str] = []
        self._names = plan_outputs(folder, output, suffix, unreadable)
        if not self._names:
            raise InputError(unreadable[0] if unreadable else f"{folder}: holds no audio files")
        with blame(output):
            output.mkdir(parents=True, exist_ok=True)
        check_writable(output / RECORD_NAME, force=True)
        self._output, self._force, self._record = output, force, Record(output)
        # Workers on other machines have another working folder.
        model = settings.model and Path(settings.model).absolute()
        dictionary = load_dictionary(settings.dictionary)
        self._options = options | {"model": model, "dictionary": dictionary}
        self._settings_digest = _settings_digest(settings)
        self._inputs = {path.resolve() for path in self._names}
        self._inputs |= {
            Path(given).resolve()
            for given in (model, settings.dictionary)
            if isinstance(given, str | Path)
        }
        self.report = BatchReport(recordings=len(self._names), failures=unreadable)

    def run(
        self,
        executor: Executor,
        *,
        slots: Callable[[], int],
        progress: Callable[[int, int], None] | None = None,
    ) -> BatchReport:
        """Do what is missing or changed, with at most `slots()` recordings under way."""
        tasks = self._due_tasks()
        running: dict[Future[_Result], _Task] = {}
        finished: list[tuple[Future[_Result], _Task]] = []
        while True:
            # Hand out new work first, so that no worker waits for the disk.
            for task in islice(tasks, max(slots() - len(running), 0)):
                arguments = (task.recording.absolute(), Path(task.name), self._options)
                running[executor.submit(_transcribe_one, *arguments)] = task
            for future, task in finished:
                self._collect(future, task)
            if progress:
                progress(self.report.done, self.report.recordings)
            if not running:
                return self.report
            done, _ = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            finished = [(future, running.pop(future)) for future in done]

    def _due_tasks(self) -> Iterator[_Task]:
        for recording, name in self._names.items():
            try:
                with blame(recording):
                    status = recording.stat()
                facts = (recording.name, status.st_size, status.st_mtime_ns, self._settings_digest)
                task = _Task(recording, name, digest(ascii(facts).encode()))
                standing = self._standing(task)
            except InputError as error:
                self.report.failures.append(str(error))
                continue
            if standing is Standing.CURRENT or (standing is Standing.EDITED and not self._force):
                self.report.up_to_date += 1
                if standing is Standing.EDITED:
                    self.report.warnings.append(f"{self._output / name}: edited since, and kept")
            else:
                yield task

    def _standing(self, task: _Task) -> Standing:
        path = self._output / task.name
        with blame(path):
            standing = self._record.standing(task.name, task.recipe)
            if standing is not Standing.MISSING and path.resolve() in self._inputs:
                raise InputError("is an input, and cannot also be an output")
            if standing is Standing.FOREIGN and not self._force:
                raise InputError("exists, and is not as a batch left it; --force replaces it")
        return standing

    def _collect(self, future: Future[_Result], task: _Task) -> None:
        try:
            result = future.result()
            self._write(task, result.contents)
        except InputError as error:
            self.report.failures.append(str(error))
        except BrokenExecutor:
            self.report.failures.append(f"{task.recording}: the worker process died")
        except Exception as error:  # whatever one file does, the others must finish
            self.report.failures.append(f"{task.recording}: {type(error).__name__}: {error}")
        else:
            self.report.written += 1
            self.report.audio_s += result.audio_s
            self.report.warnings += [f"{task.recording}: {text}" for text in result.warnings]

    def _write(self, task: _Task, contents: bytes) -> None:
        path = self._output / task.name
        # Look again: someone may have edited the file while the worker was busy.
        replaceable = self._force or self._standing(task) is Standing.OUTDATED
        with blame(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
        self._record.add(task.name, task.recipe, contents)
        write_atomically(path, contents, force=replaceable)


def _transcribe_one(recording: Path, name: Path, options: dict[str, Any]) -> _Result:
    transcription = transcribe(recording, threads=1, **options)
    audio_s = transcription.duration_s - transcription.start_s
    return _Result(transcription.encode(name), audio_s, transcription.warnings)


def _settings_digest(settings: Settings) -> str:
    """Return a digest of all that decides the notes, with files counted by their contents."""
    chosen = {
        option.name: getattr(settings, option.name)
        for option in fields(settings)
        if getattr(settings, option.name) != option.default
    }
    chosen["dictionary"] = digest(encode_dictionary(load_dictionary(settings.dictionary)))
    if settings.method == "learned":
        chosen["model"] = digest(model_path(settings.model).read_bytes())
    return digest(ascii((version("ost-transcribe"), sorted(chosen.items()))).encode())
