"""Samples to scores in blocks of a fixed size, so that how the samples arrive does not matter."""

from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.level import LevelFollower
from ost_transcribe.audio.spectrum import FRAME_SAMPLES, HOP_SAMPLES, split_frames
from ost_transcribe.audio.tuning import TuningEstimator
from ost_transcribe.methods.activations import Method
from ost_transcribe.music.pitch import STANDARD_A4_HZ

LEAD_IN_FRAMES = 8
"""Silent frames before the start, so that a note on the first sample has an attack."""


@dataclass(frozen=True)
class Buffering:
    block_frames: int
    tuning_lookahead_blocks: int
    tracker_lookahead_frames: int


FILE_BUFFERING = Buffering(block_frames=300, tuning_lookahead_blocks=5, tracker_lookahead_frames=4)
LIVE_BUFFERING = Buffering(block_frames=2, tuning_lookahead_blocks=0, tracker_lookahead_frames=1)


class ActivationStream:
    """Yields the scores of consecutive frames, from `-LEAD_IN_FRAMES` on."""

    def __init__(
        self, scorer: Method, buffering: Buffering, *, a4_hz: float | None, threads: int
    ) -> None:
        self._scorer, self._buffering, self._fixed_a4_hz = scorer, buffering, a4_hz
        self._samples = np.zeros(FRAME_SAMPLES // 2 + LEAD_IN_FRAMES * HOP_SAMPLES, np.float32)
        self._tuner = TuningEstimator()
        self._tunings_used: defaultdict[float, float] = defaultdict(float)
        self._unanalysed: deque[Floats] = deque()
        self._level = LevelFollower()
        self._context: tuple[Floats, Floats] | None = None
        self._scored_context_frames = 0
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None
        self._most_pending = 2 * threads
        self._pending: deque[Future[Floats]] = deque()

    @property
    def a4_hz(self) -> float:
        """The tuning that most of the sound so far was analysed in."""
        return max(self._tunings_used, key=self._tunings_used.__getitem__, default=STANDARD_A4_HZ)

    def push(self, samples: Floats) -> Iterator[Floats]:
        self._samples = np.concatenate([self._samples, samples])
        while (
            len(self._samples) >= FRAME_SAMPLES + (self._buffering.block_frames - 1) * HOP_SAMPLES
        ):
            self._take_block(self._buffering.block_frames)
            if len(self._unanalysed) > self._buffering.tuning_lookahead_blocks:
                yield from self._score_block()

    def finish(self) -> Iterator[Floats]:
        """Yield the rest, up to a few frames past the last sample."""
        silence = (
            FRAME_SAMPLES // 2
            + (self._scorer.lookahead_frames + self._buffering.tracker_lookahead_frames + 2)
            * HOP_SAMPLES
        )
        yield from self.push(np.zeros(silence, np.float32))
        if len(self._samples) >= FRAME_SAMPLES:
            self._take_block(self._buffering.block_frames)
        while self._unanalysed:
            yield from self._score_block()
        while self._pending:
            yield self._pending.popleft().result()
        if self._pool:
            self._pool.shutdown()

    def _take_block(self, most_frames: int) -> None:
        frames = split_frames(self._samples)[:most_frames]
        self._samples = self._samples[len(frames) * HOP_SAMPLES :]
        if self._fixed_a4_hz is None:
            self._tuner.listen(frames)
        self._unanalysed.append(frames)

    def _score_block(self) -> Iterator[Floats]:
        a4_hz = self._fixed_a4_hz or self._tuner.settle()
        spectra, peaks_db = self._scorer.analyse(self._unanalysed.popleft(), a4_hz)
        self._tunings_used[a4_hz] += 10 ** (float(peaks_db.mean()) / 40)
        level_db = self._level.follow(peaks_db)
        if self._context:
            spectra = np.concatenate([self._context[0], spectra])
            level_db = np.concatenate([self._context[1], level_db])
        first = self._scored_context_frames
        last = max(len(spectra) - self._scorer.lookahead_frames, first)
        kept_from = max(last - self._scorer.history_frames, 0)
        self._context = spectra[kept_from:], level_db[kept_from:]
        self._scored_context_frames = last - kept_from

        def score() -> Floats:
            return self._scorer.score(spectra, level_db, a4_hz)[first:last]

        if self._pool is None:
            yield score()
            return
        self._pending.append(self._pool.submit(score))
        if len(self._pending) > self._most_pending:
            yield self._pending.popleft().result()
