"""Where live samples come from. A source fills a queue from a thread of its own."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, Queue
from types import ModuleType
from typing import Any

import numpy as np

from ost_transcribe.errors import InputError

_MOST_BLOCKS = 500
_READ_BYTES = 1 << 14
_BLOCK_S = 0.01
_SILENT_DEVICE_S = 3.0
_POLL_S = 0.1


@dataclass(frozen=True)
class Block:
    samples: np.ndarray
    lost_before: int = 0
    """Samples that an overrun dropped just before these."""


class Source:
    """`next_block` gives None after a moment of nothing, and raises EOFError at the end."""

    def __init__(self, rate_hz: int, *, patience_s: float = np.inf) -> None:
        self.rate_hz = rate_hz
        self.queue: Queue[Block | None] = Queue(_MOST_BLOCKS)
        self._patience_s, self._waited_s = patience_s, 0.0

    def next_block(self) -> Block | None:
        try:
            block = self.queue.get(timeout=_POLL_S)
        except Empty:
            self._waited_s += _POLL_S
            if self._waited_s > self._patience_s:
                raise InputError("the input device stopped delivering sound") from None
            return None
        if block is None:
            raise EOFError
        self._waited_s = 0.0
        return block


@contextmanager
def standard_input(rate_hz: int) -> Iterator[Source]:
    """Yield raw signed 16-bit little-endian mono samples. A full queue makes the writer wait."""
    source, descriptor = Source(rate_hz), sys.stdin.fileno()

    def read() -> None:
        odd_byte = b""
        try:
            # Unbuffered, since a buffered read would wait for more, and hold a lock at exit.
            while data := os.read(descriptor, _READ_BYTES):
                data = odd_byte + data
                odd_byte = data[len(data) - len(data) % 2 :]
                source.queue.put(Block(np.frombuffer(data, "<i2", len(data) // 2)))
        finally:
            source.queue.put(None)

    threading.Thread(target=read, daemon=True).start()
    yield source


@contextmanager
def microphone(device: str | None, rate_hz: int | None) -> Iterator[Source]:
    """Yield the input device that has this number or name, or else the default one."""
    sounddevice = _sounddevice()
    wanted = int(device) if device and device.isdecimal() else device
    try:
        rate_hz = rate_hz or round(sounddevice.query_devices(wanted, "input")["default_samplerate"])
        source = Source(rate_hz, patience_s=_SILENT_DEVICE_S)
        stream = sounddevice.InputStream(
            rate_hz,
            round(_BLOCK_S * rate_hz),
            wanted,
            1,
            "float32",
            2 * _BLOCK_S,
            callback=Capture(source),
        )
        stream.start()
    except (sounddevice.PortAudioError, ValueError) as error:
        which = f"the input device {device}" if device else "a default input device"
        raise InputError(
            f"cannot open {which} ({error}); see --list-devices, or use --stdin"
        ) from None
    try:
        yield source
    finally:
        stream.abort()
        stream.close()


class Capture:
    """The audio driver's callback. It must never wait, so it counts what it has to drop."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._lost = 0
        self._expected_s: float | None = None

    def __call__(self, samples: np.ndarray, count: int, clock: Any, status: Any) -> None:
        captured_s = clock.inputBufferAdcTime or time.monotonic()
        if status.input_overflow and self._expected_s is not None:
            self._lost += max(round((captured_s - self._expected_s) * self._source.rate_hz), 1)
        self._expected_s = captured_s + count / self._source.rate_hz
        if self._source.queue.full():
            self._lost += count
        else:
            self._source.queue.put(Block(samples[:, 0].copy(), self._lost))
            self._lost = 0


def input_devices() -> list[str]:
    return [
        f"{device['index']:3}  {device['name']} ({device['default_samplerate']:.0f} Hz)"
        for device in _sounddevice().query_devices()
        if device["max_input_channels"]
    ]


def _sounddevice() -> ModuleType:
    try:
        import sounddevice
    except ImportError:
        raise InputError(
            "a microphone needs sounddevice: install the extra, ost-transcribe[live]"
        ) from None
    except OSError:
        raise InputError(
            "a microphone needs PortAudio: install it (libportaudio2), or use --stdin"
        ) from None
    return sounddevice
