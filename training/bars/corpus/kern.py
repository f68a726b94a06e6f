"""Reads Humdrum **kern, many times faster than a general library."""

import math
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from training.bars.corpus.score import BAR, NoteTable, Score, spelt_pitch

_RHYTHM = re.compile(r"(\d+)(?:%(\d+))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_METRE = re.compile(r"\*M(\d+)/(\d+)$")
_TEMPO = re.compile(r"\*MM(\d+\.?\d*)$")
_WORDS = re.compile(r"^!!!(?:OTL|OMD|AGN)[^:]*:(.*)", re.MULTILINE)
_KEYBOARDS = ("*Ipiano", "*Iklav", "*Icemba")


@dataclass
class _Spine:
    staff: int | None
    """None for dynamics, words and fingering."""
    busy_until: float = 0.0


def read_kern(path: Path) -> Score:
    text = path.read_text(errors="replace")
    reader = _Reader()
    for line in text.splitlines():
        if line and line[0] != "!":
            reader.take(line.split("\t"))
    reader.close_bar()
    words = " ".join(_WORDS.findall(text.partition("\n=")[0]))
    bars = np.array(reader.bars, BAR)
    return Score(path.stem, words, reader.staves(), reader.notes.finish(), bars)


class _Reader:
    def __init__(self) -> None:
        self.notes = NoteTable()
        self.bars: list[tuple[Any, ...]] = []
        self._spines: list[_Spine] = []
        self._players: list[str | None] = []
        self._now = self._bar_start = 0.0
        self._metre, self._sharps, self._tempo = (0, 0), 0, math.nan

    def take(self, tokens: list[str]) -> None:
        if tokens[0].startswith("**"):
            count = tokens.count("**kern")
            staves = iter(range(count - 1, -1, -1))
            self._spines = [_Spine(next(staves) if t == "**kern" else None) for t in tokens]
            self._players = [None] * count
        elif tokens[0][0] == "*":
            self._interpret(tokens)
        elif tokens[0][0] == "=":
            self.close_bar()
        else:
            self._play(tokens)

    def staves(self) -> tuple[str, ...]:
        """Unnamed staves are a piano's, but for any above its two."""
        unnamed = ["voice"] * (len(self._players) - 2) + ["keyboard"] * 2
        return tuple(name or guess for name, guess in zip(self._players, unnamed, strict=False))

    def close_bar(self) -> None:
        if (length := self._now - self._bar_start) > 0:
            self.bars.append((self._bar_start, length, *self._metre, self._sharps, self._tempo))
        self._bar_start = self._now

    def _interpret(self, tokens: list[str]) -> None:
        spines: list[_Spine] = []
        for index, (spine, token) in enumerate(zip(self._spines, tokens, strict=True)):
            if token == "*v" and index and tokens[index - 1] == "*v":
                spines[-1].busy_until = max(spines[-1].busy_until, spine.busy_until)
            elif token != "*-":
                spines += [spine, replace(spine)] if token == "*^" else [spine]
            if spine.staff is None:
                continue
            if match := _METRE.match(token):
                self._metre = int(match[1]), int(match[2])
            elif match := _TEMPO.match(token):
                self._tempo = float(match[1])
            elif token.startswith("*k["):
                self._sharps = token.count("#") - token.count("-")
            elif re.match(r"\*I[a-z]", token):
                player = "voice" if token == "*Ivox" else "other"
                self._players[spine.staff] = "keyboard" if token in _KEYBOARDS else player
        self._spines = spines

    def _play(self, tokens: list[str]) -> None:
        voice, staff, has_grace = 0, None, False
        for spine, token in zip(self._spines, tokens, strict=True):
            voice, staff = (voice + 1 if spine.staff == staff else 0), spine.staff
            if staff is None or token == ".":
                continue
            length, heads = _parse(token)
            spine.busy_until = self._now + length
            has_grace |= not length
            for pitch, fifths, staccato, trill, tied_on in heads:
                row = self._now, length, pitch, fifths, staff, voice, staccato, trill
                self.notes.add(*row, tied_on=tied_on)
        if not has_grace:
            ends = [s.busy_until for s in self._spines if s.busy_until > self._now + 1e-6]
            self._now = min(ends, default=self._now)


@cache
def _parse(token: str) -> tuple[float, tuple[tuple[int, int, bool, bool, bool], ...]]:
    """Return a chord's length, and each note's pitch, spelling, staccato, trill and tie."""
    notes = token.split()
    length = 0.0
    if "q" not in token and (rhythm := _RHYTHM.search(token)):
        wholes = int(rhythm[2] or 1) / int(rhythm[1]) if int(rhythm[1]) else 2 ** len(rhythm[1])
        length = 4 * wholes * (2 - 0.5 ** notes[0].count("."))
    heads = []
    for note in notes:
        if "r" not in note and (letters := _PITCH.search(note)):
            octave = 3 + len(letters[0]) if letters[1].islower() else 4 - len(letters[0])
            pitch = spelt_pitch(letters[1].upper(), note.count("#") - note.count("-"), octave)
            staccato, trill = "'" in token or "`" in token, "t" in note.lower()
            heads.append((*pitch, staccato, trill, "[" in note or "_" in note))
    return length, tuple(heads)
