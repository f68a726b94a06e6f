"""Sounds whose notes are known, made without the code under test."""

from importlib import resources
from pathlib import Path

import numpy as np
import soundfile

from ost_transcribe import Note
from tests import ordinary_audio

RATE = 16_000
EXAMPLE = Path(str(resources.files("ost_transcribe.data") / "example.flac"))
EXAMPLE_NOTES = EXAMPLE.with_suffix(".notes.csv")
PIECE_NOTES = sorted(Note(*note) for note in ordinary_audio.NOTES)


def play(notes, *, seconds=None, a4=440.0, rate=RATE):
    """Return notes on a piano-like tone, 40 dB down for a tenth of the velocity."""
    mix = np.zeros(round((seconds or max(note.offset_s for note in notes) + 0.3) * rate))
    for note in notes:
        tone = ordinary_audio.piano_tone(
            ordinary_audio.Note(note.onset_s, note.offset_s, note.pitch), rate, a4
        )
        place = mix[round(note.onset_s * rate) :][: len(tone)]
        place += 0.15 * (note.velocity / 127) ** 2 * tone[: len(place)]
    return mix.astype(np.float32)


def glide(pitches, *, rate=RATE):
    """Return a tone that follows a MIDI pitch for each sample, between 0.3 s of silence."""
    phase = 2 * np.pi * np.cumsum(440 * 2 ** ((pitches - 69) / 12)) / rate
    fade = np.minimum(np.minimum(np.arange(len(phase)), np.arange(len(phase))[::-1]) / 200, 1)
    return np.pad(0.2 * fade * sum(np.sin(n * phase) / n for n in range(1, 7)), round(0.3 * rate))


def waltz(bpm, *, bars=8, start_s=0.5):
    beat_s, notes = 60 / bpm, []
    for bar in range(bars):
        root = (43, 50, 48, 43)[bar % 4]
        time_s = start_s + 3 * bar * beat_s
        notes.append(Note(time_s, time_s + 0.9 * beat_s, root))
        notes.append(Note(time_s, time_s + 2.7 * beat_s, (74, 78, 76, 79)[bar % 4]))
        for beat in (1, 2):
            chord = ((59, 62), (57, 62), (55, 64), (59, 62))[bar % 4]
            notes += [
                Note(time_s + beat * beat_s, time_s + (beat + 0.7) * beat_s, p) for p in chord
            ]
    return sorted(notes)


def save(path, samples, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate)
    return path


def save_table(path, notes):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "onset,offset,pitch\n" + "".join(f"{n.onset_s},{n.offset_s},{n.pitch}\n" for n in notes)
    )
    return path
