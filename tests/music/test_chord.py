import mir_eval
import numpy as np
import pytest

from ost_transcribe.errors import InputError
from ost_transcribe.music.chord import QUALITIES, Chord, Harmony
from ost_transcribe.music.key import Key

LABELS = [f"Bb:{quality}" for quality in QUALITIES] + [
    "C",
    "F#:min7/b3",
    "Cb:maj/2",
    "G:sus4(b7,9)/5",
    "E:maj(*3)",
    "A:(1,b3,#5)",
]


@pytest.mark.parametrize("label", LABELS)
def test_labels_name_the_notes_that_mir_eval_reads(label):
    root, above_root, bass = mir_eval.chord.encode(label, reduce_extended_chords=True)
    harmony = Harmony.parse(label)
    assert (harmony.root_class, harmony.bass_class) == (root, (root + bass) % 12)
    assert harmony.pitch_classes == set((np.flatnonzero(above_root) + root) % 12)
    assert Harmony.parse(harmony.label) == harmony


@pytest.mark.parametrize(
    ("label", "symbol"),
    [("C:maj", "C"), ("F#:min7/b3", "F#m7/A"), ("Eb:7/b7", "Eb7/Db"), ("N", "N.C.")],
)
def test_symbols(label, symbol):
    assert Chord(0, 1, label).symbol == symbol


@pytest.mark.parametrize(
    ("label", "semitones", "key", "moved"),
    [
        ("C:maj/3", 1, "Db", "Db:maj/3"),
        ("C:min", 1, "E", "C#:min"),
        ("A:maj", 1, "C", "Bb:maj"),
        ("G:maj", -1, "B", "F#:maj"),
        ("G:maj", -1, "Db", "Gb:maj"),
        ("N", 3, "C", "N"),
    ],
)
def test_transposed_chords_are_spelt_for_their_key(label, semitones, key, moved):
    assert Chord(0, 1, label).transposed(semitones, Key.parse(key)).label == moved


@pytest.mark.parametrize("label", ["", "H:maj", "C:major", "Am", "C:maj/", "C:maj/14"])
def test_what_is_no_label_is_refused(label):
    with pytest.raises(InputError, match="not a chord label"):
        Harmony.parse(label)
