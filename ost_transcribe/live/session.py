"""Feeding a source to a `Transcriber`, until it ends or is told to stop."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Generic, TypeVar

import numpy as np

from ost_transcribe.errors import InputError
from ost_transcribe.live.sources import Source
from ost_transcribe.music.notes import LONGEST_RECORDING_S, NoteEvent
from ost_transcribe.pipeline import Transcriber
from ost_transcribe.system.processors import single_threaded_blas

T = TypeVar("T")
Listener = Callable[[NoteEvent], None]


class Session:
    """Whatever ends it, every note that started is ended, and the transcriber holds the take."""

    def __init__(
        self, transcriber: Transcriber, listeners: Sequence[Listener], warn: Callable[[str], None]
    ) -> None:
        self.stop = Event()
        self.failure: Exception | None = None
        self._transcriber = transcriber
        self._listeners = [_Relay(listener, self._fail) for listener in listeners]
        self._warnings = _Relay(warn, self._fail)

    def run(self, source: Source) -> None:
        """Return when the take is whole. The listeners may still be behind."""
        with single_threaded_blas():
            try:
                self._listen(source)
            except EOFError:
                pass
            except InputError as error:
                self._fail(error)
            self._tell(self._transcriber.flush())

    def wait_for_listeners(self) -> None:
        for listener in self._listeners:
            listener.close()
        self._warnings.close()

    def _listen(self, source: Source) -> None:
        heard, rate_hz = 0, source.rate_hz
        while not self.stop.is_set():
            if (block := source.next_block()) is None:
                continue
            lost = block.lost_before
            if heard + lost + len(block.samples) > LONGEST_RECORDING_S * rate_hz:
                raise InputError(f"reached the limit of {LONGEST_RECORDING_S // 3600} hours")
            if lost:
                loss = f"{lost / rate_hz:.2f} s of sound were lost"
                self._warnings.send([f"overrun at {heard / rate_hz:.1f} s: {loss}"])
            # Silence stands in for it, so that later notes keep their times.
            for done in range(0, lost, rate_hz):
                self._tell(self._transcriber.push(np.zeros(min(rate_hz, lost - done), np.float32)))
            self._tell(self._transcriber.push(block.samples))
            heard += lost + len(block.samples)

    def _tell(self, events: list[NoteEvent]) -> None:
        for listener in self._listeners if events else ():
            listener.send(events)

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, BrokenPipeError):
            self.failure = error
        self.stop.set()


class _Relay(Generic[T]):
    """Calls a receiver on a thread of its own, so that one that blocks holds up nothing else."""

    def __init__(self, receive: Callable[[T], None], fail: Callable[[Exception], None]) -> None:
        self._receive, self._fail = receive, fail
        self._thread, self._has_failed = ThreadPoolExecutor(1), False

    def send(self, items: Iterable[T]) -> None:
        self._thread.submit(self._deliver, items)

    def close(self) -> None:
        self._thread.shutdown()

    def _deliver(self, items: Iterable[T]) -> None:
        try:
            for item in () if self._has_failed else items:
                self._receive(item)
        except Exception as error:  # the others must still hear their notes end
            self._has_failed = True
            self._fail(error)
