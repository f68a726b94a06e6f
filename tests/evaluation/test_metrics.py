import tracemalloc

import mir_eval
import numpy as np
import pytest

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


def test_a_tangle_past_the_limit_is_refused():
    notes = [Note(1, 2, 60)] * 30_000
    with pytest.raises(InputError, match="limit"):
        evaluate(notes, notes)
