import re

from ost_transcribe import Note, Transcription
from ost_transcribe.formats import musicxml
from ost_transcribe.formats.bar_numbers import bar_numbers
from ost_transcribe.formats.layers import GREEN, GREY, RED
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import DRUMS, GUITAR, VOICE
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import Part


def test_parts_have_their_colours_and_drums_a_lane_beneath_the_pitches(tmp_path):
    parts = [
        Part(VOICE, [Note(0, 1, 72)]),
        Part(GUITAR, [Note(0, 1, 52), Note(1, 2, 55)]),
        Part(DRUMS, [Note(0, 0, 36), Note(1, 1, 38), Note(1, 1, 56)]),
    ]
    Transcription(parts=parts, duration_s=2, chords=(Chord(0, 2, "E:min"),)).save(
        tmp_path / "a.svg"
    )
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert [svg.count(f"fill: {colour}") - 1 for colour in (RED, GREEN, GREY)] == [1, 2, 3]
    heights = {text: float(y) for y, text in re.findall(r' y="([\d.]+)"[^>]*>([^<]+)</text>', svg)}
    assert heights.keys() >= {"voice: 1", "guitar: 2", "drums: 3"}
    order = [heights[text] for text in ("Em", "C5", "E3", "percussion", "snare", "kick")]
    assert order == sorted(order)


def test_bars_are_numbered_as_in_the_score():
    grid = Grid(tuple(beat / 2 for beat in range(17)), (0, 4, 8, 12, 16), Metre(4, 4), 120)
    for first_beat in range(8):
        notes = [Note(beat / 2, beat / 2 + 0.5, 60) for beat in range(first_beat, 16)]
        music = Transcription.of_notes(notes, grid=grid, keys=((0, Key.parse("C")),))
        written = re.findall(r'<measure number="(\d+)"', musicxml.encode(music).decode())
        assert bar_numbers(music)[-1] == int(written[-1])
