"""Cuts scores, MIDI files and guitar performances into passages."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pretty_midi

from ost_transcribe.analysis.beat_tracking.features import METRES, ROLES, nearest_metre
from ost_transcribe.arrays import Floats
from ost_transcribe.music import instruments
from ost_transcribe.music.grid import Metre
from training.bars.corpus.collections import COLLECTIONS, load_collection
from training.bars.corpus.held_out import is_kept_aside
from training.bars.corpus.score import Score
from training.bars.corpus.tempos import with_tempos
from training.bars.passages import STACCATO, START, TRILL, Library, Passage, in_beats
from training.bars.sources import checked_out

_FEWEST_BARS, _FEWEST_NOTES = 6, 30
_TEMPO_CHANGE = 1.3
_COMMON_TIME = METRES.index(Metre(4, 4))
_PLAYERS = {
    "keyboard": instruments.PIANO,
    "guitar": instruments.GUITAR,
    "voice": instruments.VOICE,
    "other": instruments.OTHER,
}


def build_libraries(work: Path, guitarset: Path) -> tuple[Library, Library]:
    """Return the passages to train on, and those of the pieces that are kept aside."""
    names, scores = zip(
        *((name, score) for name in COLLECTIONS for score in load_collection(name, work)),
        strict=True,
    )
    libraries: tuple[Library, Library] = defaultdict(list), defaultdict(list)
    for name, score in zip(names, with_tempos(list(scores)), strict=True):
        if "guitar" in score.staves:
            name = "guitar scores"
        elif name == "polish" and set(score.staves) != {"keyboard"}:
            name = "polish ensembles"
        libraries[is_kept_aside(score.name)][name] += _score_passages(score)
    grooves = checked_out("zharry29/drums-with-llm", work).glob("groove/*/*/*_beat_*.mid")
    bands = [
        *checked_out("freedoom/freedoom", work).glob("musics/*.mid"),
        *checked_out("m-malandro/CC0-midis", work).glob("midis/*.mid"),
    ]
    for name, paths in (("grooves", grooves), ("bands", bands)):
        for path in sorted(paths):
            libraries[is_kept_aside(path.name)][name] += _midi_passages(path)
    for path in sorted(guitarset.glob("*.notes.csv")):
        libraries[is_kept_aside(path.name)]["guitarists"].append(_guitar_passage(path))
    training, kept_aside = ({name: own for name, own in each.items() if own} for each in libraries)
    return training, kept_aside


def _score_passages(score: Score) -> Iterator[Passage]:
    starts = score.notes["start"].copy()
    roles = np.array([ROLES.index(_PLAYERS[player]) for player in score.staves])
    for metre, downbeat, start, end, quarters_per_minute in regular_stretches(score):
        beat = metre.quarters_per_beat
        notes = score.notes[slice(*np.searchsorted(starts, (start - 1e-4, end - 1e-4)))]
        marks = np.where(notes["trill"], TRILL, STACCATO * notes["staccato"])
        timing = (notes["start"] - downbeat) / beat, notes["length"] / beat
        rows = np.column_stack([*timing, marks, notes["pitch"], 0 * marks, roles[notes["staff"]]])
        yield from _passage(rows, metre, 60 * beat / quarters_per_minute)


def regular_stretches(score: Score) -> Iterator[tuple[Metre, float, float, float, float]]:
    """Yield the metre, a downbeat, the start, end and tempo of each run of whole bars.

    A run may open with a pickup, and goes on through a bar that a repeat sign splits.
    """
    bars = score.bars[score.bars["numerator"] > 0].tolist()
    index = 0
    while index < len(bars):
        start, length, numerator, denominator, _, tempo = bars[index]
        whole, first = 4 * numerator / denominator, index
        downbeat = start + length - whole
        for index in range(first + 1, len(bars) + 1):
            if index == len(bars):
                break
            at, length, *signature, _, later_tempo = bars[index]
            place = (at - downbeat + 1e-3) % whole
            same_tempo = 1 / _TEMPO_CHANGE < later_tempo / tempo < _TEMPO_CHANGE
            if signature != [numerator, denominator] or place + length > whole + 0.01:
                break
            if not same_tempo and index > first + 1:
                break
            tempo = tempo if same_tempo else later_tempo
        if downbeat > start + 1e-3:  # a cadenza overfills the first bar
            start = downbeat = downbeat + whole
        typical = float(np.median([bar[-1] for bar in bars[first:index]]))
        yield Metre(numerator, denominator), downbeat, start, sum(bars[index - 1][:2]), typical


def _midi_passages(path: Path) -> Iterator[Passage]:
    """Yield the stretch of each time signature, if the file's notes sit on its beats."""
    midi = pretty_midi.PrettyMIDI(str(path))
    rows = []
    for track in midi.instruments:
        named = instruments.instrument_of_program(track.program)
        named = named if named in ROLES else instruments.OTHER
        role = ROLES.index(instruments.DRUMS if track.is_drum else named)
        rows += [(n.start, n.end, n.pitch, n.velocity, role) for n in track.notes]
    table = np.array(sorted(rows))
    beats_s = midi.get_beats()
    signatures = midi.time_signature_changes or [pretty_midi.TimeSignature(4, 4, 0)]
    ends_s = [*(each.time for each in signatures[1:]), beats_s[-1]]
    for signature, end_s in zip(signatures, ends_s, strict=True):
        own_s = beats_s[(beats_s > signature.time - 1e-3) & (beats_s < end_s + 1e-3)]
        if len(own_s) > _FEWEST_BARS:
            notes = in_beats(table[(table[:, 0] >= own_s[0]) & (table[:, 0] < end_s)], own_s)
            closeness = [np.cos(2 * np.pi * n * notes[:, START]).sum() for n in (1, 2, 3, 4)]
            if max(closeness) > 0.25 * len(notes):
                metre = Metre(signature.numerator, signature.denominator)
                yield from _passage(notes, metre, float(np.median(np.diff(own_s))))


def _guitar_passage(path: Path) -> Passage:
    notes, beats = (
        np.loadtxt(str(path).replace(".notes.", kind), delimiter=",", skiprows=1)
        for kind in (".notes.", ".beats.")
    )
    rest = np.tile([80, ROLES.index(instruments.GUITAR)], (len(notes), 1))
    period_s = float(np.diff(beats[:, 0]).mean())
    rows = np.column_stack([notes[np.argsort(notes[:, 0])], rest])
    return Passage(in_beats(rows, period_s * np.arange(len(beats) + 8)), _COMMON_TIME, period_s)


def _passage(notes: Floats, metre: Metre, period_s: float) -> Iterator[Passage]:
    index = nearest_metre(metre)
    long_enough = len(notes) >= _FEWEST_NOTES and notes[-1, START] > _FEWEST_BARS * metre.beats
    if index is not None and long_enough:
        yield Passage(notes, index, period_s)
