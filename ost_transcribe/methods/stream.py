"""Samples to activations in blocks of a fixed size, whatever sizes the samples arrive in."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import FRAME_SAMPLES, HOP_SAMPLES, hz_to_pitch, split_frames
from ost_transcribe.audio.tuning import TuningEstimator
from ost_transcribe.methods.activations import Activations, Method
from ost_transcribe.music.pitch import A4_PITCH, STANDARD_A4_HZ

LEAD_IN_FRAMES = 8
"""Silent frames before the start, so that a note on the first sample has an attack."""


@dataclass(frozen=True)
class Buffering:
    """How much is gathered before each stage acts: a trade of delay for accuracy and speed."""

    block_frames: int
    tuning_lookahead_blocks: int
    tracker_lookahead_frames: int


FILE_BUFFERING = Buffering(block_frames=400, tuning_lookahead_blocks=4, tracker_lookahead_frames=4)
LIVE_BUFFERING = Buffering(block_frames=2, tuning_lookahead_blocks=0, tracker_lookahead_frames=1)


class ActivationStream:
    """Yields the activations of consecutive frames, from `-LEAD_IN_FRAMES` on."""

    def __init__(
        self, method: Method, buffering: Buffering, *, a4_hz: float | None, threads: int
    ) -> None:
        self._method, self._buffering, self._fixed_a4_hz = method, buffering, a4_hz
        self._samples = np.zeros(FRAME_SAMPLES // 2 + LEAD_IN_FRAMES * HOP_SAMPLES, np.float32)
        self._tuner = TuningEstimator()
        self._tunings_used: defaultdict[float, float] = defaultdict(float)
        self._unanalysed: deque[Floats] = deque()
        self._level = LevelFollower()
        self._context: list[Floats] = []
        self._finished_context_frames = 0
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None
        self._most_pending = threads + 1
        self._pending: deque[Future[Activations]] = deque()

    @property
    def a4_hz(self) -> float:
        """The tuning that most of the sound so far was analysed in."""
        return max(self._tunings_used, key=self._tunings_used.__getitem__, default=STANDARD_A4_HZ)

    def push(self, samples: Floats) -> Iterator[Activations]:
        self._samples = np.concatenate([self._samples, samples])
        while (
            len(self._samples) >= FRAME_SAMPLES + (self._buffering.block_frames - 1) * HOP_SAMPLES
        ):
            self._take_block(self._buffering.block_frames)
            if len(self._unanalysed) > self._buffering.tuning_lookahead_blocks:
                yield from self._activate_block()

    def finish(self) -> Iterator[Activations]:
        """Yield the rest, up to a few frames past the last sample."""
        silence = (
            FRAME_SAMPLES // 2
            + (self._method.lookahead_frames + self._buffering.tracker_lookahead_frames + 2)
            * HOP_SAMPLES
        )
        yield from self.push(np.zeros(silence, np.float32))
        if len(self._samples) >= FRAME_SAMPLES:
            self._take_block(self._buffering.block_frames)
        while self._unanalysed:
            yield from self._activate_block()
        while self._pending:
            yield self._pending.popleft().result()
        if self._pool:
            self._pool.shutdown()
            self._method.free_memory()  # each thread took its own, and the parts need the room

    def _take_block(self, most_frames: int) -> None:
        frames = split_frames(self._samples)[:most_frames]
        self._samples = self._samples[len(frames) * HOP_SAMPLES :]
        if self._fixed_a4_hz is None:
            self._tuner.listen(frames)
        self._unanalysed.append(frames)

    def _activate_block(self) -> Iterator[Activations]:
        a4_hz = self._fixed_a4_hz or self._tuner.settle()
        spectra, peaks_db = self._method.analyse(self._unanalysed.popleft(), a4_hz)
        self._tunings_used[a4_hz] += 10 ** (float(peaks_db.mean()) / 40)
        tuning_semitones = np.full(len(spectra), hz_to_pitch(a4_hz) - A4_PITCH)
        stretch = [spectra, self._level.follow(peaks_db), peaks_db, tuning_semitones]
        if self._context:
            stretch = [np.concatenate(pair) for pair in zip(self._context, stretch, strict=True)]
        spectra, level_db, peaks_db, tuning_semitones = stretch
        first = self._finished_context_frames
        last = max(len(spectra) - self._method.lookahead_frames, first)
        kept_from = max(last - self._method.history_frames, 0)
        self._context = [values[kept_from:] for values in stretch]
        self._finished_context_frames = last - kept_from

        def activate() -> Activations:
            activations = self._method.activate(spectra, level_db, a4_hz)
            activations |= {"peak_db": peaks_db, "tuning_semitones": tuning_semitones}
            return {name: values[first:last] for name, values in activations.items()}

        if self._pool is None:
            yield activate()
            return
        self._pending.append(self._pool.submit(activate))
        if len(self._pending) > self._most_pending:
            yield self._pending.popleft().result()
