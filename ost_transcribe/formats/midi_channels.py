"""Sharing MIDI's sixteen channels among the parts.

A bend moves every note on its channel, and a channel cannot hold one key twice. So a part may
need more channels than its own, and takes them from those that no part uses.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, cycle

from ost_transcribe.formats.smf import DRUM_CHANNEL
from ost_transcribe.music.notes import Note
from ost_transcribe.music.piece import Part

_PITCHED_CHANNELS = tuple(number for number in range(16) if number != DRUM_CHANNEL)
_TAIL_S = 0.1  # a note is still heard for this long, so its channel is taken last


@dataclass(frozen=True)
class Channel:
    part: Part
    notes: list[Note]
    number: int
    port: int = 0
    """Past fifteen pitched parts, the channels start again on another port."""
    is_extra: bool = False


def assign_channels(parts: list[Part]) -> Iterator[Channel]:
    """Yield each part's own channel, and after it any extra ones."""
    pitched = [_kept_apart(part.notes) for part in parts if part.instrument.pitched]
    groups = iter(_fit(pitched))
    addresses = ((number, port) for port in cycle(range(128)) for number in _PITCHED_CHANNELS)
    for part in parts:
        if not part.instrument.pitched:
            yield Channel(part, part.notes, DRUM_CHANNEL)
            continue
        for index, notes in enumerate(next(groups)):
            yield Channel(part, notes, *next(addresses), is_extra=index > 0)


def _kept_apart(notes: list[Note]) -> list[list[Note]]:
    """Return the notes in groups that can each share a channel, the part's own first."""
    plain: defaultdict[int, list[Note]] = defaultdict(list, {0: []})
    bent: list[list[Note]] = []
    keys_up_s: dict[tuple[int, int], float] = {}
    sounding_until_s = 0.0
    for index, note in enumerate(notes, 1):
        next_onset_s = notes[index].onset_s if index < len(notes) else math.inf
        is_alone = sounding_until_s <= note.onset_s and note.offset_s <= next_onset_s
        sounding_until_s = max(sounding_until_s, note.offset_s)
        if note.bends and not is_alone and (group := _free_group(bent, note)) is not None:
            group.append(note)
            continue
        key = round(note.pitch)
        layer = next(
            layer
            for layer in count()
            if keys_up_s.get((layer, key), 0) <= note.onset_s or layer == len(_PITCHED_CHANNELS)
        )
        keys_up_s[layer, key] = note.key_up_s
        plain[layer].append(note if is_alone else _unbent(note))
    own, *doublings = plain.values()
    return [own, *bent, *doublings]


def _free_group(groups: list[list[Note]], note: Note) -> list[Note] | None:
    for rest_s in (_TAIL_S, 0):
        for group in groups:
            if group[-1].offset_s + rest_s <= note.onset_s:
                return group
    if len(groups) == len(_PITCHED_CHANNELS):
        return None
    groups.append([])
    return groups[-1]


def _fit(parts: list[list[list[Note]]]) -> list[list[list[Note]]]:
    """Return the parts' groups, with the smallest moved to their own channel until all fit."""
    extras = [(p, g) for p, groups in enumerate(parts) for g in range(1, len(groups))]
    extras.sort(key=lambda place: -len(parts[place[0]][place[1]]))
    kept = set(extras[: max(len(_PITCHED_CHANNELS) - len(parts), 0)])
    fitted = []
    for p, (own, *others) in enumerate(parts):
        apart = [group for g, group in enumerate(others, 1) if (p, g) in kept]
        moved = [n for g, group in enumerate(others, 1) if (p, g) not in kept for n in group]
        fitted.append([sorted([*own, *map(_unbent, moved)]) if moved else own, *apart])
    return fitted


def _unbent(note: Note) -> Note:
    return replace(note, bends=()) if note.bends else note
