"""Signs that a reference is this tool's own output, saved again by a program that lost its mark."""

from collections.abc import Iterator
from pathlib import Path

from ost_transcribe.evaluation.pairing import Pair, is_tagged
from ost_transcribe.formats.comparison import Comparison
from ost_transcribe.formats.suffixes import is_own_output, is_table
from ost_transcribe.formats.table import COLUMNS, header_of
from ost_transcribe.music.chord import NO_CHORD, Chord

_SAME_TIME_S = 0.003
_COPIED_SHARE = 0.8
_FEWEST_COPIED = 3
_VERDICT = "so it seems to be this tool's own output, and no ground truth"
_FIRST_VERSIONS_COLUMNS = COLUMNS[:4]


def doubts(pair: Pair, comparison: Comparison, chords: tuple[Chord, ...]) -> Iterator[str]:
    """Yield a warning for each reference of a scored pair that may be no ground truth."""
    is_ours = all(map(is_own_output, pair.estimate.notes))
    for path in pair.reference.notes[:1]:
        # Whoever names it `.notes` may have corrected it, and then most notes are still ours.
        if is_ours and _copied_share(comparison) >= (1 if is_tagged(path) else _COPIED_SHARE):
            yield f"{path.name} repeats the estimate's times, {_VERDICT}"
        else:
            yield from doubts_of_columns(path)
    for path in pair.reference.chords[:1]:
        if is_ours and not is_tagged(path) and _same_chords(chords, comparison.estimate.chords):
            yield f"{path.name} repeats the estimate's chords, {_VERDICT}"


def doubts_of_columns(path: Path) -> Iterator[str]:
    """Yield a warning for a table like those that this tool wrote before they had a mark."""
    if not is_tagged(path) and is_table(path) and header_of(path) == _FIRST_VERSIONS_COLUMNS:
        yield (
            f"{path.name} has the columns of this tool's own output; "
            f"if it is ground truth, name it {path.stem}.notes{path.suffix}"
        )


def _copied_share(comparison: Comparison) -> float:
    """Return the share of the reference that the estimate has more exactly than hearing could."""
    found = comparison.estimate.notes
    pairs = ((comparison.reference[a], found[b]) for a, b in comparison.matches)
    copied = sum(
        max(abs(a.onset_s - b.onset_s), abs(a.offset_s - b.offset_s)) < _SAME_TIME_S
        for a, b in pairs
    )
    most = max(len(comparison.reference), len(found))
    return copied / most if copied >= _FEWEST_COPIED else 0.0


def _same_chords(first: tuple[Chord, ...], second: tuple[Chord, ...]) -> bool:
    ours, theirs = ([c for c in chords if c.label != NO_CHORD] for chords in (first, second))
    return len(ours) == len(theirs) > 0 and all(
        a.label == b.label and abs(a.onset_s - b.onset_s) < _SAME_TIME_S
        for a, b in zip(ours, theirs, strict=True)
    )
