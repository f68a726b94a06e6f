"""Floors on clips that the project renders itself. Each lies just under today's figure."""

import numpy as np
import pytest

from ost_transcribe import Note, evaluate, transcribe
from tests import rendered
from tests.sounds import RATE

CLIPS_PER_SCENE = 6
FLOORS = {
    rendered.pianist: {"instruments.piano.note": 0.835, "note_with_offset": 0.66, "pedal": 0.76},
    rendered.guitarist: {"instruments.guitar.note": 0.92},
    rendered.wind_band: {"instruments.winds.note": 0.92},
    rendered.singer: {"instruments.voice.note": 0.96},
    rendered.band: {
        "instruments.voice.note": 0.88,
        "instruments.bass.note": 0.84,
        "instruments.guitar.note": 0.55,
        "instruments.drums.note": 0.6,
    },
}


@pytest.mark.parametrize("scene", FLOORS, ids=lambda scene: scene.__name__)
def test_rendered_clips_reach_their_floors(scene):
    clips = [rendered.render(scene, seed) for seed in range(CLIPS_PER_SCENE)]
    figures = [evaluate(played, transcribe(sound, RATE)).figures for sound, played in clips]
    means = {name: np.mean([each.get(name, 0) for each in figures]) for name in FLOORS[scene]}
    assert {name: mean for name, mean in means.items() if mean < FLOORS[scene][name]} == {}


def tones(pitches, partials, *, step_s=0.6, held_s=0.5, decay_s=np.inf):
    """Return notes on sines at these (ratio, gain) pairs, and the notes."""
    notes = [Note(0.5 + n * step_s, 0.5 + n * step_s + held_s, p) for n, p in enumerate(pitches)]
    times_s, sound = np.arange(round(held_s * RATE)) / RATE, np.zeros(8 * RATE)
    envelope = np.minimum(np.minimum(times_s, times_s[::-1]) / 0.005, 1) * np.exp(
        -times_s / decay_s
    )
    for note in notes:
        phase = 2 * np.pi * 440 * 2 ** ((note.pitch - 69) / 12) * times_s
        tone = sum(gain * np.sin(ratio * phase) for ratio, gain in partials)
        sound[round(note.onset_s * RATE) :][: len(tone)] += 0.2 * envelope * tone
    return sound, notes


@pytest.mark.parametrize(
    ("sound", "notes"),
    [
        tones([28, 33, 36, 31, 38, 29, 35, 33], [(1, 1)]),
        tones([64, 67, 72, 69, 74, 71, 62, 66], [(1, 1), (6.27, 0.25)], decay_s=0.3),
    ],
    ids=["sub-bass", "kalimba"],
)
def test_plain_tones_give_their_notes(sound, notes):
    assert evaluate(notes, transcribe(sound, RATE)).note.f_measure >= 0.9


@pytest.mark.parametrize("mains_hz", [50, 60])
def test_hum_gives_no_notes_alone_or_under_a_tune(mains_hz):
    tune, notes = tones([60, 64, 67, 72, 67, 64], [(1, 1), (2, 0.5), (3, 0.3)], decay_s=0.5)
    phase = 2 * np.pi * mains_hz * np.arange(len(tune)) / RATE
    hum = 0.02 * sum(np.sin(number * phase) / number for number in range(1, 8))
    assert not transcribe(hum, RATE).notes
    assert evaluate(notes, transcribe(tune + hum, RATE)).note.f_measure == 1


def test_a_sine_that_sweeps_three_octaves_gives_most_of_its_semitones():
    hz = 440 * 2 ** ((np.linspace(48, 84, 4 * RATE) - 69) / 12)
    sweep = np.pad(0.3 * np.sin(2 * np.pi * np.cumsum(hz) / RATE), RATE // 2)
    pitches = [note.pitch for note in transcribe(sweep, RATE).notes]
    assert pitches == sorted(set(pitches))
    assert len(pitches) > 30
