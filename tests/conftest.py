import pytest

from tests.sounds import PIECE_NOTES, play, save

pytest.register_assert_rewrite("tests.programs")


@pytest.fixture(scope="session")
def piece():
    return play(PIECE_NOTES)


@pytest.fixture
def song(tmp_path, piece):
    return save(tmp_path / "song.wav", piece)
