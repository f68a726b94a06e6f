"""Reads compressed MusicXML as MuseScore writes it, many times faster than a general library."""

import math
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring

import numpy as np

from training.bars.corpus.score import BAR, NoteTable, Score, spelt_pitch


def read_movements(path: Path) -> Iterator[Score]:
    """Yield the file's music, cut at each final bar line."""
    with zipfile.ZipFile(path) as archive:
        name = next(n for n in archive.namelist() if n.endswith("xml") and "META" not in n)
        root = fromstring(archive.read(name))
    parts, staves = [], list[str]()
    for part in root.findall("part"):
        count = int(part.findtext("measure/attributes/staves") or 1)
        sung = part.find("measure/note/lyric") is not None
        parts.append(_PartReader(len(staves)))
        staves += ["keyboard" if count > 1 else "voice" if sung else "other"] * count

    systems = list(zip(*(part.findall("measure") for part in root.findall("part")), strict=True))
    notes, bars, words = NoteTable(), list[tuple[Any, ...]](), ""
    now, tempo, first_bar = 0.0, math.nan, 1
    for number, measures in enumerate(systems, 1):
        for measure in measures:
            for sound in measure.iter("sound"):
                tempo = float(sound.get("tempo", tempo))
            if len(bars) < 2:
                words += "".join(f" {each.text}" for each in measure.iter("words"))
        length = max(p.read(m, now, notes) for p, m in zip(parts, measures, strict=True))
        bars.append((now, length, *parts[-1].metre, parts[-1].sharps, tempo))
        now += length
        if number == len(systems) or _ends_movement(measures[0]):
            name = f"{path.stem}-{first_bar}"
            yield Score(name, words, tuple(staves), notes.finish(), np.array(bars, BAR))
            notes, bars, words, now, first_bar = NoteTable(), [], "", 0.0, number + 1


def _ends_movement(measure: Element) -> bool:
    final = measure.findtext("barline/bar-style") == "light-heavy"
    return final and measure.find("barline/repeat") is None


class _PartReader:
    def __init__(self, first_staff: int) -> None:
        self.metre, self.sharps = (0, 0), 0
        self._first_staff, self._divisions, self._octaves = first_staff, 1, 0

    def read(self, measure: Element, start: float, notes: NoteTable) -> float:
        """Add a bar's notes, and return its length."""
        cursor = onset = end = 0.0
        for element in measure:
            length = int(element.findtext("duration") or 0) / self._divisions
            if element.tag == "attributes":
                self._set(element)
            elif element.tag == "backup":
                cursor -= length
            elif element.tag in ("note", "forward"):
                if element.find("chord") is None:
                    onset, cursor = cursor, cursor + length
                end = max(end, cursor)
                self._add(element, start + onset, length, notes)
        return end

    def _set(self, attributes: Element) -> None:
        self._divisions = int(attributes.findtext("divisions") or self._divisions)
        self.sharps = int(attributes.findtext("key/fifths") or self.sharps)
        self._octaves = int(attributes.findtext("transpose/octave-change") or self._octaves)
        if beats := attributes.findtext("time/beats"):
            self.metre = (
                sum(map(int, beats.split("+"))),
                int(attributes.findtext("time/beat-type", "")),
            )

    def _add(self, note: Element, start: float, length: float, notes: NoteTable) -> None:
        written = note.find("pitch")
        if written is None or note.find("cue") is not None or note.get("print-object") == "no":
            return
        pitch = spelt_pitch(
            written.findtext("step", ""),
            round(float(written.findtext("alter") or 0)),
            int(written.findtext("octave", "")) + self._octaves,
        )
        marks = {mark.tag for each in note.findall("notations") for mark in each.iter()}
        notes.add(
            start,
            length,
            *pitch,
            self._first_staff + int(note.findtext("staff") or 1) - 1,
            (int(note.findtext("voice") or 1) - 1) % 4,  # MuseScore numbers four to a staff
            "staccato" in marks or "staccatissimo" in marks,
            "trill-mark" in marks,
            tied_on=any(tie.get("type") == "start" for tie in note.findall("tie")),
        )
