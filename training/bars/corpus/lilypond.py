"""Reads LilyPond sources through LilyPond itself, version 2.24."""

import math
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from training.bars.corpus.score import BAR, NoteTable, Score, spelt_pitch

_LISTER = Path(__file__).with_name("listing.ly")
_UNSET_TEMPO = 60.0
_TRILLS = ("trill", "prall", "mordent")


def read_lilypond(path: Path, player: str) -> Iterator[Score]:
    """Yield the scores that a file would play. Sources too old to convert yield what they can."""
    listing = path.with_suffix(".listing")
    if not listing.exists():
        sources = [each.name for each in path.parent.glob("*.*ly")]
        for command in (
            ["convert-ly", "--edit", *sources],
            ["lilypond", f"-dinclude-settings={_LISTER}", path.name],
        ):
            subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    text = listing.read_text(errors="replace") if listing.exists() else ""
    for number, lines in enumerate(text.split("score\n")[1:], 1):
        rows = [line.split("\t") for line in lines.splitlines()]
        if any(row[0] == "note" for row in rows):
            notes = _notes([row[1:] for row in rows if row[0] == "note"])
            words = next((row[1] for row in rows[:12] if row[0] == "words"), "")
            staves = (player,) * (notes["staff"].max() + 1)
            name = "-".join([*path.parts[-3:-1], path.stem, str(number)])
            yield Score(name, words, staves, notes, _bars(rows))


def _notes(rows: list[list[str]]) -> Any:
    staves = sorted({int(row[5]) for row in rows})
    voices: dict[str, dict[str, int]] = {}
    notes = NoteTable()
    for start, length, step, alter, octave, staff, voice, marks in rows:
        of_staff = voices.setdefault(staff, {})
        notes.add(
            float(start),
            float(length),
            *spelt_pitch("CDEFGAB"[int(step)], int(alter), int(octave) + 4),
            staves.index(int(staff)),
            min(of_staff.setdefault(voice, len(of_staff)), 127),
            "staccat" in marks,
            any(trill in marks for trill in _TRILLS),
            tied_on="tie" in marks,
        )
    return notes.finish()


def _bars(rows: list[list[str]]) -> Any:
    bars: list[list[float]] = []
    sharps, now = 0, 0.0
    for kind, *fields in rows:
        if kind == "key":
            sharps = int(fields[0])
        elif kind == "time":
            now, place, numerator, denominator, tempo = map(float, fields)
            if not bars or (place == 0 and now > bars[-1][0]):
                given = math.nan if tempo == _UNSET_TEMPO else tempo
                bars.append([now, 0, numerator, denominator, sharps, given])
    table = np.array([tuple(bar) for bar in bars], BAR)
    table["length"] = np.diff(table["start"], append=now)
    return table[table["length"] > 0]
