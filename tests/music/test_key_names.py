import pytest

from ost_transcribe.music.key import Key


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("c#m", "C# minor"),
        ("Bb", "Bb major"),
        ("bm", "B minor"),
        ("G flat major", "Gb major"),
        ("D#", "Eb major"),
    ],
)
def test_keys_are_read_as_people_type_them(text, name):
    assert str(Key.parse(text)) == name
