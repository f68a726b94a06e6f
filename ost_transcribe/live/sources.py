"""Where live samples come from. A source fills a queue from a thread of its own."""

import os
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
_CLOCK_JITTER_S = 0.04
_CONFIRMING_S = 0.25
_DRIFT_FOLLOWING = 0.05  # the share of a block's lateness that is put down to the clocks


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
        self.failure = ""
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
            raise InputError(self.failure) if self.failure else EOFError
        self._waited_s = 0.0
        return block


@contextmanager
def raw_samples(descriptor: int, rate_hz: int) -> Iterator[Source]:
    """Yield raw signed 16-bit little-endian mono samples. A full queue makes the writer wait."""
    source = Source(rate_hz)

    def read() -> None:
        odd_byte = b""
        try:
            # Unbuffered, since a buffered read would wait for more, and hold a lock at exit.
            while data := os.read(descriptor, _READ_BYTES):
                data = odd_byte + data
                odd_byte = data[len(data) - len(data) % 2 :]
                source.queue.put(Block(np.frombuffer(data, "<i2", len(data) // 2)))
        except OSError as error:
            source.failure = f"standard input cannot be read: {error.strerror}"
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
    """The audio driver's callback. It must never wait, so it counts what it has to drop.

    WASAPI and DirectSound flag no overflow, so the stream's clock is compared with the samples.
    Blocks that seem late are held back until it shows whether they catch up or sound was lost.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._lost = 0
        self._expected_s: float | None = None
        self._held: list[np.ndarray] = []
        self._held_since_s = self._least_late_s = 0.0

    def __call__(self, samples: np.ndarray, count: int, clock: Any, status: Any) -> None:
        captured_s = clock.inputBufferAdcTime or time.monotonic()
        expected_s = captured_s if self._expected_s is None else self._expected_s
        late_s = captured_s - expected_s
        if not self._held:
            self._held_since_s, self._least_late_s = captured_s, late_s
        self._least_late_s = min(self._least_late_s, late_s)
        self._held.append(samples[:, 0].copy())
        self._expected_s = expected_s + count / self._source.rate_hz
        if status.input_overflow:
            self._release(lost_s=max(late_s, 1 / self._source.rate_hz))
        elif late_s < _CLOCK_JITTER_S:
            self._expected_s += _DRIFT_FOLLOWING * late_s
            self._release(lost_s=0)
        elif captured_s > self._held_since_s + _CONFIRMING_S:
            self._release(lost_s=self._least_late_s)

    def _release(self, *, lost_s: float) -> None:
        self._lost += round(lost_s * self._source.rate_hz)
        self._expected_s = (self._expected_s or 0) + lost_s
        samples, self._held = np.concatenate(self._held), []
        if self._source.queue.full():
            self._lost += len(samples)
        else:
            self._source.queue.put(Block(samples, self._lost))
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
