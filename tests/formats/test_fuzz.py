"""Damaged files give a result or a one-line error, never another exception."""

import random
from pathlib import Path

import pytest

from ost_transcribe import InputError, Transcription, evaluate
from ost_transcribe.formats.dictionary_file import load_dictionary
from ost_transcribe.formats.suffixes import encoder_for, read_piece
from tests.formats.pieces import SONG
from tests.formats.test_dictionary_file import STORED
from tests.formats.test_tables import FILES
from tests.sounds import PIECE_NOTES

TOKENS = [
    b"-",
    b"1e999",
    b"NaN",
    b"null",
    b"[]",
    b"{}",
    b'"',
    b",",
    b";",
    b"\n",
    b"\xff",
    b"9" * 400,
    b"true",
]
SEEDS = {name: text.encode() for name, text in FILES.items()} | {
    "a.mid": encoder_for(Path("a.mid"))(Transcription.of_notes(PIECE_NOTES, duration_s=6)),
    **{f"song{suffix}": SONG.encode(Path(f"a{suffix}")) for suffix in (".mid", ".json", ".csv")},
    "dictionary.json": STORED.read_bytes(),
}


def mutate(contents, chance):
    damaged = bytearray(contents)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(damaged) + 1)
        replacement = chance.choice([b"", chance.randbytes(1), chance.choice(TOKENS)])
        damaged[start : start + chance.choice([0, 1, 1, 3, 8])] = replacement
    return damaged


@pytest.mark.parametrize("name", SEEDS)
def test_readers_survive_damage(name, tmp_path):
    chance, path, messages = random.Random(name), tmp_path / name, []
    for _ in range(200 if name.startswith("song") else 25):
        path.write_bytes(mutate(SEEDS[name], chance))
        try:
            if name == "dictionary.json":
                load_dictionary(path)
            else:
                piece = read_piece(path)
                encoder_for(Path("a.mid"))(piece)
                evaluate(piece, SONG)
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert all(message.startswith(str(path)) and "\n" not in message for message in messages)
