"""The parts played back, a block at a time, so that memory does not grow with the length."""

import struct
from collections.abc import Iterator

import numpy as np

from ost_transcribe.formats.suffixes import check_playback
from ost_transcribe.formats.synthesiser import RATE_HZ, Tone, tones_of
from ost_transcribe.music.piece import Piece

_BLOCK = 10 * RATE_HZ
_LEVEL_STEP = RATE_HZ // 20
_PEAK = 0.95 * 32_767


def encode(piece: Piece) -> bytes:
    check_playback(piece.duration_s - piece.start_s)
    return b"".join(blocks(piece))


def blocks(piece: Piece) -> Iterator[bytes]:
    """Yield a mono 16-bit file. That of an excerpt starts where the excerpt does."""
    tones = sorted(tones_of(piece), key=lambda tone: tone.start, reverse=True)
    first = round(piece.start_s * RATE_HZ)
    end = max([round(piece.duration_s * RATE_HZ), first + 1, *(tone.end for tone in tones)])
    gain = _PEAK / _loudest(tones, first, end)
    yield _header(end - first)
    sounding: list[Tone] = []
    for start in range(first, end, _BLOCK):
        stop = min(start + _BLOCK, end)
        while tones and tones[-1].start < stop:
            sounding.append(tones.pop())
        sounding = [tone for tone in sounding if tone.end > start]
        mix = np.zeros(stop - start, np.float32)
        for tone in sounding:
            since, until = max(tone.start, start), min(tone.end, stop)
            mix[since - start : until - start] += tone.play(since - tone.start, until - tone.start)
        yield (gain * mix).astype("<i2").tobytes()


def _loudest(tones: list[Tone], first: int, end: int) -> float:
    """Return a level that the mix cannot pass: the largest sum of its tones' own."""
    levels = np.zeros((end - first) // _LEVEL_STEP + 1, np.float32)
    for tone in tones:
        since, until = (max(at - first, 0) // _LEVEL_STEP for at in (tone.start, tone.end))
        ages = np.maximum(first + _LEVEL_STEP * np.arange(since, until + 1) - tone.start, 0)
        levels[since : until + 1] += tone.level(ages / RATE_HZ)
    return float(levels.max()) or 1.0


def _header(samples: int) -> bytes:
    """Written here because the libraries seek back to state the length."""
    size = 2 * samples
    pcm = struct.pack("<IHHIIHH", 16, 1, 1, RATE_HZ, 2 * RATE_HZ, 2, 16)
    return struct.pack("<4sI8s20s4sI", b"RIFF", 36 + size, b"WAVEfmt ", pcm, b"data", size)
