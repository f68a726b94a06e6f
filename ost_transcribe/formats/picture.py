"""The piano roll as a PNG or an SVG."""

from ost_transcribe.formats.pictures.canvas import encode_figure
from ost_transcribe.formats.pictures.roll import draw_notes
from ost_transcribe.music.piece import Piece


def encode_png(piece: Piece) -> bytes:
    return encode_figure(draw_notes(piece), ".png")


def encode_svg(piece: Piece) -> bytes:
    return encode_figure(draw_notes(piece), ".svg")
