from itertools import product

import numpy as np
import pytest

from ost_transcribe.sequences.viterbi import viterbi


def best_of_all_paths(scores, transitions):
    def total(path):
        moves = sum(transitions[t][path[t - 1], path[t]] for t in range(1, len(path)))
        return moves + sum(row[state] for row, state in zip(scores, path, strict=True))

    return list(max(product(*(range(len(row)) for row in scores)), key=total))


@pytest.mark.parametrize("seed", range(5))
def test_the_path_is_the_best_of_all_with_one_matrix_or_one_for_each_step(seed):
    rng = np.random.default_rng(seed)
    scores, matrix = rng.normal(size=(6, 3)), rng.normal(size=(3, 3))
    matrix[0, 1] = -np.inf
    assert viterbi(scores, matrix).tolist() == best_of_all_paths(scores, [matrix] * 6)

    sizes = rng.integers(1, 5, 6)
    rows = [rng.normal(size=size) for size in sizes]
    matrices = [rng.normal(size=(sizes[step - 1], sizes[step])) for step in range(6)]
    assert viterbi(rows, matrices.__getitem__).tolist() == best_of_all_paths(rows, matrices)


def test_no_steps_and_more_states_than_a_byte_counts():
    assert viterbi([], np.zeros((2, 2))).tolist() == []
    assert viterbi(np.eye(300)[[299, 256, 3]], np.zeros((300, 300))).tolist() == [299, 256, 3]
