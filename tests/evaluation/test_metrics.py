import tracemalloc

import mir_eval
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from ost_transcribe import InputError, Note, evaluate


def random_rows(random, count, seconds, pitches):
    onsets = random.integers(0, 100 * seconds, count) / 100  # a grid, to hit the tolerances exactly
    offsets = onsets + random.integers(1, 80, count) / 100
    return np.column_stack([onsets, offsets, 60 + random.integers(0, 4 * pitches, count) / 4])


def as_notes(rows):
    return [Note(*row) for row in rows.tolist()]


def roll(rows):
    cells = np.zeros((3000, 128), bool)
    for onset, offset, pitch in rows:
        cells[round(onset * 100) : round(offset * 100), round(pitch)] = True
    return cells


@pytest.mark.parametrize("seed", range(12))
def test_scores_equal_mir_evals_and_a_plain_piano_roll(seed):
    random = np.random.default_rng(seed)
    truth, guess = (random_rows(random, random.integers(100, 700), 20, 4) for _ in range(2))
    tolerances = {
        "onset_tolerance": random.choice([0.02, 0.05, 0.2]),
        "pitch_tolerance": random.choice([25, 50, 100]),
    }
    result = evaluate(as_notes(truth), as_notes(guess), **tolerances)
    pair = [
        part
        for rows in (truth, guess)
        for part in (rows[:, :2], mir_eval.util.midi_to_hz(rows[:, 2]))
    ]
    for ours, ratio in ((result.note, None), (result.note_with_offset, 0.2)):
        theirs = mir_eval.transcription.precision_recall_f1_overlap(
            *pair, offset_ratio=ratio, **tolerances
        )
        assert (ours.precision, ours.recall, ours.f_measure) == pytest.approx(theirs[:3], abs=1e-12)
    hits = (roll(truth) & roll(guess)).sum()
    assert (result.frame.precision, result.frame.recall) == (
        hits / roll(guess).sum(),
        hits / roll(truth).sum(),
    )
    errors = result.errors
    explained = len(result.comparison.matches) + errors.octave + errors.early + errors.late
    assert (explained + errors.missed, explained + errors.extra) == (len(truth), len(guess))


def test_memory_is_linear_in_the_notes():
    notes = as_notes(random_rows(np.random.default_rng(0), 20_000, 200, 40))
    tracemalloc.start()
    try:
        assert evaluate(notes, notes).note.f_measure == 1
        assert tracemalloc.get_traced_memory()[1] < 50e6  # all pairs at once would take 3,200 MB
    finally:
        tracemalloc.stop()


def test_empty_sides_and_notes_without_length():
    note = [Note(1, 1, 60)]
    assert evaluate(note, note).note_with_offset.f_measure == 1
    assert evaluate(note, []).errors.missed == 1
    assert evaluate([], note).warnings == ("the reference holds no notes",)


def test_notes_too_dense_to_match_are_refused():
    notes = [Note(1, 2, 60)] * 30_000
    with pytest.raises(InputError, match="limit"):
        evaluate(notes, notes)


@pytest.mark.parametrize("seed", range(4))
def test_onsets_octaves_and_velocities_are_scored_as_mir_eval_would(seed):
    random = np.random.default_rng(seed)
    truth = np.column_stack([random_rows(random, 150, 30, 30), random.integers(20, 120, 150)])
    guess = truth + np.column_stack([*random.integers(-7, 8, (2, 150)) / 100, np.zeros((150, 2))])
    guess[:, :2] = np.sort(np.abs(guess[:, :2])) + np.array([0, 0.01])
    guess[:, 2] += random.choice([0, 0, 0, 0.25, 1, 12, -24.25], 150)
    guess[:, 3] = np.round(0.6 * truth[:, 3] + random.normal(20, 6, 150))
    # Where several matchings are largest, the notes' order decides which velocities pair up.
    truth, guess = (np.array(sorted(rows.tolist())) for rows in (truth, guess))
    scores = evaluate(as_notes(truth), as_notes(guess)).to_dict()

    onsets = mir_eval.transcription.onset_precision_recall_f1(truth[:, :2], guess[:, :2])
    assert scores["onset_only"]["f_measure"] == pytest.approx(onsets[2])
    delays, _, steps, _ = np.moveaxis(truth[:, None] - guess, 2, 0)
    hits = (np.abs(delays).round(4) <= 0.05) & (np.abs((steps + 6) % 12 - 6) <= 0.5)
    assert scores["octave_blind"]["recall"] == hits[linear_sum_assignment(~hits)].sum() / 150
    hz = mir_eval.util.midi_to_hz
    sides = [part for rows in (truth, guess) for part in (rows[:, :2], hz(rows[:, 2]), rows[:, 3])]
    for name, ratio in (("velocity", None), ("velocity_with_offset", 0.2)):
        theirs = mir_eval.transcription_velocity.precision_recall_f1_overlap(
            *sides, offset_ratio=ratio
        )
        assert scores[name]["f_measure"] == pytest.approx(theirs[2])
    assert 0.9 < scores["velocity_correlation"] < 0.98


@pytest.mark.parametrize(
    "notes", [[Note(np.nan, 1, 60)], [Note(0, 1, np.inf)], [Note(0, 1, "C4")], 5]
)
def test_impossible_notes_in_memory_are_refused(notes):
    with pytest.raises(InputError, match="note"):
        evaluate([Note(0, 1, 60)], notes)


def test_an_unknown_option_is_refused():
    with pytest.raises(InputError, match="no option 'onset_tolerence'"):
        evaluate([], [], onset_tolerence=1)
