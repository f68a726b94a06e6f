"""What all pictures share: the file formats and the axis of note names."""

import io
import warnings

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from ost_transcribe.music.pitch import pitch_name


def name_pitches(axis: Axis, lowest: int, highest: int) -> None:
    """Label as many white keys as there is room for."""
    span = highest - lowest
    classes = (0, 2, 4, 5, 7, 9, 11) if span <= 40 else (0, 4, 7) if span <= 70 else (0,)
    pitches = [pitch for pitch in range(lowest, highest + 1) if pitch % 12 in classes]
    axis.set_ticks(pitches, [pitch_name(pitch) for pitch in pitches])


def encode_figure(figure: Figure, suffix: str) -> bytes:
    """Return the picture, the same bytes every time."""
    file = io.BytesIO()
    style = mpl.rc_context({"svg.hashsalt": "ost-transcribe", "svg.fonttype": "none"})
    # A title in a script that the font lacks is drawn as boxes, which is warning enough.
    with style, warnings.catch_warnings(action="ignore", category=UserWarning):
        figure.savefig(file, format=suffix.lower()[1:], metadata={"Date": None})
    return file.getvalue()
