"""Inputs for the speed benchmarks, made from the labelled recordings and songs."""

from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from benchmarks.recordings import load_clips
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.file import FileRecording
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from ost_transcribe.formats.suffixes import is_audio

RATE_HZ = 44_100
_SONG_SETS = ("band", "genres", "released")
_OPTIONS = {"aac": {"b": "192000"}, "libmp3lame": {"flags": "+qscale", "global_quality": "236"}}


class Workloads:
    """Writes each input into `folder` on first use. Medleys are 44.1 kHz stereo."""

    def __init__(self, recordings: Path, songs: Path, folder: Path) -> None:
        self._clips, self._songs, self._folder = load_clips(recordings), songs, folder
        np.random.default_rng(0).shuffle(self._clips)

    def wav(self, seconds: int, kind: str = "") -> Path:
        """Return a medley of the sets whose names start with `kind`, or of the "songs"."""
        path = self._folder / f"{kind}{seconds}.wav"
        if not path.exists():
            medley = self._medley(kind)
            with soundfile.SoundFile(path, "w", RATE_HZ, 2) as file:
                while (missing := seconds * RATE_HZ - file.frames) > 0:
                    file.write(medley[:missing])
        return path

    def compressed(self, seconds: int, suffix: str, codec: str) -> Path:
        path = self.wav(seconds).with_suffix(suffix)
        if not path.exists():
            with av.open(str(self.wav(seconds))) as source, av.open(str(path), "w") as target:
                stream = target.add_stream(codec, RATE_HZ, _OPTIONS[codec])
                assert isinstance(stream, av.AudioStream)
                for frame in [*source.decode(audio=0), None]:
                    target.mux(stream.encode(frame))
        return path

    def folder(self, count: int, seconds: int) -> Path:
        path = self._folder / f"{count}x{seconds}"
        if not path.exists():
            path.mkdir()
            medley, length = self._medley(""), seconds * RATE_HZ
            for number in range(count):
                first = number * length % (len(medley) - length)
                soundfile.write(path / f"{number}.wav", medley[first : first + length], RATE_HZ)
        return path

    def takes(self, count: int) -> Path:
        """Return a folder of piano pieces with their references, as they were published."""
        (path := self._folder / f"takes{count}").mkdir(exist_ok=True)
        for clip in [clip for clip in self._clips if "piano" in clip.path.parent.name][:count]:
            clip.copy_to(path)
        return path

    def note_table(self, count: int, seed: int) -> Path:
        random = np.random.default_rng(0)
        onsets_s = random.uniform(0, count / 15, count) + np.random.default_rng(seed).uniform(
            0, 0.06, count
        )
        rows = np.column_stack(
            [onsets_s, onsets_s + random.uniform(0.1, 1, count), random.integers(36, 90, count)]
        )
        np.savetxt(
            path := self._folder / f"notes{seed}.csv",
            rows,
            "%.4f",
            ",",
            header="onset,offset,pitch",
        )
        return path

    def _medley(self, kind: str) -> Floats:
        if kind == "songs":
            paths = sorted(p for name in _SONG_SETS for p in (self._songs / name).iterdir())
            sounds = [FileRecording(path).samples() for path in paths if is_audio(path)]
            np.random.default_rng(0).shuffle(sounds)
        else:
            sounds = [c.samples for c in self._clips if c.path.parent.name.startswith(kind)]
        mono = np.concatenate(sounds)
        return np.outer(
            soxr.resample(mono, SAMPLE_RATE_HZ, RATE_HZ), np.array([0.9, 0.7], np.float32)
        )
