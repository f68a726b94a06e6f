"""The tables that `evaluate` prints."""

from collections.abc import Iterable, Iterator
from dataclasses import astuple, fields
from typing import Any

from ost_transcribe.cli.console import counted, table
from ost_transcribe.evaluation import event_scores
from ost_transcribe.evaluation.measures import Measure, Mistakes
from ost_transcribe.evaluation.results import Evaluation, FolderEvaluation
from ost_transcribe.evaluation.spread import Spread
from ost_transcribe.evaluation.systems import SystemComparison

_FILE_TITLES = {
    "note": "note F",
    "note_with_offset": "+offset",
    "frame": "frame",
    "beat": "beat",
    "downbeat": "downbeat",
    "pedal": "pedal",
    "chords.majmin": "chords",
}


def describe(result: Evaluation | SystemComparison, options: dict[str, Any]) -> str:
    if isinstance(result, SystemComparison):
        return "\n\n".join(_comparison(result))
    return "\n\n".join(_evaluation(result, _meanings(options)))


def _evaluation(result: Evaluation, meanings: dict[str, str]) -> Iterator[str]:
    folder = result if isinstance(result, FolderEvaluation) else None
    titles = ["", "precision", "recall", "F-measure"]
    rows = {
        name: [_label(name), *_figures(astuple(s) if isinstance(s, Measure) else (None, None, s))]
        for name, s in result.scores.items()
    }
    if folder:
        yield _files(folder)
        titles[0] = f"Mean of {counted(len(folder.files), 'file')}"
        titles += ["files", "deviation", "95% interval"]
        for name, spread in folder.spread.items():
            rows[name] += [
                str(spread.files),
                *_figures([spread.standard_deviation]),
                _interval(spread),
            ]
    heading, *lines = table(titles, rows.values()).splitlines()
    explained = (
        f"{line:{len(heading)}}   {meanings.get(name, '')}".rstrip()
        for name, line in zip(rows, lines, strict=True)
    )
    yield "\n".join([heading, *explained])
    if "note" in result.scores:
        errors, found = result.errors, result.estimated_notes
        yield (
            f"notes: {result.reference_notes:,} in the reference, {found:,} in the estimate\n"
            f"errors: {errors.missed:,} missed, {errors.extra:,} extra, "
            f"{errors.octave:,} in the wrong octave, {errors.early:,} early, {errors.late:,} late"
        )


def _files(folder: FolderEvaluation) -> str:
    shown = _main_scores(folder.scores)
    counts = ["notes", *(kind.name for kind in fields(Mistakes))] * ("note" in folder.scores)
    rows = (
        [name, *_figures(map(row.figures.get, shown))]
        + [row.reference_notes, *astuple(row.errors)] * ("note" in row.scores)
        for name, row in folder.files.items()
    )
    return table(["", *shown.values(), *counts], rows)


def _comparison(result: SystemComparison) -> Iterator[str]:
    for score, title in list(_main_scores(result.differences).items())[:1]:
        pairs = ((name, *row[score]) for name, row in result.files.items() if score in row)
        rows = ([name, *_figures((a, b)), f"{b - a:+.3f}"] for name, a, b in pairs)
        yield table([title, "A", "B", "B - A"], rows)
    titles = ["A", "B", "B - A", "95% interval", "files", "A wins", "B wins"]
    yield table(
        [f"Mean of {counted(len(result.files), 'file')}", *titles],
        (
            [
                _label(name),
                *_figures((each.a, each.b)),
                f"{each.spread.mean:+.3f}",
                _interval(each.spread, "+"),
                *(each.spread.files, each.a_wins, each.b_wins),
            ]
            for name, each in result.differences.items()
        ),
    )


def _main_scores(names: Iterable[str]) -> dict[str, str]:
    """Return the titles of the scores that fit on a file's row."""
    names = list(names)
    parts = [name for name in names if name.startswith("instruments.") and name.endswith(".note")]
    titles = {name: title for name, title in _FILE_TITLES.items() if name in names}
    is_solo = len(parts) == 1 and "drums" not in parts[0]
    return titles if is_solo else titles | {name: name.split(".")[1] for name in parts}


def _label(name: str) -> str:
    words = name.removeprefix("instruments.").replace(".classes", "").replace("_", " ")
    return words.replace(".", ": ")


def _figures(values: Iterable[float | None]) -> list[str]:
    return ["" if value is None else f"{value:.3f}" for value in values]


def _interval(spread: Spread, sign: str = "") -> str:
    return " to ".join(f"{end:{sign}.3f}" for end in spread.interval or ())


def _meanings(options: dict[str, Any]) -> dict[str, str]:
    onset_ms, offset_ms = 1000 * options["onset_tolerance"], 1000 * options["offset_tolerance"]
    offset = f"{options['offset_ratio']:.0%} of its length or {offset_ms:g} ms"
    return {
        "note": f"right pitch, and starts within {onset_ms:g} ms",
        "note_with_offset": f"also ends within {offset}",
        "frame": "right pitches sounding in each 10 ms",
        "onset_only": "starts in time, at any pitch",
        "octave_blind": "a right note, in any octave",
        "velocity": "a right note, as loud within 10%",
        "pedal": "down in each 10 ms",
        "pedal_press": f"goes down within {1000 * event_scores.PRESS_TOLERANCE_S:g} ms",
        "note_with_release": "a right note, whose key comes up in time",
        "beat": f"within {1000 * event_scores.BEAT_TOLERANCE_S:g} ms",
        "chords.majmin": "share of the time with the right major or minor chord",
    }
