"""What detuning, low level and a phone do to the default method, and what it hears in non-music."""

import io
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
import click
import numpy as np
import scipy.signal
import soxr

from benchmarks.recordings import Clip, as_row, load_clips, scores_by_set
from benchmarks.tables import print_table
from ost_transcribe import Note, evaluate, transcribe
from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ as RATE_HZ

_NOISE_S = 20
_SPEECH = "The train to the coast leaves at half past nine, so please have your tickets ready. " * 4


@click.command(help=__doc__)
@click.argument("recordings", type=Path)
@click.option("--drums", type=Path, multiple=True, help="A recording of drums alone.")
def main(recordings: Path, drums: list[Path]) -> None:
    clips = load_clips(recordings)
    conditions: dict[str, Callable[[Clip], list[Note]]] = {
        "as recorded": lambda clip: _notes(clip.samples),
        "A = 432 Hz": partial(_played_back, speed=432 / 440),
        "A = 448 Hz": partial(_played_back, speed=448 / 440),
        "40 dB quieter": lambda clip: _notes(clip.samples / 100),
        "phone": lambda clip: _notes(_through_a_phone(clip.samples)),
        "after 60 s of silence": partial(_after, lead_in=np.zeros(60 * RATE_HZ)),
        "2 s after a bang": partial(
            _after, lead_in=_noise(2 * RATE_HZ, 0) * np.exp(-np.arange(2 * RATE_HZ) / 800)
        ),
    }
    scores = {name: scores_by_set(clips, estimate) for name, estimate in conditions.items()}
    header = ["", *scores["phone"], "mean with offsets", "mean of frames"]
    print_table(header, {name: as_row(by_set) for name, by_set in scores.items()})

    singers = [clip for clip in clips if clip.path.parent.name == "voice"]
    alike = {f"{c:+} cents": [_same_tune(clip, c) for clip in singers] for c in (-40, 40)}
    print_table(["singers", "mean", "worst"], {k: [np.mean(v), min(v)] for k, v in alike.items()})

    length = _NOISE_S * RATE_HZ
    clicks = (np.random.default_rng(0).random(length) < 3 / RATE_HZ) * 0.9
    sounds = {
        "hiss": _noise(length, 0),
        "pink noise": _noise(length, 0.5),
        "rumble": _noise(length, 1.5),
        "clicks": clicks,
        "silence": np.zeros(length),
    }
    results = {name: transcribe(0.1 * sound, RATE_HZ) for name, sound in sounds.items()}
    results |= {path.stem: transcribe(path) for path in drums}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["espeak-ng", "-w", speech := Path(folder, "speech.wav"), _SPEECH], check=True
        )
        results["speech (eSpeak NG)"] = transcribe(speech)
    print_table(
        ["sound", "seconds", "notes"],
        {name: [round(r.duration_s), len(r.notes)] for name, r in results.items()},
    )


def _notes(samples: Floats, *, scale: float = 1, shift_s: float = 0) -> list[Note]:
    return [
        replace(
            note,
            onset_s=max(note.onset_s * scale + shift_s, 0),
            offset_s=max(note.offset_s * scale + shift_s, 0),
        )
        for note in transcribe(samples, RATE_HZ).notes
    ]


def _played_back(clip: Clip, speed: float) -> list[Note]:
    return _notes(soxr.resample(clip.samples, RATE_HZ * speed, RATE_HZ), scale=speed)


def _same_tune(clip: Clip, cents: int) -> float:
    """Return the note F between a singer and the same played back off pitch, at the best shift."""
    plain, moved = _notes(clip.samples), _played_back(clip, 2 ** (cents / 1200))
    shifted = ([replace(note, pitch=note.pitch + n) for note in moved] for n in (-1, 0, 1))
    return max(evaluate(plain, notes).note.f_measure for notes in shifted)


def _after(clip: Clip, lead_in: Floats) -> list[Note]:
    return _notes(
        np.concatenate([np.clip(lead_in, -1, 1), clip.samples]), shift_s=-len(lead_in) / RATE_HZ
    )


def _noise(length: int, slope: float) -> Floats:
    """Return noise of unit RMS whose amplitude falls as frequency to the power of `slope`."""
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(length))
    noise = np.fft.irfft(
        spectrum / np.maximum(np.fft.rfftfreq(length, 1 / RATE_HZ), 30) ** slope, length
    )
    return noise / noise.std()


def _through_a_phone(samples: Floats) -> Floats:
    """Return the sound with a 200 Hz roll-off and pink noise 20 dB down, through 64 kbit/s AAC."""
    thin = scipy.signal.sosfilt(
        scipy.signal.butter(2, 200, "high", fs=RATE_HZ, output="sos"), samples
    )
    noisy = soxr.resample(thin + 0.1 * thin.std() * _noise(len(thin), 0.5), RATE_HZ, 44_100)
    file = io.BytesIO()
    with av.open(file, "w", format="ipod") as container:
        stream = container.add_stream("aac", 44_100, layout="mono", bit_rate=64_000)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(noisy[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.pts = 44_100, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    with av.open(file, "r") as encoded:
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in encoded.decode(audio=0)])
    return soxr.resample(decoded, 44_100, RATE_HZ)


if __name__ == "__main__":
    main()
