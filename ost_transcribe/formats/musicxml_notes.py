"""One voice of one bar, as MusicXML."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ost_transcribe.engraving.notation import Bar, Event, Head, Symbol
from ost_transcribe.engraving.sheet import TABLATURE

_TYPES = "long breve whole half quarter eighth 16th 32nd 64th 128th 256th 512th 1024th"
_ACCIDENTALS = {-2: "flat-flat", -1: "flat", 0: "natural", 1: "sharp", 2: "double-sharp"}
_SIGN_GROUPS = {
    "trill-mark": "ornaments",
    "mordent": "ornaments",
    "inverted-mordent": "ornaments",
    "turn": "ornaments",
    "staccato": "articulations",
}


def tag(name: str, /, *contents: object, **attributes: object) -> str:
    """Return an element. Its contents and attributes must be XML already."""
    opening = name + "".join([f' {key}="{value}"' for key, value in attributes.items()])
    return f"<{opening}>{''.join(map(str, contents))}</{name}>" if contents else f"<{opening}/>"


@cache
def note_value(ticks: int, ticks_per_quarter: int) -> tuple[str, bool]:
    """Return the type of the note that lasts so long, and whether it is dotted."""
    halvings = ((16 * ticks_per_quarter - 1) // ticks).bit_length()
    return _TYPES.split()[halvings], ticks << halvings != 16 * ticks_per_quarter


@dataclass(frozen=True, kw_only=True)
class VoiceWriter:
    ticks_per_quarter: int
    part_id: str
    staff: int
    voice: int
    stem: str | None
    clef: str

    def bar(self, symbols: list[Symbol], bar: Bar, directions: list[tuple[int, str]]) -> str:
        """Return the symbols, with each of the `directions` at its tick."""
        lines = []
        pending = directions[::-1]
        for symbol in symbols:
            while pending and pending[-1][0] < symbol.end:
                tick, element = pending.pop()
                offset = tag("offset", tick - symbol.start) if tick > symbol.start else ""
                lines.append(element.format(offset=offset))
            if symbol.event:
                lines += [*self._graces(symbol, symbol.event), *self._notes(symbol, symbol.event)]
            else:
                lines.append(self._rest(symbol, whole_bar=len(symbols) == 1 and not bar.pickup))
        lines += [element.format(offset="") for _, element in reversed(pending)]
        return "".join([f"\n {line}" for line in lines])

    def _rest(self, symbol: Symbol, *, whole_bar: bool) -> str:
        return tag(
            "note",
            '<rest measure="yes"/>' if whole_bar else "<rest/>",
            f"<duration>{symbol.end - symbol.start}</duration><voice>{self.voice}</voice>",
            "" if whole_bar else self._value(symbol) + _time_modification(symbol),
            f"<staff>{self.staff}</staff>",
            _notations(self._tuplet_edges(symbol)),
            **({"print-object": "no"} if symbol.hidden else {}),
        )

    def _notes(self, symbol: Symbol, event: Event) -> Iterator[str]:
        ties = ["stop"] * symbol.tied_back + ["start"] * symbol.tied_on
        timing = f"<duration>{symbol.end - symbol.start}</duration>"
        timing += "".join([f'<tie type="{tie}"/>' for tie in ties])
        value = f"<voice>{self.voice}</voice>{self._value(symbol)}"
        shape = _time_modification(symbol) + self._stem()
        for index, head in enumerate(event.heads):
            notations = [f'<tied type="{tie}"/>' for tie in ties]
            if index == 0:
                notations += self._tuplet_edges(symbol)
            if not symbol.tied_back:
                notations += _signs(event, on_first_head=index == 0)
            if self.clef == TABLATURE:
                notations.append(
                    tag("technical", tag("string", head.string), tag("fret", head.fret))
                )
            drum = f'<instrument id="{self.part_id}-I{head.pitch}"/>' if self._unpitched else ""
            yield (
                f"<note>{'<chord/>' if index else ''}{self._pitch(head)}{timing}{drum}{value}"
                f"{_accidental(head) if head in symbol.accidentals else ''}{shape}"
                f"{tag('notehead', head.shape) if head.shape else ''}<staff>{self.staff}</staff>"
                f"{'' if index else _beams(symbol.beams)}{_notations(notations)}</note>"
            )

    def _graces(self, symbol: Symbol, event: Event) -> Iterator[str]:
        count = 0 if symbol.tied_back else len(event.graces)
        for index, head in enumerate(event.graces[:count]):
            beam = "begin" if index == 0 else "end" if index + 1 == count else "continue"
            yield tag(
                "note",
                '<grace slash="yes"/>' if count == 1 else "<grace/>",
                self._pitch(head),
                tag("voice", self.voice),
                tag("type", "eighth" if count == 1 else "16th"),
                _accidental(head) if index in symbol.grace_accidentals else "",
                tag("stem", self.stem or "up"),
                tag("staff", self.staff),
                _beams((beam, beam)) if count > 1 else "",
            )

    @property
    def _unpitched(self) -> bool:
        return self.clef == "percussion"

    def _pitch(self, head: Head) -> str:
        if self._unpitched:
            place = tag("display-step", head.letter), tag("display-octave", head.octave)
            return tag("unpitched", *place)
        alter = f"<alter>{head.alteration}</alter>" if head.alteration else ""
        return f"<pitch><step>{head.letter}</step>{alter}<octave>{head.octave}</octave></pitch>"

    def _value(self, symbol: Symbol) -> str:
        name, dotted = note_value(symbol.shown_ticks, self.ticks_per_quarter)
        return f"<type>{name}</type>{'<dot/>' * dotted}"

    def _tuplet_edges(self, symbol: Symbol) -> list[str]:
        edges = ['<tuplet type="stop"/>'] if symbol.closes_tuplet else []
        if symbol.opens_tuplet:
            shown = self.clef != TABLATURE
            bracket = "yes" if shown and not symbol.beams else "no"
            number = {"show-number": "actual" if shown else "none"}
            edges.insert(0, tag("tuplet", type="start", bracket=bracket, **number))
        return edges

    def _stem(self) -> str:
        stem = "none" if self.clef == TABLATURE else self.stem
        return f"<stem>{stem}</stem>" if stem else ""


def _accidental(head: Head) -> str:
    return f"<accidental>{_ACCIDENTALS[head.alteration]}</accidental>"


@cache
def _beams(beams: tuple[str, ...]) -> str:
    return "".join(tag("beam", beam, number=level) for level, beam in enumerate(beams, 1))


def _time_modification(symbol: Symbol) -> str:
    if not symbol.tuplet:
        return ""
    actual, normal = symbol.tuplet
    return tag("time-modification", tag("actual-notes", actual), tag("normal-notes", normal))


def _signs(event: Event, *, on_first_head: bool) -> list[str]:
    return [
        tag(_SIGN_GROUPS[sign], tag(sign)) if sign in _SIGN_GROUPS else tag(sign)
        for sign in sorted(event.signs)
        if on_first_head or sign not in _SIGN_GROUPS
    ]


def _notations(elements: list[str]) -> str:
    return f"<notations>{''.join(elements)}</notations>" if elements else ""
