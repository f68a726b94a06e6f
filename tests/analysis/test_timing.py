from dataclasses import replace
from itertools import pairwise

import mir_eval
import numpy as np
import pytest

from ost_transcribe import Note, Settings, Transcription, read, transcribe
from ost_transcribe.analysis.timing import DOUBTFUL_BARS, NO_PULSE, with_grid
from ost_transcribe.music.instruments import BASS, DRUMS, PIANO
from ost_transcribe.music.piece import Part, Piece
from tests.sounds import EXAMPLE, waltz

ROOTS = (36, 41, 43, 36, 45, 41, 43, 43)


def analysed(music, **options):
    piece = music if isinstance(music, Piece) else Piece.of_notes(music)
    return Transcription.of(piece, Settings(**options))


def beats_of(piece):
    """Return the beats and downbeats that another program reads from the MIDI file."""
    midi = piece.to_pretty_midi()
    return midi.get_beats(), midi.get_downbeats()


def agreement(true_s, found_s):
    within = (found_s > true_s[0] - 0.05) & (found_s < true_s[-1] + 0.05)
    return mir_eval.beat.f_measure(true_s, found_s[within])


def bar_lengths(piece):
    return {end - start for start, end in pairwise(piece.grid.downbeats)}


def rock(bpm, bars, *, start_s=1.0, short_bar=None):
    """Return a loosely played band in 4/4, and its downbeats. One bar may have only two beats."""
    random, beat_s = np.random.default_rng(0), 60 / bpm
    parts, downbeats_s, bar_s = {DRUMS: [], BASS: [], PIANO: []}, [], start_s

    def play(instrument, beat, beats, pitch):
        onset_s = bar_s + beat * beat_s + random.normal(0, 0.008)
        parts[instrument].append(Note(onset_s, onset_s + beats * beat_s, pitch))

    for bar in range(bars):
        root, beats = ROOTS[bar % 8], 2 if bar == short_bar else 4
        downbeats_s.append(bar_s)
        for eighth in range(2 * beats):
            play(DRUMS, eighth / 2, 0.2, 42)
            play(BASS, eighth / 2, 0.45, root)
            if eighth in (0, 2, 4, 5, 6):
                play(DRUMS, eighth / 2, 0.2, 38 if eighth in (2, 6) else 36)
        for interval in (24, 27 if root == 45 else 28, 31):
            play(PIANO, 0, beats - 0.1, root + interval)
        bar_s += beats * beat_s
    parts = [Part(instrument, sorted(notes)) for instrument, notes in parts.items()]
    return Piece(parts=parts, duration_s=bar_s), np.array(downbeats_s)


def jig(bpm, bars=16):
    eighth_s, notes = 20 / bpm, []
    for bar in range(bars):
        root, bar_s = ROOTS[bar % 8] + 12, 1 + 6 * bar * eighth_s
        third = 3 if root == 57 else 4
        figures = [(at, 1, step) for at, step in enumerate((12, 7, third, 7, third, 2))]
        if bar % 2:
            figures = [(0, 1, 12), (1, 1, 7), (2, 1, third), (3, 2, 0), (5, 1, 7)]
        rows = [(at, length, root + 24 + step) for at, length, step in figures]
        rows += [(0, 3, root - 12), (3, 2, root + third), (3, 2, root + 7)]
        notes += [Note(bar_s + a * eighth_s, bar_s + (a + n) * eighth_s, p) for a, n, p in rows]
    return notes


def warp(time_s):
    return time_s + 0.3 * (1 - np.cos(time_s / 3))


def drifting_waltz(start_s=0.0):
    return [
        replace(n, onset_s=start_s + warp(n.onset_s), offset_s=start_s + warp(n.offset_s))
        for n in waltz(120, bars=20, start_s=0)
    ]


def aimless_notes(seed):
    random = np.random.default_rng(seed)
    onsets_s = np.cumsum(0.15 + random.exponential(0.4, 60))
    return [Note(t, t + 0.14, int(random.integers(55, 80))) for t in onsets_s]


def test_the_example_gets_its_tempo_and_metre():
    result = transcribe(EXAMPLE, tempo="auto")
    assert (round(result.grid.bpm), str(result.grid.metre), result.warnings) == (130, "3/4", ())


@pytest.mark.parametrize(
    ("music", "metre", "bpm"),
    [(rock(104, 16)[0], "4/4", 104), (waltz(120, bars=16), "3/4", 120)],
    ids=["rock", "waltz"],
)
def test_the_metre_and_the_tempo_are_found(music, metre, bpm):
    result = analysed(music, tempo="auto")
    assert (str(result.grid.metre), round(result.grid.bpm), result.warnings) == (metre, bpm, ())
    assert len(bar_lengths(result)) == 1


def test_a_given_compound_metre_counts_in_dotted_quarters():
    result = analysed(jig(110), metre="6/8")
    assert round(result.grid.bpm) == 110
    assert agreement(1 + 120 / 110 * np.arange(16), beats_of(result)[1]) == 1


def test_drums_alone_have_a_beat():
    band, downbeats_s = rock(96, 12)
    beats_s, _ = beats_of(analysed(replace(band, parts=band.parts[:1]), tempo="auto"))
    assert agreement(downbeats_s[0] + 60 / 96 * np.arange(48), beats_s) == 1


@pytest.mark.parametrize("start_s", [0, 0.03, 0.1, 0.5, 7.3])
def test_the_beats_follow_a_drifting_tempo_and_notes_keep_their_times(start_s):
    notes = drifting_waltz(start_s)
    result = analysed(notes, tempo="auto")
    midi = result.to_pretty_midi()
    np.testing.assert_allclose(
        sorted((note.start, note.end) for note in midi.instruments[0].notes),
        sorted((note.onset_s, note.offset_s) for note in notes),
        atol=0.002,
    )
    for found_s, step_s in zip(beats_of(result), (0.5, 1.5), strict=True):
        assert agreement(start_s + warp(np.arange(0, 30, step_s)), found_s) > 0.95
    assert midi.get_tempo_changes()[1].max() <= 961


def test_a_long_song_to_a_click_gets_one_tempo():
    band, downbeats_s = rock(140, 300)  # more groups than the network takes at once
    result = analysed(band, tempo="auto")
    changes_s, tempos = result.to_pretty_midi().get_tempo_changes()
    assert changes_s[-1] < downbeats_s[0] + 0.02
    assert tempos[-1] == pytest.approx(140, abs=0.01)
    assert agreement(downbeats_s, beats_of(result)[1]) == 1


def test_a_song_keeps_its_one_short_bar_unless_the_metre_is_given():
    band, downbeats_s = rock(120, 49, short_bar=24)
    assert agreement(downbeats_s, beats_of(analysed(band, tempo="auto"))[1]) > 0.97
    assert bar_lengths(analysed(band, metre="4/4")) == {4}


@pytest.mark.parametrize("metre", ["2/4", "3/8", "4/4", "5/4", "6/4", "7/8", "9/8", "12/8"])
def test_a_given_metre_holds_through_a_pause(metre):
    notes = [
        replace(n, onset_s=n.onset_s + 1.3, offset_s=n.offset_s + 1.3) if n.onset_s > 17 else n
        for n in drifting_waltz(2)
    ]
    midi = analysed(notes, metre=metre).to_pretty_midi()
    assert [f"{s.numerator}/{s.denominator}" for s in midi.time_signature_changes] == [metre]


def test_a_compound_metre_chooses_the_beat_that_suits_it():
    assert analysed(waltz(180, bars=24), metre="12/8").grid.bpm == pytest.approx(60, abs=1)


@pytest.mark.parametrize(
    ("hint", "bpm"),
    [({"tempo": "half"}, 52), ({"tempo": "double"}, 208), ({"tempo_near": 47}, 52)],
)
def test_hints_set_the_level_of_the_beat(hint, bpm):
    band, downbeats_s = rock(104, 16)
    beats_s, _ = beats_of(analysed(band, **hint))
    assert agreement(np.arange(downbeats_s[0], downbeats_s[-1], 60 / bpm), beats_s) == 1


def test_a_rough_tempo_still_follows_the_player():
    beats_s, _ = beats_of(analysed(drifting_waltz(), tempo_near=44))
    assert agreement(warp(np.arange(0, 30, 1.5)), beats_s) > 0.95


@pytest.mark.parametrize("beat", [1, 2, 21])
def test_the_first_beat_moves_every_bar_line(beat):
    band, downbeats_s = rock(120, 16)
    _, found_s = beats_of(analysed(band, first_beat=1 + beat / 2))
    assert agreement(downbeats_s[:-1] + beat % 4 / 2, found_s) == 1


@pytest.mark.parametrize(
    ("metre", "first_beat", "bar_s"),
    [("4/4", None, 2.4), ("3/4", 1.1, 1.8), ("6/8", 4.0, 1.2), (None, None, 1.8)],
)
def test_a_given_tempo_starts_a_bar_on_the_first_note_or_where_asked(metre, first_beat, bar_s):
    result = analysed(waltz(100), tempo=100, metre=metre, first_beat=first_beat)
    for bar in range(4):
        assert np.abs(beats_of(result)[1] - (first_beat or 0.5) - bar * bar_s).min() < 0.002
    assert str(result.grid.metre) == (metre or "3/4")


@pytest.mark.parametrize("seed", range(3))
def test_without_a_pulse_the_time_is_plain_unless_bars_are_needed(seed):
    plain = analysed(aimless_notes(seed), tempo="auto")
    assert (plain.grid, plain.warnings) == (None, (NO_PULSE,))
    guessed = with_grid(plain, Settings(tempo="auto", needs_bars=True))
    assert guessed.grid.beats_s[-1] >= plain.duration_s
    assert guessed.warnings == (NO_PULSE,)


def test_a_pulse_without_accents_keeps_its_beats_and_warns_of_its_bars():
    result = analysed([Note(1 + n / 2, 1.3 + n / 2, 60) for n in range(60)], tempo="auto")
    assert result.grid.bpm in (pytest.approx(60), pytest.approx(120))
    assert result.warnings == (DOUBTFUL_BARS,)


@pytest.mark.parametrize("count", [0, 1, 2, 5, 6, 7, 9])
@pytest.mark.parametrize("gap_s", [0, 0.07, 0.5, 40])
@pytest.mark.parametrize("hint", [{}, {"first_beat": 300}, {"tempo_near": 20}, {"tempo": 400}])
def test_any_few_notes_get_a_sound_grid(count, gap_s, hint):
    notes = [Note(n * gap_s, n * gap_s + 0.05, 60 + n) for n in range(count)]
    grid = with_grid(Piece.of_notes(notes), Settings(needs_bars=True, **hint)).grid
    assert (grid.beats_s[0], grid.downbeats[0], grid.downbeats[-1]) == (0, 0, len(grid.beats_s) - 1)
    assert min(np.diff(grid.beats_s)) > 0 < min(np.diff(grid.downbeats))
    assert all(note.offset_s <= grid.beats_s[-1] + 1e-9 for note in notes)


@pytest.mark.parametrize(
    "options", [{"tempo": "auto"}, {"tempo": "half"}, {"metre": "6/8", "quantize": 8}]
)
@pytest.mark.parametrize("notes", [drifting_waltz(), aimless_notes(0)], ids=["waltz", "aimless"])
def test_analysing_twice_changes_nothing(notes, options):
    once = analysed(notes, **options)
    assert analysed(once, **options) == once


def test_a_midi_file_keeps_its_bars_unless_a_tempo_option_is_given(tmp_path):
    path = tmp_path / "waltz.mid"
    analysed(waltz(120, bars=16, start_s=0), tempo=120, metre="2/4").save(path)
    assert str(read(path, quantize=8, needs_bars=True).grid.metre) == "2/4"
    assert str(read(path, tempo="auto").grid.metre) == "3/4"
