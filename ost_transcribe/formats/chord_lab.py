"""Chords as a .lab file: a start, an end and a Harte label on each line."""

from ost_transcribe.music.piece import Piece


def encode(piece: Piece) -> bytes:
    return "".join(
        f"{chord.onset_s:.4f}\t{chord.offset_s:.4f}\t{chord.label}\n" for chord in piece.chords
    ).encode()
