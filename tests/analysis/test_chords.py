from dataclasses import replace
from itertools import pairwise

import mir_eval
import numpy as np
import pytest

from benchmarks.chords import arranged_song_scores
from ost_transcribe import Note, read
from ost_transcribe.analysis.chord_estimation import with_chords
from ost_transcribe.music.chord import Harmony
from ost_transcribe.music.piece import Piece
from ost_transcribe.settings import Settings
from tests.programs import run
from tests.sounds import play, save, save_table

CHART = {
    "C:maj": (48, 60, 64, 67),
    "A:min7": (45, 60, 64, 67),
    "F:maj7": (41, 57, 60, 64),
    "G:sus4": (43, 55, 60, 62),
    "G:7": (43, 59, 62, 65),
    "C:maj/3": (40, 55, 60, 64),
    "B:dim": (47, 59, 62, 65),
    "N": (),
    "C:aug": (48, 60, 64, 68),
    "D:sus2": (50, 57, 62, 64),
    "B:hdim7": (47, 57, 62, 65),
    "A:min": (45, 57, 60, 64),
}
POP = {"Eb:maj": (39, 55, 58, 63), "C:min": (36, 55, 60, 63), "Ab:maj": (44, 56, 60, 63)}


def strummed(chart):
    """Return each chord struck on four beats at 120 BPM."""
    return [
        Note(2 * bar + beat / 2, 2 * bar + beat / 2 + 0.48, pitch)
        for bar, pitches in enumerate(chart.values())
        for beat in range(4)
        for pitch in pitches
    ]


def chords_of(notes, tmp_path, **options):
    return read(save_table(tmp_path / "a.csv", notes), chords=True, **options).chords


def test_every_kind_of_chord_is_named_on_its_bar(tmp_path):
    chords = chords_of(strummed(CHART), tmp_path, tempo=120)
    assert [chord.label for chord in chords] == list(CHART)
    assert [chord.onset_s for chord in chords] == pytest.approx(range(0, 24, 2), abs=0.03)
    assert all(a.offset_s == b.onset_s for a, b in pairwise(chords))


def test_a_long_piece_has_no_seams(tmp_path):
    chart = dict(enumerate([*POP.values()] * 140))
    assert [c.label for c in chords_of(strummed(chart), tmp_path, tempo=120)] == [*POP] * 140


def test_passing_notes_lost_notes_and_stray_partials_change_nothing(tmp_path):
    scale = (67, 68, 70, 72, 74, 72, 70, 68, 67, 65, 63, 62, 63, 65, 67, 70, 72, 70, 68, 67, 68, 72)
    tune = [Note(step / 4, step / 4 + 0.24, pitch) for step, pitch in enumerate(scale)]
    kept = [note for index, note in enumerate(strummed(POP)) if index % 3]
    strays = [Note(0.5, 0.7, 67 + 12), Note(2.6, 2.7, 49), Note(4.5, 4.8, 44 + 19)]
    chords = chords_of([*kept, *tune, *strays], tmp_path, tempo=120)
    assert [chord.symbol for chord in chords] == ["Eb", "Cm", "Ab"]


def test_without_beats_chords_change_where_they_are_struck():
    times_s = (0.3, 1.9, 5.2, 6.4)
    spans = zip(pairwise(times_s), POP.values(), strict=True)
    notes = [Note(*span, pitch) for span, pitches in spans for pitch in pitches]
    chords = with_chords(Piece.of_notes(notes), Settings(chords=True)).chords
    assert [(chord.label, chord.offset_s) for chord in chords] == [
        *zip(POP, times_s[1:], strict=True)
    ]


@pytest.mark.parametrize("semitones", [2, 7, -1])
def test_a_transposed_piece_has_the_transposed_chords(tmp_path, semitones):
    notes = [replace(note, pitch=note.pitch + semitones) for note in strummed(POP)]
    chords = chords_of(notes, tmp_path, tempo=120)
    roots = [(Harmony.parse(label).root_class + semitones) % 12 for label in POP]
    assert [chord.harmony.root_class for chord in chords] == roots
    assert [chord.harmony.quality for chord in chords] == ["maj", "min", "maj"]


@pytest.mark.parametrize("notes", [[Note(1, 1, 60)], [Note(0, 0.05, 0), Note(500, 900, 127)]])
def test_odd_little_pieces_are_covered_from_start_to_end(tmp_path, notes):
    for chords in (
        chords_of(notes, tmp_path, tempo=120),
        with_chords(Piece.of_notes(notes), Settings(chords=True)).chords,
    ):
        assert (chords[0].onset_s, chords[-1].offset_s) == (0, notes[-1].offset_s)


def test_a_recording_gives_a_lab_file_that_mir_eval_reads(tmp_path):
    done = run(
        "transcribe", save(tmp_path / "a.wav", play(strummed(POP))), "-o", tmp_path / "a.lab"
    )
    assert done.returncode == 0
    spans_s, labels = mir_eval.io.load_labeled_intervals(str(tmp_path / "a.lab"))
    assert labels == list(POP)
    assert spans_s[:, 0] == pytest.approx([0, 2, 4], abs=0.06)


def test_badly_transcribed_songs_that_training_never_saw_keep_their_chords():
    assert np.mean([arranged_song_scores(seed)[1] for seed in range(25)]) > 0.75
