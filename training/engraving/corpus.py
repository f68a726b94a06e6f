"""The scores to learn from, and those that are kept aside to choose constants on."""

from pathlib import Path

from training.bars.corpus.collections import load_collection
from training.bars.corpus.held_out import is_kept_aside
from training.bars.corpus.score import Score
from training.bars.corpus.tempos import with_tempos

SHARES = {"chopin": 0.18, "polish": 0.24, "lieder": 0.2, "mutopia": 0.38}
"""How often each collection is drawn from."""

Corpus = dict[str, list[Score]]


def load_corpus(work: Path) -> tuple[Corpus, Corpus]:
    """Return the keyboard music and songs for training, and for validation."""
    named = [(name, score) for name in SHARES for score in load_collection(name, work)]
    halves: tuple[Corpus, Corpus] = {name: [] for name in SHARES}, {name: [] for name in SHARES}
    for (name, _), score in zip(named, with_tempos([score for _, score in named]), strict=True):
        if score.staves.count("keyboard") == 2:
            halves[is_kept_aside(score.name)][name].append(score)
    return halves
