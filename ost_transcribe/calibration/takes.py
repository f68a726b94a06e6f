"""Finding the takes in a folder, and leaving out those that would teach the wrong thing."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.audio.tuning import estimate_a4_hz
from ost_transcribe.errors import InputError, blame
from ost_transcribe.evaluation.annotation import read_agreed
from ost_transcribe.evaluation.metrics import note_f_measure
from ost_transcribe.evaluation.pairing import Pair, pair_folders
from ost_transcribe.evaluation.provenance import doubts_of_columns
from ost_transcribe.formats.suffixes import is_audio
from ost_transcribe.music.notes import Note
from ost_transcribe.music.pitch import parse_pitch, pitch_name
from ost_transcribe.pipeline import transcribe

MOST_TAKES_S = 3600
_PITCH_IN_NAME = re.compile(r"(?<![a-z0-9])[a-g][#♯sb♭]?\d(?!\d)", re.IGNORECASE)
_SILENT_PEAK = 3e-4
_CLIPPED_SHARE = 1e-3
_LEAST_AGREEMENT = 0.2
_CHECKED_S = 30


@dataclass(frozen=True)
class Take:
    samples: Floats
    notes: list[Note]
    a4_hz: float
    has_reference: bool
    warnings: tuple[str, ...] = ()


def load_takes(folder: Path, *, columns: str | None, pedal: bool) -> tuple[list[Take], list[str]]:
    """Return the usable takes, and a line for each file that was left out."""
    pairs, unpaired = pair_folders(folder, None)
    takes, left_out, total_s = [], [], 0.0
    sources: list[Pair | Path] = [*pairs, *unpaired]
    for source in sources:
        try:
            take = (
                _piece(source, columns, pedal) if isinstance(source, Pair) else _single_note(source)
            )
        except InputError as error:
            left_out.append(str(error))
            continue
        takes.append(take)
        total_s += len(take.samples) / SAMPLE_RATE_HZ
        if total_s > MOST_TAKES_S:
            raise InputError(
                f"{folder}: more than the limit of {MOST_TAKES_S // 60} minutes of takes"
            )
    # A lone note cannot tell its own detuning from the instrument's A, so they share an estimate.
    shared_a4_hz = estimate_a4_hz([take.samples for take in takes if not take.has_reference])
    return [t if t.has_reference else replace(t, a4_hz=shared_a4_hz) for t in takes], left_out


def _piece(pair: Pair, columns: str | None, pedal: bool) -> Take:
    assert pair.recording
    notes = read_agreed(pair.references, columns=columns, pedal=pedal).notes
    samples = _read_sound(pair.recording)
    notes = [note for note in notes if note.onset_s < len(samples) / SAMPLE_RATE_HZ]
    until_s = notes[0].onset_s + _CHECKED_S if notes else 0
    opening = [note for note in notes if note.onset_s < until_s]
    if (
        note_f_measure(opening, _hear(samples[: round(until_s * SAMPLE_RATE_HZ)]))
        < _LEAST_AGREEMENT
    ):
        raise InputError(
            f"{pair.recording}: does not sound like its reference, {pair.references[0].name}"
        )
    doubts = tuple(doubts_of_columns(pair.references[0]))
    return Take(samples, notes, estimate_a4_hz([samples]), has_reference=True, warnings=doubts)


def _single_note(path: Path) -> Take:
    if not is_audio(path):
        raise InputError(f"{path}: has no recording beside it")
    named = _PITCH_IN_NAME.search(path.stem)
    if named is None:
        raise InputError(
            f"{path}: has neither a pitch in its name, like A3, nor a reference beside it"
        )
    with blame(path):
        pitch = parse_pitch(named[0])
    samples = _read_sound(path)
    heard = _hear(samples)
    presence: defaultdict[int, float] = defaultdict(float)
    for note in heard:
        presence[round(note.pitch)] += min(note.duration_s, 1) * note.velocity**2
    strongest = max(presence, key=presence.__getitem__, default=None)
    if strongest is None:
        raise InputError(f"{path}: holds no note")
    if presence[pitch] < 0.5 * presence[strongest]:
        raise InputError(f"{path}: sounds {pitch_name(strongest)}, not {pitch_name(pitch)}")
    note = max((note for note in heard if note.pitch == pitch), key=lambda note: note.duration_s)
    return Take(samples, [note], a4_hz=np.nan, has_reference=False)


def _read_sound(path: Path) -> Floats:
    shares_clipped: list[float] = []
    recording = FileRecording(
        path,
        end_s=MOST_TAKES_S + 1,
        inspect=lambda chunk: shares_clipped.append(_share_clipped(chunk)),
    )
    samples = recording.samples()
    if not len(samples) or np.ptp(samples) < 2 * _SILENT_PEAK:
        raise InputError(f"{path}: is silent")
    if np.mean(shares_clipped) > _CLIPPED_SHARE:
        raise InputError(f"{path}: is clipped; record it more quietly")
    return samples


def _share_clipped(chunk: Floats) -> float:
    """Return the share of samples in a pile at a ceiling, where no natural waveform has one."""
    sizes = np.abs(chunk)
    shares = [0.0]
    # A lossy codec smears the pile around full scale.
    for ceiling, width in ((sizes.max(), 0.002), (1.0, 0.03)):
        piled = np.count_nonzero(np.abs(sizes - ceiling) <= width * ceiling)
        below = np.count_nonzero(np.abs(sizes - ceiling * (1 - 3 * width)) < 2 * width * ceiling)
        if ceiling > 0.05 and piled > 1.5 * below:
            shares.append(piled / sizes.size)
    return max(shares)


def _hear(samples: Floats) -> list[Note]:
    return transcribe(samples, SAMPLE_RATE_HZ, one_track=True, threads=1).notes
