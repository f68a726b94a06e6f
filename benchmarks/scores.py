"""Sheet music against what the composer wrote.

    python -m benchmarks.scores PERFORMANCES [--grid found|hinted|true] [--pieces]
    python -m benchmarks.scores WORK --corpus

PERFORMANCES holds NAME.mid as played, NAME.beats.csv (`time,beat`) and NAME.score.csv, whose
columns are `Written`'s. With `--corpus` the music is the training scores that were kept aside,
played by the training's performer to their true beats. docs/scores.md explains the figures.
"""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ost_transcribe.analysis.key_estimation import with_keys
from ost_transcribe.analysis.steps import analyse
from ost_transcribe.engraving.parameters import FITTED, Parameters
from ost_transcribe.engraving.sheet import lay_out
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT
from ost_transcribe.formats.suffixes import read_piece
from ost_transcribe.music.grid import Grid, Metre
from ost_transcribe.music.instruments import PIANO
from ost_transcribe.music.key import spell_fifths
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part, Piece
from ost_transcribe.settings import Settings


class Written(NamedTuple):
    """A note with its ties joined. Times are in quarters, and `place` is a share of the bar."""

    start: float
    pitch: int
    length: float
    bar: int
    place: float
    numerator: int
    staff: int
    name: str
    sharps: int


Case = tuple[str, Piece, list[Written]]


def written_notes(piece: Piece, parameters: Parameters = FITTED) -> list[Written]:
    sheet, notes = lay_out(piece, parameters), []
    quarter = sheet.ticks_per_quarter
    for number, staff in enumerate(sheet.parts[0].staves):
        for index, (bar, voices) in enumerate(zip(sheet.bars, staff.voices, strict=True)):
            events = (s.event for voice in voices for s in voice if s.event and not s.tied_back)
            notes += [
                Written(
                    start=event.start / quarter,
                    pitch=head.pitch,
                    length=(event.end - event.start) / quarter,
                    bar=index,
                    place=(event.start - bar.line) / (bar.end - bar.line),
                    numerator=bar.metre.numerator,
                    staff=number,
                    name=_name(head.letter, head.alteration),
                    sharps=bar.key.sharps,
                )
                for event in events
                for head in event.heads
            ]
    return sorted(notes)


def compare(truth: list[Written], found: list[Written]) -> dict[str, float]:
    """Return the share of the true notes that are right in each way, paired by order of pitch."""
    pitches = ([note.pitch for note in notes] for notes in (truth, found))
    pairs = [(truth[i], found[j]) for i, j in _common_subsequence(*pitches)]

    def share(field: str) -> float:
        values = ((getattr(true, field), getattr(guess, field)) for true, guess in pairs)
        return sum(a == b or (field != "name" and abs(a - b) < 1e-3) for a, b in values) / len(
            truth
        )

    gaps = ((c.start - a.start, d.start - b.start) for (a, b), (c, d) in pairwise(pairs))
    rhythm = sum(true > 0 and abs(true - guess) < 1e-3 for true, guess in gaps)
    return {
        "metre": share("numerator"),
        "place": share("place"),
        "rhythm": rhythm / (len({note.start for note in truth}) - 1),
        "length": share("length"),
        "staff": share("staff"),
        "spelling": share("name"),
        "key": share("sharps"),
    }


def _common_subsequence(first: list[int], second: list[int]) -> list[tuple[int, int]]:
    longest = np.zeros((len(first) + 1, len(second) + 1), int)
    for row, matches in enumerate(np.equal.outer(first, second)):
        extended = np.maximum(longest[row, 1:], longest[row, :-1] + matches)
        longest[row + 1, 1:] = np.maximum.accumulate(extended)
    pairs, row, column = [], len(first) - 1, len(second) - 1
    while min(row, column) >= 0:
        if first[row] == second[column]:
            pairs.append((row, column))
            row, column = row - 1, column - 1
        elif longest[row, column + 1] >= longest[row + 1, column]:
            row -= 1
        else:
            column -= 1
    return pairs[::-1]


def performances(folder: Path, grid: str) -> Iterator[Case]:
    kinds = Written.__annotations__
    for path in sorted(folder.glob("*.mid")):
        with path.with_suffix(".score.csv").open() as file:
            rows = list(csv.DictReader(file))
        truth = [Written(**{name: kind(row[name]) for name, kind in kinds.items()}) for row in rows]
        true_grid = _true_grid(path.with_suffix(".beats.csv"), truth)
        settings = Settings(needs_bars=True)
        if grid == "hinted":
            settings = replace(settings, metre=str(true_grid.metre), tempo_near=true_grid.bpm)
        piece = replace(read_piece(path), grid=true_grid if grid == "true" else None, keys=())
        yield path.stem, (with_keys if piece.grid else analyse)(piece, settings), truth


def _true_grid(path: Path, truth: list[Written]) -> Grid:
    times_s, counts = np.loadtxt(path, delimiter=",", skiprows=1).T
    numerator = int(np.median([note.numerator for note in truth]))
    bar_quarters = np.median(
        [
            (b.start - a.start) / (b.place - a.place)
            for a, b in pairwise(truth)
            if a.bar == b.bar and a.place < b.place
        ]
    )
    metre = Metre(numerator, round(4 * numerator / bar_quarters))
    # The annotation may count a bar in fewer beats than its signature does.
    first = int(np.argmax(counts == 1))
    marked = np.arange(-first, len(counts) - first) * metre.beats / counts.max()
    period_s = float(np.median(np.diff(times_s) / np.diff(marked)))
    beats = np.arange(-2 * metre.beats, marked[-1] + 4 * metre.beats)
    beats_s = np.interp(beats, marked, times_s) + period_s * (beats - beats.clip(*marked[[0, -1]]))
    downbeats = tuple(range(0, len(beats), metre.beats))
    return Grid(tuple(beats_s.tolist()), downbeats, metre, float(np.clip(60 / period_s, 20, 400)))


def corpus_cases(work: Path, count: int = 120) -> Iterator[Case]:
    from training.chance import Chance
    from training.engraving.corpus import load_corpus
    from training.engraving.examples import Examples

    examples = Examples(load_corpus(work)[1], Chance(0), distorted=False, with_tunes=False)
    for index in range(count):
        example = examples.draw(400)
        played, grid = example.played, example.timeline.grid
        times_s = np.column_stack([played.onsets_s, played.releases_s, played.offsets_s]).tolist()
        notes = sorted(
            Note(onset_s, offset_s, int(pitch), round(velocity), release_s=release_s)
            for (onset_s, release_s, offset_s), pitch, velocity in zip(
                times_s, played.pitches, played.velocities, strict=True
            )
        )
        piece = Piece(parts=[Part(PIANO, notes)], duration_s=grid.beats_s[-1], grid=grid)
        quarter, full = example.timeline.ticks_per_quarter, grid.metre.beats * TICKS_PER_BEAT
        truth = sorted(
            Written(
                *(start / quarter, pitch, (end - start) / quarter, start // full),
                *(start % full / full, grid.metre.numerator, staff),
                *(_name(*spell_fifths(fifths)), sharps),
            )
            for start, end, pitch, fifths, sharps, staff, *_ in example.written.tolist()
            if end > start
        )
        yield str(index), with_keys(piece, Settings(needs_bars=True)), truth


def _name(letter: str, alteration: int) -> str:
    return letter + "#" * alteration + "-" * -alteration


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--grid", choices=("found", "hinted", "true"), default="found")
    parser.add_argument("--corpus", action="store_true")
    parser.add_argument("--pieces", action="store_true", help="also print a row for each piece")
    args = parser.parse_args()
    cases = corpus_cases(args.folder) if args.corpus else performances(args.folder, args.grid)
    rows = {name: compare(truth, written_notes(piece)) for name, piece, truth in cases}
    measures = list(next(iter(rows.values())))
    mean = {measure: np.mean([row[measure] for row in rows.values()]) for measure in measures}
    print(f"{'':44}", *(f"{measure:>8}" for measure in measures))
    for name, row in ((rows if args.pieces else {}) | {"mean": mean}).items():
        print(f"{name[:44]:44}", *(f"{value:8.3f}" for value in row.values()))


if __name__ == "__main__":
    main()
