import io
import tracemalloc
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import soundfile

from ost_transcribe import InputError, Note, Part, Transcription
from ost_transcribe.formats.suffixes import blocks_of
from ost_transcribe.music.instruments import DRUMS, PITCHED_INSTRUMENTS
from tests.formats.pieces import SONG

WAV = Path("a.wav")


def heard(piece):
    return soundfile.read(io.BytesIO(piece.encode(WAV)))


def spectrum(instrument, note):
    """Return the first second's magnitudes, a hertz apart."""
    samples, rate = heard(Transcription(parts=[Part(instrument, [note])], duration_s=1))
    magnitudes = np.abs(np.fft.rfft(samples[:rate]))
    return magnitudes / np.linalg.norm(magnitudes)


def test_every_instrument_plays_the_pitch_with_a_sound_of_its_own():
    spectra = [spectrum(instrument, Note(0, 1, 57)) for instrument in PITCHED_INSTRUMENTS]
    assert {magnitudes.argmax() for magnitudes in spectra} == {220}
    assert max(first @ second for first, second in combinations(spectra, 2)) < 0.98


def test_a_bend_is_heard():
    assert spectrum(PITCHED_INSTRUMENTS[0], Note(0, 1, 67, bends=((0, 200),))).argmax() == 440


def test_drums_are_drums_and_not_their_keys_pitches():
    assert spectrum(DRUMS, Note(0, 0.1, 36)).argmax() < 62
    assert np.sum(spectrum(DRUMS, Note(0, 0.1, 42))[6000:] ** 2) > 0.9


def test_a_song_is_loud_and_never_clips():
    assert 0.5 < np.abs(heard(SONG)[0]).max() <= 0.95


def test_a_note_crosses_the_blocks_without_a_click():
    samples, _ = heard(Transcription.of_notes([Note(9.5, 10.5, 33)]))
    assert np.abs(np.diff(samples, 2)[int(9.6 * 22_050) :]).max() < 0.01


def test_an_excerpt_starts_where_it_does():
    piece = Transcription.of_notes([Note(21_591, 21_592, 60)], start_s=21_590, duration_s=21_700)
    samples, rate = heard(piece)
    assert (len(samples) / rate, np.flatnonzero(samples)[0] / rate) == pytest.approx(
        (110, 1), abs=1e-3
    )


def test_memory_does_not_grow_with_the_length_and_the_limit_comes_first():
    tracemalloc.start()
    try:
        size = sum(map(len, blocks_of(WAV, Transcription.of_notes([Note(0, 600, 60)]))))
        assert tracemalloc.get_traced_memory()[1] < 15e6 < size
    finally:
        tracemalloc.stop()
    too_long = Transcription.of_notes([Note(0, 21_601, 60)])
    for write in (too_long.encode, lambda path: blocks_of(path, too_long)):
        with pytest.raises(InputError, match="6 hours"):
            write(WAV)
