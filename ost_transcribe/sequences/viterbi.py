"""The best path through a sequence of states. librosa's takes seconds to compile."""

from collections.abc import Callable, Iterable

import numpy as np

from ost_transcribe.arrays import Floats, Integers


def viterbi(scores: Iterable[Floats], transitions: Floats | Callable[[int], Floats]) -> Integers:
    """Return the state at each step of the path whose scores and transitions sum highest.

    `scores` has a row for each step and an entry for each state: log probabilities, or negated
    costs, with -inf for what cannot be. `transitions[a, b]` scores going from state a to state b.
    Where that changes along the way, give a function: `transitions(step)` returns the matrix from
    the states of `step - 1` to those of `step`, and the rows of `scores` may differ in length.
    Ties go to the lower state.
    """
    rows = iter(scores)
    totals = next(rows, None)
    if totals is None:
        return np.zeros(0, int)
    origins = []
    for step, row in enumerate(rows, 1):
        options = totals[:, None] + (transitions(step) if callable(transitions) else transitions)
        origin = options.argmax(axis=0)
        totals = options[origin, np.arange(len(origin))] + row
        origins.append(origin.astype(np.min_scalar_type(len(options))))
    path = [int(totals.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return np.array(path[::-1])
