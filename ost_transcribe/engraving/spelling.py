"""The names of notes, and which of them need an accidental."""

from collections.abc import Sequence

import numpy as np

from ost_transcribe.arrays import Floats, Integers
from ost_transcribe.engraving.notation import Bar, Head, Symbol
from ost_transcribe.music.key import spell_fifths
from ost_transcribe.music.notes import Note

_ENHARMONICS = np.array([-12, 0, 12])
_CLOSE_BEATS, _OWN_SHARE = 1.1, 0.3
_FLATTEST, _SHARPEST = -13, 17  # from G double flat to A double sharp


def usual_fifths(pitches: Integers, sharps: Integers) -> Integers:
    """Return places on the line of fifths. With no signature they run from E flat to G sharp."""
    flattest = sharps - 3
    return flattest + (7 * pitches - flattest) % 12


def steadied(enharmonic_scores: Floats, pitches: Integers, beats: Floats) -> Floats:
    """Return the scores pooled over each close run of a pitch class, so that it keeps its name."""
    order = np.lexsort((beats, pitches % 12))
    apart = (np.diff(pitches[order] % 12) != 0) | (np.diff(beats[order]) > _CLOSE_BEATS)
    runs = np.empty(len(order), int)
    runs[order] = np.cumsum([0, *apart])
    pooled = np.zeros((runs.max() + 1, len(_ENHARMONICS)))
    np.add.at(pooled, runs, np.exp(enharmonic_scores))
    return pooled[runs] / np.bincount(runs)[runs, None] + _OWN_SHARE * np.exp(enharmonic_scores)


def spelt_heads(
    notes: Sequence[Note], pitches: Integers, sharps: Integers, enharmonic_scores: Floats
) -> list[Head]:
    options = usual_fifths(pitches, sharps)[:, None] + _ENHARMONICS
    scores = np.where((options >= _FLATTEST) & (options <= _SHARPEST), enharmonic_scores, -np.inf)
    chosen = options[np.arange(len(options)), scores.argmax(axis=1)]
    heads = []
    for note, pitch, fifths in zip(notes, pitches.tolist(), chosen.tolist(), strict=True):
        letter, alteration = spell_fifths(fifths)
        octave = (pitch - alteration) // 12 - 1
        # MusicXML has no octave below C0.
        heads.append(Head(pitch, letter, alteration, max(octave, 0), None, note.string, note.fret))
    return heads


def mark_accidentals(bars: list[Bar], staff: list[list[list[Symbol]]]) -> None:
    """Give a sign to each note that differs from the key, from its bar so far or from the last."""
    earlier: dict[tuple[str, int], int] = {}
    for bar, voices in zip(bars, staff, strict=True):
        in_force: dict[tuple[str, int], int] = {}
        for symbol in sorted((s for voice in voices for s in voice), key=lambda s: s.start):
            if not (event := symbol.event) or symbol.tied_back:
                continue
            needed = []
            for head in (*event.graces, *event.heads):
                line, signed = (head.letter, head.octave), bar.key.alteration(head.letter)
                expected = (
                    {in_force[line]} if line in in_force else {signed, earlier.get(line, signed)}
                )
                needed.append(expected != {head.alteration})
                in_force[line] = head.alteration
            count = len(event.graces)
            symbol.grace_accidentals = tuple(index for index in range(count) if needed[index])
            symbol.accidentals = tuple(
                head for head, shown in zip(event.heads, needed[count:], strict=True) if shown
            )
        earlier = in_force
