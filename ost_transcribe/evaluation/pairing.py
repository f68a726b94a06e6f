"""Which files of a folder belong together.

`x.notes.csv`, `x.mid` and `x.flac.mid` all belong to `x.flac`, in any letter case.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ost_transcribe.errors import InputError
from ost_transcribe.formats.scoring import Scoring
from ost_transcribe.formats.suffixes import is_audio, is_notes, is_own_output, is_table, read_notes
from ost_transcribe.formats.table import header_of
from ost_transcribe.music.notes import Note
from ost_transcribe.system.folders import visible_files

_AGREEMENT_S = 0.005


@dataclass(frozen=True)
class Pair:
    """Where a side has several files, they have to agree."""

    name: str
    references: list[Path]
    estimates: list[Path]
    """Files of notes, or one recording to transcribe."""
    recording: Path | None


@dataclass
class _Family:
    """The files with one name. Keys are an audio suffix, or "" for any recording of that name."""

    name: str = ""
    audio: dict[str, Path] = field(default_factory=dict)
    notes: defaultdict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    def notes_for(self, suffix: str) -> list[Path]:
        paths = self.notes.get(suffix) or self.notes.get("", [])
        return [path for path in paths if path.stem.lower().endswith(".notes")] or paths

    def files(self) -> list[Path]:
        return [*self.audio.values(), *(path for paths in self.notes.values() for path in paths)]


def pair_folders(references: Path, estimates: Path | None) -> tuple[list[Pair], list[Path]]:
    """Return the pairs, and the files that have no partner.

    Without `estimates`, the recordings beside the references take their place.
    """
    truth = [p for p in _candidates(references, estimates) if is_audio(p) or not _is_marked(p)]
    guesses = [path for path in truth if is_audio(path)]
    if estimates:
        taken = {path.resolve() for path in truth if is_notes(path)}
        guesses = [
            path for path in _candidates(estimates, references) if path.resolve() not in taken
        ]
    ours, theirs = _families(truth, references), _families(guesses, estimates or references)
    pairs, unpaired = [], set()
    for key in sorted(ours.keys() | theirs.keys()):
        found = list(_pairs_of(ours[key], theirs[key]))
        pairs += found
        if not found:
            unpaired |= {*ours[key].files(), *theirs[key].files()}
    return pairs, sorted(unpaired)


def read_agreed(paths: list[Path], scoring: Scoring) -> list[Note]:
    """Return the notes that all these files hold."""
    notes = _read(paths[0], scoring)
    for other in paths[1:]:
        if not _agree(notes, _read(other, scoring)):
            raise InputError(
                f"{paths[0]} and {other} disagree; name the right one NAME.notes.SUFFIX"
            )
    return notes


def _read(path: Path, scoring: Scoring) -> list[Note]:
    needs_columns = scoring.columns and is_table(path) and not header_of(path)
    notes = read_notes(path, columns=scoring.columns if needs_columns else None)
    return notes if scoring.pedal else [replace(note, offset_s=note.key_up_s) for note in notes]


def _candidates(folder: Path, other: Path | None) -> Iterator[Path]:
    for path in visible_files(folder, skipping=other):
        if is_audio(path) or (is_notes(path) and not path.stem.lower().endswith(".beats")):
            yield path


def _is_marked(path: Path) -> bool:
    try:
        return is_own_output(path)
    except InputError:
        return False  # reading it as a reference will name the problem


def _families(paths: list[Path], folder: Path) -> defaultdict[str, _Family]:
    families: defaultdict[str, _Family] = defaultdict(_Family)
    for path in paths:
        name = path.relative_to(folder)
        if is_notes(path):
            stem = (
                path.stem[: -len(".notes")] if path.stem.lower().endswith(".notes") else path.stem
            )
            name = name.parent / stem.removesuffix("_basic_pitch")
        suffix = name.suffix.lower() if is_audio(name) else ""
        text = (name.with_suffix("") if suffix else name).as_posix()
        family = families[unicodedata.normalize("NFC", text).casefold()]
        family.name = text
        if is_notes(path):
            family.notes[suffix].append(path)
        else:
            family.audio[suffix] = path
    return families


def _pairs_of(ours: _Family, theirs: _Family) -> Iterator[Pair]:
    suffixes = sorted(theirs.notes.keys() - {""}) or sorted(theirs.notes) or sorted(theirs.audio)
    for suffix in suffixes:
        recording = theirs.audio.get(suffix) or ours.audio.get(suffix)
        if recording is None and len(recordings := ours.audio | theirs.audio) == 1:
            (recording,) = recordings.values()
        references = ours.notes_for(suffix or (recording.suffix.lower() if recording else ""))
        if references:
            name = ours.name + suffix * (len(suffixes) > 1)
            yield Pair(
                name, references, theirs.notes_for(suffix) or [theirs.audio[suffix]], recording
            )


def _agree(first: list[Note], second: list[Note]) -> bool:
    first, second = (
        sorted(notes, key=lambda n: (round(n.pitch), n.onset_s)) for notes in (first, second)
    )
    return len(first) == len(second) and all(
        round(a.pitch) == round(b.pitch)
        and max(abs(a.onset_s - b.onset_s), abs(a.offset_s - b.offset_s)) <= _AGREEMENT_S
        for a, b in zip(first, second, strict=True)
    )
