"""The level that loudness is judged against, from the past alone so that a stream can have it."""

import numpy as np

from ost_transcribe.arrays import Floats
from ost_transcribe.audio.spectrum import HOP_S

QUIETEST_LEVEL_DB = -90.0
RELEASE_DB_PER_S = 3.0


class LevelFollower:
    """Follows the strongest partial: rises with it at once, and falls slowly."""

    def __init__(self) -> None:
        self._level_db = QUIETEST_LEVEL_DB

    def follow(self, peaks_db: Floats) -> Floats:
        """Return the level at each of the next frames, given each one's highest peak."""
        release_db = RELEASE_DB_PER_S * HOP_S * np.arange(1, len(peaks_db) + 1)
        held_db = np.maximum(np.maximum.accumulate(peaks_db + release_db), self._level_db)
        levels_db = np.maximum(held_db - release_db, QUIETEST_LEVEL_DB)
        self._level_db = float(levels_db[-1])
        return levels_db.astype(np.float32)
