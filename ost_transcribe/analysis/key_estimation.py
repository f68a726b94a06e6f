"""The key of a piece."""

from dataclasses import replace

import numpy as np

from ost_transcribe.music.key import Key
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings

# How often each degree occurs, in D. Temperley's count of the Kostka-Payne corpus.
_PROFILES = {
    False: (0.748, 0.060, 0.488, 0.082, 0.670, 0.460, 0.096, 0.715, 0.104, 0.366, 0.057, 0.400),
    True: (0.712, 0.084, 0.474, 0.618, 0.049, 0.460, 0.105, 0.747, 0.404, 0.067, 0.133, 0.330),
}
_BASS_BONUS = 0.04
_EDGE_S = 0.15


def with_keys(piece: Piece, settings: Settings) -> Piece:
    """Return the piece in the user's key or, where it has bars, in the estimated one."""
    if settings.key:
        return replace(piece, keys=((0.0, Key.parse(settings.key).transposed(settings.transpose)),))
    if piece.keys or not settings.wants_grid:
        return piece
    return replace(piece, keys=((0.0, estimate_key(piece.notes)),))


def estimate_key(notes: list[Note]) -> Key:
    """Return the key whose profile fits best. The opening and closing bass settle close cases."""
    if not notes:
        return Key(0, minor=False)
    classes = [round(note.pitch) % 12 for note in notes]
    presence = np.sqrt(np.bincount(classes, [min(note.duration_s, 1) ** 0.5 for note in notes], 12))
    presence = presence - presence.mean()
    basses = [
        round(min(n.pitch for n in notes if abs(n.onset_s - edge.onset_s) < _EDGE_S)) % 12
        for edge in (notes[0], notes[-1])
    ]

    def fit(key: Key) -> float:
        tonic = 7 * (key.sharps + 3 * key.minor) % 12
        profile = np.sqrt(np.roll(_PROFILES[key.minor], tonic))
        profile -= profile.mean()
        likeness = presence @ profile / (np.linalg.norm(presence) * np.linalg.norm(profile) + 1e-9)
        return float(likeness + _BASS_BONUS * basses.count(tonic))

    return max((Key(n - minor, minor) for minor in (False, True) for n in range(-5, 7)), key=fit)
