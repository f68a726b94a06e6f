"""One staff's notes as lines of chords that can be read, without chains of ties."""

from collections import defaultdict
from dataclasses import dataclass

from ost_transcribe.engraving.rhythm import TICKS_PER_BEAT


@dataclass
class Chord:
    start: int
    end: int
    pitches: list[int]


def separate_voices(
    notes: list[tuple[int, int, int]], bar_ends: dict[int, int]
) -> tuple[list[Chord], list[Chord]]:
    """Return the moving line, and the notes that are held beside it, from (start, end, pitch).

    A chord of the moving line lasts at most until the next one. `bar_ends` maps each beat to the
    tick where its bar ends, which a held note does not pass.
    """
    struck: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for start, end, pitch in notes:
        struck[start][pitch] = max(end, struck[start].get(pitch, 0))
    starts = sorted(struck)
    moving: list[Chord] = []
    held: list[Chord] = []
    for index, start in enumerate(starts):
        ends, bar_end = struck[start], bar_ends[start // TICKS_PER_BEAT]
        if start % TICKS_PER_BEAT == 0 and not (held and held[-1].end > start):
            later = [
                (tick, struck[tick]) for tick in starts[index + 1 : index + 40] if tick < bar_end
            ]
            if note := _held_note(start, ends, later, bar_end):
                held.append(note)
                del ends[note.pitches[0]]
        if ends:
            moving.append(Chord(start, max(ends.values()), sorted(ends)))
    for chord, following in zip(moving, [*moving[1:], None], strict=False):
        chord.end = _written_end(chord, following, bar_ends[chord.start // TICKS_PER_BEAT])
    return moving, held


def _held_note(
    start: int, ends: dict[int, int], later: list[tuple[int, dict[int, int]]], bar_end: int
) -> Chord | None:
    """Return an outer note of the chord that stays down while a line moves to one side of it."""
    for pitch in (max(ends), min(ends)):
        end = min(ends[pitch], bar_end) // TICKS_PER_BEAT * TICKS_PER_BEAT
        passing = [(p, stop) for tick, chord in later if tick < end for p, stop in chord.items()]
        sides = {
            (other > pitch) - (other < pitch) for other in [*ends.keys() - {pitch}, *dict(passing)]
        }
        # Under the pedal everything rings on, and that is not a second voice.
        released = sum(stop < end for _, stop in passing)
        if sides in ({1}, {-1}) and released and released >= len(passing) / 2:
            return Chord(start, end, [pitch])
    return None


def _written_end(chord: Chord, following: Chord | None, bar_end: int) -> int:
    end = chord.end
    if following:
        # Players lift a little early, and short rests for that would only clutter the page.
        gap, span = following.start - end, following.start - chord.start
        if span <= TICKS_PER_BEAT or (gap < TICKS_PER_BEAT and gap < span / 2):
            end = following.start
        end = min(end, following.start)
    if end - chord.start > TICKS_PER_BEAT and not (following and end == following.start):
        end = round(end / TICKS_PER_BEAT + 0.01) * TICKS_PER_BEAT
        end = min(end, following.start) if following else end
    # Only a note that leads into the next one is tied over the bar line.
    return end if following and end == following.start else min(end, bar_end)
