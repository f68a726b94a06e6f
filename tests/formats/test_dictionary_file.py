from pathlib import Path

import numpy as np
import pytest

from ost_transcribe import InputError
from ost_transcribe.formats.dictionary_file import encode_dictionary, load_dictionary

STORED = Path(__file__).parents[1] / "stored" / "dictionary-1.json"


def test_a_stored_dictionary_opens_whole_and_survives_saving(tmp_path):
    (tmp_path / "copy.json").write_bytes(encode_dictionary(load_dictionary(STORED)))
    for dictionary in map(load_dictionary, (STORED, tmp_path / "copy.json")):
        assert (dictionary.name, dictionary.min_pitch, dictionary.max_pitch) == ("upright", 36, 96)
        assert (dictionary.program, dictionary.one_staff, dictionary.sensitivity) == (
            1,
            True,
            {"ost-eg": 0.6},
        )
        assert dictionary.cue_weights["ost-eg"][[0, 1, -2, -1]].tolist() == [0.5, 0.1, 0.2, -0.3]
        row = 60 - 21
        assert (dictionary.tuning_cents[row], dictionary.inharmonicity[row]) == pytest.approx(
            (2, 5e-4)
        )
        np.testing.assert_allclose(
            dictionary.partial_weights[row, :4], [1, 0.5, 0.25, 0], atol=1e-3
        )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 2', "needs a newer ost-transcribe"),
        ("ost-transcribe dictionary", "notes", "not a dictionary"),
        ("]\n}", "", "not valid JSON"),
        ("0.0001", "NaN", "'inharmonicity' must be a number"),
        ('"pitch": 72', '"pitch": 48', "listed twice"),
        ("[1, 0.2, 0.1]", "[0]", "not all 0"),
        ('"max_pitch": 96', '"max_pitch": 30', "'max_pitch' must be"),
        ('{"ost-eg": 0.6}', '{"osteg": 0.6}', "'osteg' is not a method"),
        ('"one_staff"', '"one_stave"', "'one_stave' is not a field"),
    ],
)
def test_a_damaged_or_newer_dictionary_is_named(old, new, cause, tmp_path):
    (tmp_path / "a.json").write_text(STORED.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_dictionary(tmp_path / "a.json")
