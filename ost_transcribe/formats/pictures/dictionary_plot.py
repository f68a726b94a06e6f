"""A dictionary as a picture."""

import numpy as np
from matplotlib.figure import Figure

from ost_transcribe.audio.spectrum import decibels
from ost_transcribe.formats.layers import BLUE, ORANGE
from ost_transcribe.formats.pictures.canvas import name_pitches
from ost_transcribe.methods.dictionary import PARTIAL_COUNT, PITCHES, Dictionary


def draw_dictionary(dictionary: Dictionary, played_pitches: list[int]) -> Figure:
    figure = Figure((9, 7.5), layout="constrained")
    tuning, stiffness, partials = figure.subplots(3, sharex=True, height_ratios=(1, 1, 1.6))
    played = np.isin(PITCHES, played_pitches)
    curves = (
        (tuning, dictionary.tuning_cents, "tuning (cents)"),
        (stiffness, np.maximum(dictionary.inharmonicity, 1e-6), "inharmonicity"),
    )
    for axes, curve, label in curves:
        axes.plot(PITCHES, curve, color=BLUE)
        axes.plot(PITCHES[played], curve[played], "o", color=ORANGE, markersize=4, label="played")
        axes.set_ylabel(label)
        axes.grid(alpha=0.3)
    tuning.legend()
    tuning.set_title(dictionary.name, parse_math=False)
    stiffness.set_yscale("log")
    extent = (PITCHES[0] - 0.5, PITCHES[-1] + 0.5, 0.5, PARTIAL_COUNT + 0.5)
    weights_db = decibels(dictionary.partial_weights).T
    image = partials.imshow(
        weights_db, origin="lower", aspect="auto", extent=extent, vmin=-50, vmax=0
    )
    figure.colorbar(image, ax=partials, label="weight (dB)")
    partials.set(ylabel="partial", xlim=(dictionary.min_pitch - 0.5, dictionary.max_pitch + 0.5))
    name_pitches(partials.xaxis, dictionary.min_pitch, dictionary.max_pitch)
    return figure
