"""A user's labelled recordings as clips to fine-tune on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.audio.tuning import estimate_a4_hz
from ost_transcribe.errors import InputError
from ost_transcribe.evaluation.pairing import Pair, pair_folders, read_agreed
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.methods.learned.bands import FrontEnd
from training.clips import Clip, analyse
from training.scenes import CLIP_S


def labelled_clips(folder: Path, front_end: FrontEnd) -> list[Clip]:
    pairs, unpaired = pair_folders(folder, None)
    for path in unpaired:
        print(f"no partner, not used: {path}")
    if not pairs:
        raise InputError(f"{folder}: no recording has a reference beside it")
    return [clip for pair in pairs for clip in _cut(pair, front_end)]


def _cut(pair: Pair, front_end: FrontEnd) -> Iterator[Clip]:
    sound = FileRecording(pair.estimates[0]).samples()
    # Velocities say nothing sure about level in an unknown recording, so loudness goes unlabelled.
    notes = read_agreed(pair.references, Scoring())
    rows = np.array([(n.onset_s, n.offset_s, n.pitch, np.nan) for n in notes]).reshape(-1, 4)
    a4_hz, length = estimate_a4_hz([sound]), round(CLIP_S * SAMPLE_RATE_HZ)
    sound = np.pad(sound, (0, max(length - len(sound), 0)))
    for first in sorted({*range(0, len(sound) - length, length), len(sound) - length}):
        moved = rows - np.array([1, 1, 0, 0]) * first / SAMPLE_RATE_HZ
        inside = moved[(moved[:, 1] > 0) & (moved[:, 0] < CLIP_S)]
        yield analyse(
            sound[first : first + length],
            inside,
            load_dictionary("general"),
            front_end,
            a4_hz=a4_hz,
        )
