"""Which of the product's instruments a name in a table means."""

import re
from unicodedata import normalize

from ost_transcribe.music.instruments import (
    BASS,
    DRUMS,
    GUITAR,
    OTHER,
    PIANO,
    STRINGS,
    UNNAMED,
    VOICE,
    WINDS,
    Instrument,
)

# The first that matches wins, so a bass drum and a bass clarinet are no bass, nor a bass a guitar.
_WORDS = (
    (DRUMS, "drum|drumkit|drumset|percussion|kick|snare|hi ?hat|tom|cymbal|ride|crash"),
    (WINDS, "wind|woodwind|brass|flute|piccolo|recorder|oboe|clarinet|bassoon|sax|saxophone"),
    (WINDS, "trumpet|cornet|trombone|tuba|horn"),
    (STRINGS, "violin|fiddle|viola|cello|violoncello|contrabass|double ?bass|harp"),
    (BASS, "bass"),
    (GUITAR, "guitar"),
    (STRINGS, "string"),
    (PIANO, "piano|pianoforte|harpsichord"),
    (VOICE, "voice|vocal|vox|singer|singing|choir|soprano|alto|tenor|baritone"),
)
_MISSING_VALUES = ("", UNNAMED.name, "na", "n a", "nan", "none", "null")


def instrument_called(name: str) -> Instrument:
    """Return the instrument of a name. A blank, or a bare number, names none."""
    words = " ".join(re.findall(r"[^\W\d_]+", normalize("NFKC", name).lower()))
    if words in _MISSING_VALUES:
        return UNNAMED
    matches = (each for each, known in _WORDS if re.search(rf"\b({known})s?\b", words))
    return next(matches, OTHER)
