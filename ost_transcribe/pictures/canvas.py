"""What all pictures share: the file formats, the colours and the axis of note names."""

import io
from pathlib import Path

import matplotlib as mpl
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from ost_transcribe.errors import InputError
from ost_transcribe.pitch import pitch_name

PICTURE_SUFFIXES = (".png", ".svg")
# From Okabe and Ito's palette, whose colours stay apart under all common colour blindness.
BLUE, ORANGE, PURPLE, GREEN = "#0072b2", "#e69f00", "#a8327d", "#009e73"


def check_picture_path(path: Path) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise InputError(f"{path}: a picture must be {' or '.join(PICTURE_SUFFIXES)}")


def name_pitches(axis: Axis, lowest: int, highest: int) -> None:
    """Label as many white keys as there is room for."""
    span = highest - lowest
    classes = (0, 2, 4, 5, 7, 9, 11) if span <= 40 else (0, 4, 7) if span <= 70 else (0,)
    pitches = [pitch for pitch in range(lowest, highest + 1) if pitch % 12 in classes]
    axis.set_ticks(pitches, [pitch_name(pitch) for pitch in pitches])


def encode_figure(figure: Figure, suffix: str) -> bytes:
    """Return the picture, the same bytes every time."""
    file = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "ost-transcribe", "svg.fonttype": "none"}):
        figure.savefig(file, format=suffix.lower()[1:], metadata={"Date": None})
    return file.getvalue()
