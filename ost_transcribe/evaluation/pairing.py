"""Which files of a folder belong together.

`x.notes.csv`, `x.mid`, `x.flac.mid` and `x.beats.csv` all belong to `x.flac`, in any letter case.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ost_transcribe.errors import InputError, blame
from ost_transcribe.formats.chord_table import holds_chords
from ost_transcribe.formats.suffixes import is_audio, is_notes, is_own_output, is_table
from ost_transcribe.system.folders import visible_files

Kind = Literal["audio", "notes", "beats", "chords"]
_TAGS: dict[str, Kind | None] = {
    ".notes": "notes",
    ".beats": "beats",
    ".chords": "chords",
    ".tab": None,
}


@dataclass(frozen=True)
class Side:
    """The files of a reference or of an estimate. Several of one kind have to agree."""

    notes: list[Path] = field(default_factory=list)
    beats: list[Path] = field(default_factory=list)
    chords: list[Path] = field(default_factory=list)

    @property
    def files(self) -> list[Path]:
        return [*self.notes, *self.beats, *self.chords]


@dataclass(frozen=True)
class Pair:
    name: str
    reference: Side
    estimate: Side
    """Empty where the recording is to be transcribed."""
    recording: Path | None

    @property
    def references(self) -> list[Path]:
        return self.reference.notes

    @property
    def estimates(self) -> list[Path]:
        """The estimate's files of notes, or else the recording."""
        return self.estimate.notes or ([self.recording] if self.recording else [])


@dataclass(frozen=True)
class Pairing:
    pairs: list[Pair]
    unpaired: list[Path]
    own_outputs: list[Path]
    """This tool's own files among the references, where no other took their place."""


@dataclass
class _Family:
    """The files with one name, by their kind and the audio suffix in their name, if any."""

    name: str = ""
    paths: defaultdict[tuple[Kind, str], list[Path]] = field(
        default_factory=lambda: defaultdict(list)
    )

    @property
    def audio(self) -> dict[str, Path]:
        return {suffix: paths[0] for (kind, suffix), paths in self.paths.items() if kind == "audio"}

    @property
    def files(self) -> list[Path]:
        return [path for paths in self.paths.values() for path in paths]

    def suffixes(self, *kinds: Kind) -> set[str]:
        return {suffix for kind, suffix in self.paths if kind in kinds}

    def side(self, suffix: str) -> Side:
        def best(kind: Kind) -> list[Path]:
            paths = self.paths.get((kind, suffix)) or self.paths.get((kind, ""), [])
            return [path for path in paths if is_tagged(path)] or paths

        return Side(best("notes"), best("beats"), best("chords"))


def kind_of(path: Path) -> Kind | None:
    if is_audio(path):
        return "audio"
    if tag := _tag(path):
        return _TAGS[tag]
    with suppress(InputError):  # reading it as notes will name the problem
        if is_table(path) and holds_chords(path):
            return "chords"
    return "notes" if is_notes(path) else None


def is_tagged(path: Path) -> bool:
    """Return whether the name says what the file annotates, as `x.notes.csv` does."""
    return bool(_tag(path))


def side_of(path: Path) -> Side:
    """Return a file that the user named, as a side of its own."""
    kind = kind_of(path)
    return Side(**{kind if kind in ("beats", "chords") else "notes": [path]})


def with_sidecars(reference: Path, *, without: Path | None) -> Side:
    """Return a file of notes with the `.beats.*` and `.chords.*` files of its name."""
    side = side_of(reference)
    if not side.notes:
        return side
    folder = reference.parent
    with blame(folder):
        tagged = [path for path in sorted(folder.iterdir()) if is_tagged(path) and path != without]
    name, suffix = _name_of(reference, folder)
    found = _families(tagged, folder)[_folded(name)].side(suffix)
    return Side(side.notes, found.beats, found.chords)


def pair_annotations(references: Path, estimates: Path | None) -> Pairing:
    """Pair two folders by name. Without `estimates`, the recordings beside the references serve."""
    listed = list(visible_files(references, skipping=estimates))
    own = {path for path in listed if _is_untagged_output(path)}
    truth = [path for path in listed if path not in own]
    guesses = [path for path in truth if is_audio(path)]
    if estimates:
        taken = {path.resolve() for path in truth if not is_audio(path)}
        others = visible_files(estimates, skipping=references)
        guesses = [path for path in others if path.resolve() not in taken]
    ours, theirs = _families(truth, references), _families(guesses, estimates or references)
    pairs, unpaired = [], set()
    for key in sorted(ours.keys() | theirs.keys()):
        found = list(_pairs_of(ours[key], theirs[key]))
        pairs += found
        if not found:
            unpaired |= {*ours[key].files, *theirs[key].files}
    own_outputs = [
        path
        for key, family in _families(own - set(guesses), references).items()
        for path in family.files
        if not ours[key].suffixes("notes")
    ]
    return Pairing(pairs, sorted(unpaired), sorted(own_outputs))


def pair_folders(references: Path, estimates: Path | None) -> tuple[list[Pair], list[Path]]:
    """Return the pairs whose reference has notes, and the notes and recordings left over."""
    pairing = pair_annotations(references, estimates)
    left_over = [path for path in pairing.unpaired if kind_of(path) in ("audio", "notes")]
    left_over += [path for pair in pairing.pairs if not pair.references for path in pair.estimates]
    return [pair for pair in pairing.pairs if pair.references], sorted(left_over)


def _tag(path: Path) -> str:
    if path.suffix.lower() in (".beats", ".chords"):
        return path.suffix.lower()
    tag = Path(path.stem).suffix.lower()
    is_known = is_notes(path) if tag == ".notes" else is_table(path) and tag in _TAGS
    return tag if is_known else ""


def _is_untagged_output(path: Path) -> bool:
    try:
        return is_notes(path) and not is_tagged(path) and is_own_output(path)
    except InputError:
        return False  # reading it as a reference will name the problem


def _name_of(path: Path, folder: Path) -> tuple[str, str]:
    """Return the name of the recording that a file belongs to, and any audio suffix in it."""
    name = path.relative_to(folder)
    if not is_audio(path):
        stem = path.stem
        stem = stem[: -len(tag)] if (tag := _tag(path)) and stem.lower().endswith(tag) else stem
        name = name.parent / stem.removesuffix("_basic_pitch")
    suffix = name.suffix.lower() if is_audio(name) else ""
    return (name.with_suffix("") if suffix else name).as_posix(), suffix


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _families(paths: Iterable[Path], folder: Path) -> defaultdict[str, _Family]:
    families: defaultdict[str, _Family] = defaultdict(_Family)
    for path in paths:
        if kind := kind_of(path):
            name, suffix = _name_of(path, folder)
            family = families[_folded(name)]
            family.name = name
            family.paths[kind, suffix].append(path)
    return families


def _pairs_of(ours: _Family, theirs: _Family) -> Iterator[Pair]:
    # Beats or chords alone are no estimate of notes, where the recording can give one.
    needs_sound = bool(theirs.audio and ours.suffixes("notes") and not theirs.suffixes("notes"))
    written = (
        set() if needs_sound else theirs.suffixes("notes") or theirs.suffixes("beats", "chords")
    )
    suffixes = sorted(written - {""}) or sorted(written) or sorted(theirs.audio)
    for suffix in suffixes:
        recording = theirs.audio.get(suffix) or ours.audio.get(suffix)
        if recording is None and len(recordings := ours.audio | theirs.audio) == 1:
            (recording,) = recordings.values()
        reference = ours.side(suffix or (recording.suffix.lower() if recording else ""))
        if reference.files:
            estimate = theirs.side(suffix) if written else Side()
            yield Pair(ours.name + suffix * (len(suffixes) > 1), reference, estimate, recording)
