"""What a piano's sustain pedal adds: strings that ring in sympathy, and the dampers' noise."""

import numpy as np
import scipy.signal

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import SAMPLE_RATE_HZ
from training.chance import Chance
from training.sound.filters import add_at, band_of_noise, decay, rms, times_s, to_samples
from training.sound.room import string_response


def add_pedal(sound: Floats, chance: Chance, pedal: list[tuple[float, float]]) -> Floats:
    response = string_response(chance, np.arange(24.0, 96), partials=8)
    ringing, dampers = np.zeros_like(sound), np.zeros_like(sound)
    release_s, times = chance.between(0.03, 0.1), times_s(to_samples(0.3))
    thump = band_of_noise(chance, len(times), chance.between(50, 200), 1) * decay(times, 0.05)
    brush = response * np.minimum(times_s(len(response)) / 0.05, 1) / rms(response[:4000])
    for down_s, up_s in pedal:
        held = sound[to_samples(max(down_s, 0)) : to_samples(up_s)]
        if len(held):
            damping = decay(
                np.maximum(times_s(len(held) + 6400) - len(held) / SAMPLE_RATE_HZ, 0), release_s
            )
            excited = scipy.signal.fftconvolve(held, response[: len(damping)])[: len(damping)]
            add_at(ringing, excited * damping[: len(excited)], max(down_s, 0))
            lifted = brush[: len(damping)] * damping[: len(brush)]
            add_at(dampers, lifted * chance.gain(-12, 0), down_s - 0.02)
            add_at(dampers, thump * chance.gain(-10, 4), up_s + 0.02)
    level = rms(sound)
    share = np.sqrt(sum(up_s - down_s for down_s, up_s in pedal) / times_s(len(sound))[-1])
    ringing *= level / rms(ringing) * share * chance.gain(-28, -9)
    return sound + ringing + dampers * (level * chance.gain(-55, -26))
