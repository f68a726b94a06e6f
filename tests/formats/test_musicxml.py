from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import music21
import numpy as np
import pytest

from ost_transcribe import Note, Settings, Transcription
from ost_transcribe.music.instruments import UNNAMED
from ost_transcribe.music.piece import Part, Piece
from tests.programs import run
from tests.sounds import play, save, waltz


def engrave(folder, beats, *, source=None, one_staff=False, **options):
    """Return the score of (first beat, beats, pitch) played at 100 BPM, as music21 reads it."""
    notes = sorted(
        Note(1 + 0.6 * start, 1 + 0.6 * (start + length), p) for start, length, p in beats
    )
    settings = Settings(**{"tempo": 100, "metre": "4/4", "first_beat": 1} | options)
    piece = Piece(parts=[Part(UNNAMED, notes, one_staff=one_staff)], duration_s=60, source=source)
    Transcription.of(piece, settings).save(folder / "a.musicxml", force=True)
    return music21.converter.parse(folder / "a.musicxml", forceSource=True)


def struck(score):
    return sorted(
        (Fraction(n.getOffsetInHierarchy(score)), pitch.midi)
        for n in score.recurse().notes
        if n.tie is None or n.tie.type == "start"
        for pitch in n.pitches
    )


@pytest.mark.parametrize("bpm", [96, 168])
def test_a_waltz_comes_back_on_its_beats(bpm, tmp_path):
    played = waltz(bpm)
    recording = save(tmp_path / "waltz.wav", play(played))
    assert run("transcribe", recording, "-o", tmp_path / "a.musicxml").returncode == 0
    score = music21.converter.parse(tmp_path / "a.musicxml", forceSource=True)
    wanted = {(round((note.onset_s - 0.5) * bpm / 60), note.pitch) for note in played}
    assert len(wanted & set(struck(score))) >= 0.95 * len(wanted)
    assert len(score.parts) == 2
    assert {signature.ratioString for signature in score["TimeSignature"]} == {"3/4"}
    assert {signature.sharps for signature in score["KeySignature"]} == {1}


def test_pickup_triplet_tie_rest_and_spelling(tmp_path):
    triplet = [(i / 3, 1 / 3, pitch) for i, pitch in enumerate((69, 70, 73))]
    score = engrave(tmp_path, [(-1, 1, 62), *triplet, (1, 1, 74), (3, 2, 65), (5, 3, 62)], key="Dm")
    written = [
        (n.name, n.quarterLength, n.tie and n.tie.type) for n in score.recurse().notesAndRests
    ]
    third = Fraction(1, 3)
    assert written == [
        ("D", 1, None),
        *[(name, third, None) for name in ("A", "B-", "C#")],
        *[("D", 1, None), ("rest", 1, None), ("F", 1, "start"), ("F", 1, "stop"), ("D", 3, None)],
    ]
    assert [measure.number for measure in score["Measure"]] == [0, 1, 2]
    assert [a.text for a in ElementTree.parse(tmp_path / "a.musicxml").iter("accidental")] == [
        "sharp"
    ]


def test_ringing_notes_make_no_ties_and_a_guitar_has_one_staff(tmp_path):
    arpeggio = [(i / 2, 16 - i / 2, 40 + 2 * i) for i in range(20)]
    assert len(engrave(tmp_path, arpeggio).parts) == 2
    score = engrave(tmp_path, arpeggio, one_staff=True)
    assert len(score.parts) == 1
    assert not any(note.tie for note in list(score.recurse().notes)[:19])


@pytest.mark.parametrize("metre", ["4/4", "3/4", "6/8", "2/2", "5/8"])
def test_any_playing_gives_full_bars_and_keeps_its_pitches(metre, tmp_path):
    random = np.random.default_rng(0)
    beats = [
        (random.uniform(0, 60), random.exponential(1) + 0.1, int(p))
        for p in random.integers(36, 90, 200)
    ]
    score = engrave(tmp_path, [(0, 1, 60), *beats], metre=metre)
    assert {pitch for _, pitch in struck(score)} == {60, *(pitch for *_, pitch in beats)}
    assert len(struck(score)) >= 195
    for staff in score.parts:
        for bar, following in pairwise(staff["Measure"]):
            assert following.offset - bar.offset == bar.barDuration.quarterLength


def test_a_file_name_stays_text(tmp_path):
    engrave(tmp_path, [(0, 1, 60)], source=Path("<b>R&B\x07 Étude.wav"))
    assert (
        ElementTree.parse(tmp_path / "a.musicxml").findtext("movement-title") == "<b>R&B\\x07 Étude"
    )
