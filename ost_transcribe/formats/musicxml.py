"""Sheet music as MusicXML 4.0, plain or compressed."""

import io
import zipfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from xml.sax.saxutils import escape

from ost_transcribe.engraving.notation import Bar, Mark, Sheet, Staff, WrittenPart
from ost_transcribe.engraving.sheet import TABLATURE, lay_out
from ost_transcribe.errors import printable
from ost_transcribe.formats.musicxml_marks import harmony, mark, tempo
from ost_transcribe.formats.musicxml_notes import VoiceWriter, tag
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import GENERATOR, Part, Piece

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_DOCTYPE = (
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_MEDIA_TYPE = "application/vnd.recordare.musicxml"
_CLEFS = {
    "treble": ("G", 2, 0),
    "treble8vb": ("G", 2, -1),
    "bass": ("F", 4, 0),
    "bass8vb": ("F", 4, -1),
    "percussion": ("percussion", 0, 0),
    TABLATURE: ("TAB", 5, 0),
}
_DRUM_CHANNEL = 10
_PITCHED_CHANNELS = [channel for channel in range(1, 17) if channel != _DRUM_CHANNEL]


def encode(piece: Piece) -> bytes:
    return document(lay_out(piece), title_of(piece)).encode()


def encode_compressed(piece: Piece) -> bytes:
    root = tag("rootfile", **{"full-path": "score.musicxml", "media-type": f"{_MEDIA_TYPE}+xml"})
    members = {
        "mimetype": _MEDIA_TYPE.encode(),
        "META-INF/container.xml": (
            _DECLARATION + tag("container", tag("rootfiles", root))
        ).encode(),
        "score.musicxml": encode(piece),
    }
    contents = io.BytesIO()
    with zipfile.ZipFile(contents, "w") as archive:
        for name, member in members.items():
            method = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return contents.getvalue()


def title_of(piece: Piece) -> str:
    return printable(piece.source.stem) if piece.source else "Transcription"


def document(sheet: Sheet, title: str) -> str:
    # Text is several times faster to build than a tree. The title is all that a user can write.
    numbered = list(enumerate(sheet.parts, 1))
    contents = [
        tag("movement-title", escape(title)),
        tag("identification", tag("encoding", tag("software", GENERATOR))),
        tag("part-list", *(_listing(part, n, alone=len(numbered) == 1) for n, part in numbered)),
        *(tag("part", *_measures(sheet, part, n), id=f"P{n}") for n, part in numbered),
    ]
    root = tag("score-partwise", *(f"\n{element}" for element in contents), version="4.0")
    return f"{_DECLARATION}{_DOCTYPE}{root}\n"


def _listing(written: WrittenPart, number: int, *, alone: bool) -> str:
    part = written.part
    if part.instrument.pitched:
        channel = _PITCHED_CHANNELS[(number - 1) % len(_PITCHED_CHANNELS)]
        sounds = {f"P{number}-I1": (channel, tag("midi-program", part.program + 1))}
    else:
        keys = sorted({round(note.pitch) for note in part.notes})
        sounds = {f"P{number}-I{k}": (_DRUM_CHANNEL, tag("midi-unpitched", k + 1)) for k in keys}
    return tag(
        "score-part",
        tag("part-name", written.name, **{"print-object": "no" if alone else "yes"}),
        *([] if alone else [tag("part-abbreviation", written.name)]),
        *(tag("score-instrument", tag("instrument-name", written.name), id=id_) for id_ in sounds),
        *(
            tag("midi-instrument", tag("midi-channel", channel), sound, id=id_)
            for id_, (channel, sound) in sounds.items()
        ),
        id=f"P{number}",
    )


def _measures(sheet: Sheet, written: WrittenPart, number: int) -> Iterator[str]:
    directions = [
        _directions(sheet, staff, staff_number, on_top=number == staff_number == 1)
        for staff_number, staff in enumerate(written.staves, 1)
    ]
    has_pickup = sheet.bars[0].pickup
    for index, bar in enumerate(sheet.bars):
        contents = [_attributes(sheet, written, index)]
        if index == 0 and number == 1:
            contents.append(tempo(sheet))
        voices = []
        for staff_number, staff in enumerate(written.staves, 1):
            for voice_number, symbols in enumerate(staff.voices[index]):
                writer = VoiceWriter(
                    ticks_per_quarter=sheet.ticks_per_quarter,
                    part_id=f"P{number}",
                    staff=staff_number,
                    voice=4 * (staff_number - 1) + voice_number + 1,
                    stem=("up", "down")[voice_number] if len(staff.voices[index]) == 2 else None,
                    clef=staff.clefs[index],
                )
                over = [] if voice_number else directions[staff_number - 1][index]
                voices.append(writer.bar(symbols, bar, over))
        contents.append(tag("backup", tag("duration", bar.end - bar.start)).join(voices))
        if index + 1 == len(sheet.bars):
            contents.append(_bar_line("light-heavy"))
        elif sheet.bars[index + 1].key.sharps != bar.key.sharps:
            contents.append(_bar_line("light-light"))
        implicit = {"implicit": "yes"} if bar.pickup else {}
        yield "\n" + tag("measure", *contents, number=index + (not has_pickup), **implicit)


def _directions(
    sheet: Sheet, staff: Staff, number: int, *, on_top: bool
) -> dict[int, list[tuple[int, str]]]:
    """Return each bar's marks and chord symbols, after their ticks."""
    starts = [bar.start for bar in sheet.bars]
    placed = [(m.tick, _closes(m), _element(m, number)) for m in staff.marks]
    placed += [(tick, False, harmony(chord)) for tick, chord in sheet.chords if on_top]
    by_bar = defaultdict(list)
    for tick, closes, element in sorted(placed, key=lambda item: item[0]):
        by_bar[bisect_right(starts, tick - closes) - 1].append((tick, element))
    return by_bar


def _element(each: Mark, staff: int) -> str:
    return tag("attributes", _clef(each.value, staff)) if each.kind == "clef" else mark(each, staff)


def _closes(each: Mark) -> bool:
    """Whether a mark on a bar line belongs to the bar before it."""
    return each.value == "stop"


def _attributes(sheet: Sheet, written: WrittenPart, index: int) -> str:
    bar: Bar = sheet.bars[index]
    before = sheet.bars[index - 1] if index else None
    contents = [] if before else [tag("divisions", sheet.ticks_per_quarter)]
    if written.part.instrument.pitched and not (before and before.key.sharps == bar.key.sharps):
        mode = "minor" if bar.key.minor else "major"
        contents.append(tag("key", tag("fifths", bar.key.sharps), tag("mode", mode)))
    if not (before and before.metre == bar.metre):
        metre = tag("beats", bar.metre.numerator), tag("beat-type", bar.metre.denominator)
        contents.append(tag("time", *metre))
    if not before and len(written.staves) > 1:
        contents.append(tag("staves", len(written.staves)))
    for number, staff in enumerate(written.staves, 1):
        if not before or staff.clefs[index] != staff.closing_clef(index - 1, before):
            contents.append(_clef(staff.clefs[index], number))
    if not before and written.staves[-1].clefs[0] == TABLATURE:
        contents.append(_strings(written.part, len(written.staves)))
    return tag("attributes", *contents) if contents else ""


def _clef(name: str, staff: int) -> str:
    sign, line, octaves = _CLEFS[name]
    details = [tag(*pair) for pair in (("line", line), ("clef-octave-change", octaves)) if pair[1]]
    return tag("clef", tag("sign", sign), *details, number=staff)


def _strings(part: Part, staff: int) -> str:
    tunings = []
    for line, pitch in enumerate(part.open_strings, 1):
        letter, alteration, octave = Key(0, minor=False).spell(pitch)
        names = ("tuning-step", letter), ("tuning-alter", alteration), ("tuning-octave", octave)
        tunings.append(tag("staff-tuning", *(tag(*pair) for pair in names), line=line))
    capo = [tag("capo", part.capo)] if part.capo else []
    return tag("staff-details", tag("staff-lines", len(tunings)), *tunings, *capo, number=staff)


def _bar_line(style: str) -> str:
    return tag("barline", tag("bar-style", style), location="right")
