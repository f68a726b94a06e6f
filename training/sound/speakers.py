"""Speech analysed once with the WORLD vocoder, and cut into syllables for the singers to use."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import scipy.ndimage
import scipy.signal
import soxr

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.material.bank import BANK_RATE_HZ, SampleSet

SPEECH_FRAME_S = 0.01
ENVELOPE_HZ = 700 * (np.geomspace(1, 1 + SAMPLE_RATE_HZ / 2 / 700, 72) - 1)  # evenly spaced in mels
_VOWEL_BAND = (ENVELOPE_HZ > 300) & (ENVELOPE_HZ < 2600)
_APERIODICITY_HZ = 3000  # WORLD measures it only there, at this rate
_FEWEST_VOWELS = 8


@dataclass(frozen=True)
class Speaker:
    envelope_db: Integers
    """(frames, ENVELOPE_HZ), relative to the loudest."""
    f0_hz: Floats
    """Zero where there is no voice."""
    aperiodicity: Floats

    @cached_property
    def level_db(self) -> Floats:
        power = 10 ** (self.envelope_db / np.float32(10)) @ np.gradient(ENVELOPE_HZ)
        return 10 * np.log10(power)

    @cached_property
    def vowels(self) -> Integers:
        """Rows of first, loudest and last frame: the voiced stretch within 6 dB of each peak."""
        power = (10 ** (self.envelope_db[:, _VOWEL_BAND] / 10)).sum(axis=1) * (self.f0_hz > 0)
        level_db = 10 * np.log10(scipy.ndimage.uniform_filter1d(power, 3).clip(1e-9))
        peaks, _ = scipy.signal.find_peaks(level_db, level_db.max() - 20, prominence=5, distance=8)
        dips = [a + level_db[a:b].argmin() for a, b in pairwise(peaks)]
        rows = []
        for before, peak, after in zip([0, *dips], peaks, [*dips, len(power)], strict=False):
            weak = np.flatnonzero((level_db < level_db[peak] - 6) | (self.f0_hz == 0))
            first = max(weak[weak < peak].max(initial=0), before + 1) + 1
            last = min(weak[weak > peak].min(initial=len(power)), after - 1) - 1
            if last - first >= 3 and first <= peak <= last and self.f0_hz[peak]:
                rows.append((first, peak, last))
        return np.array(rows, int).reshape(-1, 3)


def analyse_speakers(bank: list[SampleSet], path: Path) -> None:
    sounds = [s.sound for each in bank if each.family == "speech" for s in each.samples]
    speakers = [s for s in map(_analyse, sounds) if len(s.vowels) >= _FEWEST_VOWELS]
    envelopes_db = np.concatenate([speaker.envelope_db for speaker in speakers])
    np.savez_compressed(
        path,
        # Steps from band to band compress better than levels do.
        envelope_steps_db=np.diff(envelopes_db, axis=1, prepend=0).astype(np.int8),
        f0_hz=np.concatenate([speaker.f0_hz for speaker in speakers]).astype(np.float16),
        aperiodicity=np.concatenate([s.aperiodicity for s in speakers]).astype(np.float16),
        ends=np.cumsum([len(speaker.f0_hz) for speaker in speakers]),
    )


def load_speakers(path: Path) -> list[Speaker]:
    with np.load(path) as file:
        columns = (
            file["envelope_steps_db"].cumsum(axis=1, dtype=np.int8),
            file["f0_hz"].astype(np.float32),
            file["aperiodicity"].astype(np.float32),
        )
        parts = [np.split(column, file["ends"][:-1]) for column in columns]
    return [Speaker(*fields) for fields in zip(*parts, strict=True)]


def _analyse(sound: Floats) -> Speaker:
    import pyworld

    speech = soxr.resample(sound.astype(float), BANK_RATE_HZ, SAMPLE_RATE_HZ)
    rough_hz, at_s = pyworld.dio(
        speech, SAMPLE_RATE_HZ, f0_ceil=500, frame_period=1000 * SPEECH_FRAME_S, allowed_range=0.15
    )
    f0_hz = pyworld.stonemask(speech, rough_hz, at_s, SAMPLE_RATE_HZ)
    power = pyworld.cheaptrick(speech, f0_hz, at_s, SAMPLE_RATE_HZ)
    aperiodicity = pyworld.d4c(speech, f0_hz, at_s, SAMPLE_RATE_HZ, threshold=0.5)
    bins_per_hz = (power.shape[1] - 1) / (SAMPLE_RATE_HZ / 2)
    power = scipy.ndimage.uniform_filter1d(power, 3, axis=1).clip(1e-20)
    envelope_db = 10 * np.log10(power[:, np.round(ENVELOPE_HZ * bins_per_hz).astype(int)])
    return Speaker(
        np.round(envelope_db - envelope_db.max()).clip(-95).astype(np.int8),
        f0_hz * (aperiodicity[:, 0] < 0.5),
        aperiodicity[:, round(_APERIODICITY_HZ * bins_per_hz)],
    )
