"""What stands above and below the staves, as MusicXML.

An element that can fall inside a note has an `{offset}` field, which `VoiceWriter` fills.
"""

from ost_transcribe.engraving.notation import Mark, Sheet
from ost_transcribe.engraving.timeline import TICKS_PER_BEAT
from ost_transcribe.formats.musicxml_notes import note_value, tag
from ost_transcribe.music.chord import QUALITIES, Chord

_KINDS = {
    "maj": "major",
    "min": "minor",
    "7": "dominant",
    "maj7": "major-seventh",
    "min7": "minor-seventh",
    "sus2": "suspended-second",
    "sus4": "suspended-fourth",
    "dim": "diminished",
    "dim7": "diminished-seventh",
    "hdim7": "half-diminished",
    "aug": "augmented",
    "minmaj7": "major-minor",
    "maj6": "major-sixth",
    "min6": "minor-sixth",
    "9": "dominant-ninth",
    "maj9": "major-ninth",
    "min9": "minor-ninth",
    "11": "dominant-11th",
    "min11": "minor-11th",
    "13": "dominant-13th",
    "maj13": "major-13th",
    "min13": "minor-13th",
    "5": "power",
}


def tempo(sheet: Sheet) -> str:
    name, dotted = note_value(TICKS_PER_BEAT, sheet.ticks_per_quarter)
    beat = tag("beat-unit", name) + "<beat-unit-dot/>" * dotted
    kinds = [tag("words", "Swing ")] * sheet.swing
    kinds.append(tag("metronome", beat, tag("per-minute", round(sheet.bpm))))
    quarters_a_minute = round(sheet.bpm * TICKS_PER_BEAT / sheet.ticks_per_quarter, 2)
    return tag(
        "direction",
        *(tag("direction-type", kind) for kind in kinds),
        tag("staff", 1),
        tag("sound", tempo=quarters_a_minute),
        placement="above",
    )


def mark(each: Mark, staff: int) -> str:
    if each.kind == "dynamics":
        element = tag("dynamics", tag(each.value))
    elif each.kind == "pedal":
        element = tag("pedal", type=each.value, line="yes", sign="no")
    else:
        element = tag(each.kind, type=each.value, size=8)
    placement = "above" if each.kind == "octave-shift" else "below"
    contents = tag("direction-type", element), "{offset}", tag("staff", staff)
    return tag("direction", *contents, placement=placement)


def harmony(chord: Chord) -> str:
    named = chord.harmony
    if named is None:
        root = tag("root", tag("root-step", "C", text=""))
        return tag("harmony", root, tag("kind", "none", text=chord.symbol), "{offset}")
    kind = tag("kind", _KINDS.get(named.quality, "other"), text=QUALITIES[named.quality].suffix)
    bass = _named_note("bass", named.bass) if named.bass != named.root else ""
    degrees = (_degree(extension) for extension in named.extensions)
    return tag("harmony", _named_note("root", named.root), kind, bass, *degrees, "{offset}")


def _named_note(role: str, name: str) -> str:
    alter = tag(f"{role}-alter", _alteration(name[1:])) if name[1:] else ""
    return tag(role, tag(f"{role}-step", name[0]), alter)


def _degree(extension: str) -> str:
    return tag(
        "degree",
        tag("degree-value", extension.lstrip("*b#")),
        tag("degree-alter", _alteration(extension)),
        tag("degree-type", "subtract" if extension.startswith("*") else "add"),
    )


def _alteration(signs: str) -> int:
    return signs.count("#") - signs.count("b")
