"""Which scores of each repository are used, and their cache."""

import pickle
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from training.bars.corpus.held_out import is_held_out
from training.bars.corpus.kern import read_kern
from training.bars.corpus.lilypond import read_lilypond
from training.bars.corpus.musicxml import read_movements
from training.bars.corpus.score import Score
from training.bars.sources import checked_out

_FEWEST_NOTES = 40
_FREE_LICENCE = re.compile(
    r'(license|copyright) *= *"(Public Domain|Creative Commons Attribution \d)'
)
_MUTOPIA_PLAYERS = re.compile(r'mutopiainstrument *= *"(Piano|Harpsichord|Clavichord|Guitar)')


def _files(folder: Path, pattern: str) -> list[Path]:
    return [path for path in sorted(folder.glob(pattern)) if not is_held_out(path.as_posix())]


def _chopin(folder: Path) -> Iterator[Score]:
    """Yield one edition of each piece, one that gives a tempo if any does."""
    editions: dict[tuple[int, ...], Score] = {}
    for path in sorted(_files(folder, "kern/*.krn"), key=lambda path: b"*MM" in path.read_bytes()):
        score = read_kern(path)
        pitches = score.notes["pitch"][score.notes["length"] > 0]
        editions[tuple(pitches[:12])] = score
    yield from editions.values()


def _polish(folder: Path) -> Iterator[Score]:
    for path in _files(folder, "*/kern/*.krn"):
        if re.search(rb"\*I(piano|klav|cemba)", path.read_bytes()):
            try:
                yield read_kern(path)
            except (ValueError, IndexError):
                print(f"skipped {path.name}: its spines do not add up")


def _openscore(folder: Path) -> Iterator[Score]:
    for path in _files(folder, "scores/**/*.mxl"):
        yield from read_movements(path)


def _mutopia(folder: Path) -> Iterator[Score]:
    for path in _files(folder, "ftp/**/*.ly"):
        text = path.read_text(errors="replace")
        if _FREE_LICENCE.search(text) and (player := _MUTOPIA_PLAYERS.search(text)):
            yield from read_lilypond(path, "guitar" if player[1] == "Guitar" else "keyboard")


COLLECTIONS: dict[str, tuple[str, Callable[[Path], Iterator[Score]]]] = {
    "chopin": ("pl-wnifc/humdrum-chopin-first-editions", _chopin),
    "polish": ("pl-wnifc/humdrum-polish-scores", _polish),
    "lieder": ("OpenScore/Lieder", _openscore),
    "quartets": ("OpenScore/StringQuartets", _openscore),
    "mutopia": ("MutopiaProject/MutopiaProject", _mutopia),
}


def load_collection(name: str, work: Path) -> list[Score]:
    """Return a collection's scores, which are cloned and read into `work` the first time."""
    cache = work / "corpus" / f"{name}.pickle"
    if not cache.exists():
        repository, read = COLLECTIONS[name]
        scores = read(checked_out(repository, work))
        contents = pickle.dumps([each for each in scores if len(each.notes) >= _FEWEST_NOTES])
        cache.parent.mkdir(exist_ok=True)
        cache.write_bytes(contents)
    return pickle.loads(cache.read_bytes())
