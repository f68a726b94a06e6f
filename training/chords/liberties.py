"""What players do to a chord chart: they push changes, add passing notes, and drop out."""

from dataclasses import replace

import numpy as np

from ost_transcribe.music.chord import NO_CHORD, Chord
from training.chance import Chance
from training.music.arranger import Song
from training.music.harmony import ChordSpan
from training.music.notes import PlayedNote

MELODIES = ("tune", "lead")


def with_liberties(song: Song, chance: Chance) -> Song:
    parts = [
        (role, _played_freely(role, notes, song, chance))
        for role, notes in song.parts
        if role != "drums"
    ]
    song = replace(song, parts=parts)
    return _tune_alone(song) if chance.happens(0.02) else _labelled_as_played(song)


def _played_freely(
    role: str, notes: list[PlayedNote], song: Song, chance: Chance
) -> list[PlayedNote]:
    if role in MELODIES:
        return _with_blue_notes(notes, song, chance)
    if role == "bass":
        notes = _with_fifths(notes, song, chance) if chance.happens(0.2) else notes
    elif role != "power_chords" and chance.happens(0.12):
        notes = _without_roots(notes, song)
    elif role != "power_chords" and chance.happens(0.15):
        notes = _with_added_notes(notes, song, chance)
    if role == "power_chords" and chance.happens(0.2):
        notes = _as_boogie(notes, song)
    notes = _with_passing_notes(notes, song, chance)
    return _pushed(notes, song, chance) if chance.happens(0.3) else notes


def _step(song: Song, note: PlayedNote) -> int:
    return max(int(np.searchsorted(song.feel.step_times_s, note.onset_s + 0.04)) - 1, 0)


def _above_root(song: Song, note: PlayedNote) -> int:
    return round(note.pitch - song.harmony.at(_step(song, note)).root) % 12


def _with_blue_notes(notes: list[PlayedNote], song: Song, chance: Chance) -> list[PlayedNote]:
    share = chance.one_of((0, 0, 0, 0.3, 0.8))
    return [
        replace(note, pitch=note.pitch - 1)
        if (note.pitch - song.harmony.tonic) % 12 in (4, 11) and chance.happens(share)
        else note
        for note in notes
    ]


def _with_fifths(notes: list[PlayedNote], song: Song, chance: Chance) -> list[PlayedNote]:
    """Return a bass that takes the chord's fifth in the second half of each bar."""
    bar, leap = song.feel.steps_per_bar, chance.one_of((-5, 7))

    def moves(note: PlayedNote) -> bool:
        step = _step(song, note)
        held_on = step - song.harmony.at(step).start >= bar // 2
        return held_on and step % bar >= bar // 2 and not _above_root(song, note)

    return [replace(note, pitch=note.pitch + leap) if moves(note) else note for note in notes]


def _without_roots(notes: list[PlayedNote], song: Song) -> list[PlayedNote]:
    """Return voicings in which the ninth stands for the upper roots."""
    return [
        replace(note, pitch=note.pitch + 2)
        if note.pitch > 56 and len(song.harmony.at(_step(song, note)).classes) > 3
        and not _above_root(song, note)
        else note
        for note in notes
    ]  # fmt: skip


def _with_added_notes(notes: list[PlayedNote], song: Song, chance: Chance) -> list[PlayedNote]:
    """Return voicings in which some triads have a sixth or a ninth, which no label names."""
    triads = (c for c in song.harmony.chords if c.quality in ("maj", "min") and chance.happens(0.5))
    raised = {chord: chance.one_of((0, 7)) if chord.quality == "maj" else 0 for chord in triads}
    return [
        replace(note, pitch=note.pitch + 2)
        if note.pitch > 58
        and raised.get(song.harmony.at(_step(song, note))) == _above_root(song, note)
        else note
        for note in notes
    ]


def _as_boogie(notes: list[PlayedNote], song: Song) -> list[PlayedNote]:
    """Return power chords whose fifth rises to the sixth on the backbeats."""
    return [
        replace(note, pitch=note.pitch + 2)
        if _step(song, note) // song.feel.steps_per_beat % 2 and _above_root(song, note) == 7
        else note
        for note in notes
    ]


def _with_passing_notes(notes: list[PlayedNote], song: Song, chance: Chance) -> list[PlayedNote]:
    """Return the notes with some moved to a neighbour, most often just before a change."""
    share, chromatic = chance.one_of((0, 0.02, 0.06, 0.15)), chance.one_of((0, 0.1, 0.5))
    scale, moved = set(song.harmony.scale(0, 127)), []
    for note in notes:
        step = _step(song, note)
        chord = song.harmony.at(step)
        leading = chord.end - step <= song.feel.steps_per_beat // 2
        if chance.happens(share * (4 if leading else 0.3 if step == chord.start else 1)):
            direction = chance.one_of((-1, 1, 1))
            near = note.pitch + direction
            pitch = near if near in scale or chance.happens(chromatic) else near + direction
            note = replace(note, pitch=pitch)
        moved.append(note)
    return moved


def _pushed(notes: list[PlayedNote], song: Song, chance: Chance) -> list[PlayedNote]:
    """Return the notes with some of the changes played half a beat early."""
    early_s, share = 30 / song.feel.bpm, chance.uniform(0.2, 0.8)
    changes_s = np.array([chord.onset_s for chord in song.chords if chance.happens(share)])
    pushed = []
    for note in notes:
        until_s = changes_s - note.onset_s
        if (np.abs(until_s) < 0.05).any():
            pushed.append(replace(note, onset_s=max(note.onset_s - early_s, 0)))
        elif not ((until_s > 0) & (until_s < early_s + 0.05)).any():
            last_s = changes_s[until_s > 0].min(initial=np.inf) - early_s
            pushed.append(replace(note, offset_s=min(note.offset_s, last_s)))
    return pushed


def _labelled_as_played(song: Song) -> Song:
    """Name power chords as major, as charts do, and without a bass take the lowest note for it."""
    roles = {role for role, _ in song.parts}
    backing = [note for role, notes in song.parts if role not in MELODIES for note in notes]
    onsets_s, pitches = np.array([(n.onset_s, n.pitch) for n in backing]).reshape(-1, 2).T
    chords = []
    for chord, span in zip(song.chords, song.harmony.chords, strict=False):
        if roles <= {*MELODIES, "bass", "power_chords"}:
            span = replace(span, quality="maj", bass_interval=0)
        played = pitches[(onsets_s > chord.onset_s - 0.05) & (onsets_s < chord.offset_s - 0.05)]
        if "bass" not in roles and len(played) and played.min() % 12 in span.classes:
            span = replace(span, bass_interval=round(played.min() - span.root) % 12)
        chords.append(replace(chord, label=_label(span)))
    return replace(song, chords=chords)


def _label(span: ChordSpan) -> str:
    """Chords that are inversions of one another are named from their bass."""
    for quality in ("sus4", "sus2", "aug", "dim7"):
        from_bass = replace(span, root=span.bass, quality=quality, bass_interval=0)
        if from_bass.classes == span.classes:
            return from_bass.label
    return (span if span.bass_interval < 9 else replace(span, bass_interval=0)).label


def _tune_alone(song: Song) -> Song:
    parts = [(role, notes) for role, notes in song.parts if role in MELODIES][:1]
    return replace(song, parts=parts, chords=[Chord(0, song.chords[-1].offset_s, NO_CHORD)])


def with_a_break(song: Song, chance: Chance) -> Song:
    """Return the song with a few chords' worth of silence, often at its start or its end."""
    count, length = len(song.chords), chance.whole(1, 4)
    first = chance.one_of((0, max(count - length, 0), chance.whole(0, count - 1)))
    silenced = song.chords[first : first + length]
    from_s, to_s = silenced[0].onset_s, silenced[-1].offset_s
    parts = [
        (role, [note for note in notes if not from_s - 0.05 <= note.onset_s < to_s - 0.05])
        for role, notes in song.parts
    ]
    chords = [*song.chords[:first], Chord(from_s, to_s, NO_CHORD), *song.chords[first + length :]]
    return replace(song, parts=parts, chords=chords)
