"""Feeding a source to a `Transcriber`, until it ends or is told to stop."""

from collections.abc import Callable, Sequence
from threading import Event

import numpy as np

from ost_transcribe.errors import InputError
from ost_transcribe.live.sources import Source
from ost_transcribe.music.notes import LONGEST_RECORDING_S, NoteEvent
from ost_transcribe.pipeline import Transcriber
from ost_transcribe.system.processors import single_threaded_blas

Listener = Callable[[NoteEvent], None]


class Session:
    """Whatever ends it, every note that started is ended, and the transcriber holds the take."""

    def __init__(
        self, transcriber: Transcriber, listeners: Sequence[Listener], warn: Callable[[str], None]
    ) -> None:
        self.stop = Event()
        self.failure: Exception | None = None
        self._transcriber, self._listeners, self._warn = transcriber, list(listeners), warn

    def run(self, source: Source) -> None:
        with single_threaded_blas():
            try:
                self._listen(source)
            except EOFError:
                pass
            except InputError as error:
                self.failure = error
            self._tell(self._transcriber.flush())

    def _listen(self, source: Source) -> None:
        heard = 0
        while not self.stop.is_set():
            if (block := source.next_block()) is None:
                continue
            if lost := block.lost_before:
                at_s, lost_s = heard / source.rate_hz, lost / source.rate_hz
                self._warn(f"overrun at {at_s:.1f} s: {lost_s:.2f} s of sound were lost")
                # Silence stands in for it, so that later notes keep their times.
                self._tell(self._transcriber.push(np.zeros(lost, np.float32)))
            self._tell(self._transcriber.push(block.samples))
            heard += lost + len(block.samples)
            if heard > LONGEST_RECORDING_S * source.rate_hz:
                raise InputError(f"reached the limit of {LONGEST_RECORDING_S // 3600} hours")

    def _tell(self, events: list[NoteEvent]) -> None:
        for listener in list(self._listeners) if events else ():
            try:
                for event in events:
                    listener(event)
            except Exception as error:  # the others must still hear their notes end
                self._listeners.remove(listener)
                self.stop.set()
                if not isinstance(error, BrokenPipeError):
                    self.failure = error
