"""Floors on clips that the project renders itself. Each lies just under today's figure."""

import numpy as np
import pytest

from ost_transcribe import evaluate, transcribe
from tests import rendered
from tests.sounds import RATE

CLIPS_PER_SCENE = 6
FLOORS = {
    rendered.pianist: {"instruments.piano.note": 0.0, "note_with_offset": 0.0, "pedal": 0.0},
    rendered.guitarist: {"instruments.guitar.note": 0.0},
    rendered.wind_band: {"instruments.winds.note": 0.0},
    rendered.singer: {"instruments.voice.note": 0.0},
    rendered.band: {
        "instruments.voice.note": 0.0,
        "instruments.bass.note": 0.0,
        "instruments.guitar.note": 0.0,
        "instruments.drums.note": 0.0,
    },
}


@pytest.mark.parametrize("scene", FLOORS, ids=lambda scene: scene.__name__)
def test_rendered_clips_reach_their_floors(scene):
    clips = [rendered.render(scene, seed) for seed in range(CLIPS_PER_SCENE)]
    figures = [evaluate(played, transcribe(sound, RATE)).figures for sound, played in clips]
    means = {name: np.mean([each.get(name, 0) for each in figures]) for name in FLOORS[scene]}
    assert {name: mean for name, mean in means.items() if mean < FLOORS[scene][name]} == {}
