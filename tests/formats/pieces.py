"""A small song that has everything a piece can hold."""

from ost_transcribe import Note, Part, Transcription
from ost_transcribe.music.chord import Chord
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import DRUMS, GUITAR, PIANO, STRINGS, VOICE
from ost_transcribe.music.key import Key

PEDALLED = [
    Note(0.5, 1.5, 60, 50, release_s=0.8),
    Note(0.7, 2.0, 64, 60, release_s=0.9),
    Note(1.5, 2.0, 60, 70, release_s=1.6),
    Note(2.2, 2.5, 67, 90),
    Note(2.6, 3.0, 69, 90, release_s=2.7),
]
SONG = Transcription(
    parts=[
        Part(VOICE, [Note(1, 2, 60, 99, ((1.0, -50.0), (1.5, 25.0)), confidence=0.75)]),
        Part(GUITAR, [Note(1, 2, 52, string=4, fret=0)], open_strings=GUITAR.open_strings, capo=2),
        Part(PIANO, PEDALLED, pedal=((0.6, 2.0), (2.5, 3.0))),
        Part(STRINGS, [Note(0, 2, 72), Note(1, 3, 72)], given_program=40),
        Part(STRINGS, [Note(0, 1, 55)], given_program=40, one_staff=True),
        Part(DRUMS, [Note(0, 0.1, 36, 110), Note(1, 1.1, 42, 40)]),
    ],
    duration_s=3.5,
    grid=Grid((0.0, 0.5, 1.0, 1.6, 2.2, 2.8, 3.4, 4.0), (0, 2, 4, 7), Metre(6, 8), 100.0),
    keys=((0.0, Key(0, False)), (2.2, Key(-3, True))),
    chords=(Chord(0.5, 2.2, "C:maj"), Chord(2.2, 3.4, "F:min7/b3")),
)
