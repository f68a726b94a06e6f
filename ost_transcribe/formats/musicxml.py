"""Sheet music as MusicXML, written by music21."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import groupby
from statistics import median
from typing import Any
from xml.etree import ElementTree

from pretty_midi import program_to_instrument_name

from ost_transcribe.engraving.rhythm import TICKS_PER_BEAT
from ost_transcribe.engraving.sheet import Bar, Symbol, lay_out
from ost_transcribe.errors import InputError, printable
from ost_transcribe.music.grid import Grid
from ost_transcribe.music.key import Key
from ost_transcribe.music.piece import GENERATOR, Piece

try:
    import music21
    from music21.musicxml.m21ToXml import ScoreExporter
except ImportError:
    raise InputError(
        "sheet music needs music21: install the extra, ost-transcribe[score]"
    ) from None

_GUITAR_PROGRAMS, _BASS_PROGRAMS = range(24, 32), range(32, 40)
_TIES = {(False, True): "start", (True, False): "stop", (True, True): "continue"}


def encode(piece: Piece) -> bytes:
    grid, key = piece.grid, piece.key
    assert grid is not None
    assert key is not None
    bars = lay_out(piece.notes, grid, one_staff=any(part.one_staff for part in piece.parts))
    clefs = ["treble", "bass"] if len(bars[0].staves) == 2 else [_only_clef(piece)]
    staves = [_staff(bars, index, clef, key, grid) for index, clef in enumerate(clefs)]
    # Given a staff with no instrument, or a rest that may fill its bar, music21 searches the
    # whole staff for each note, in quadratic time.
    for staff in staves:
        staff.insert(0, _instrument(piece.program))
    score = music21.stream.Score(staves)
    if len(staves) == 2:
        score.insert(0, music21.layout.StaffGroup(staves, symbol="brace", barTogether=True))
    title = printable(piece.source.stem) if piece.source else "Transcription"
    score.insert(0, music21.metadata.Metadata(movementName=title, composer=GENERATOR))
    # The notation is complete already. music21's own pass would take minutes on a long piece.
    exporter = ScoreExporter(score, makeNotation=False)
    root = exporter.parse()
    ElementTree.indent(root)
    return exporter.xmlHeader() + ElementTree.tostring(root, encoding="unicode").encode()


def _only_clef(piece: Piece) -> str:
    if piece.program in _GUITAR_PROGRAMS:
        return "treble8vb"
    if piece.program in _BASS_PROGRAMS:
        return "bass8vb"
    return "bass" if piece.notes and median(note.pitch for note in piece.notes) < 58 else "treble"


def _instrument(program: int) -> Any:
    instrument = music21.instrument.Instrument()
    instrument.instrumentName = program_to_instrument_name(program)
    instrument.midiProgram, instrument.partName = program, " "
    instrument.partId, instrument.instrumentId = "P1", "I1"
    return instrument


def _staff(bars: list[Bar], index: int, clef: str, key: Key, grid: Grid) -> Any:
    staff = music21.stream.PartStaff() if len(bars[0].staves) == 2 else music21.stream.Part()
    quarters_per_tick = Fraction(grid.metre.quarters_per_beat) / TICKS_PER_BEAT
    missing = (
        bars[0].metre.numerator * Fraction(4, grid.metre.denominator)
        - (bars[0].end - bars[0].start) * quarters_per_tick
    )
    measures = []
    for number, bar in enumerate(bars):
        measure = music21.stream.Measure(number=number + (not missing))
        if number == 0:
            measure.clef = music21.clef.clefFromString(clef)
            measure.keySignature = music21.key.KeySignature(key.sharps).asKey(
                "minor" if key.minor else "major"
            )
            if missing:
                measure.paddingLeft, measure.showNumber = (
                    missing,
                    music21.stream.enums.ShowNumber.NEVER,
                )
            if index == 0:
                beat = music21.duration.Duration(grid.metre.quarters_per_beat)
                measure.insert(
                    0, music21.tempo.MetronomeMark(number=round(grid.bpm), referent=beat)
                )
        if number == 0 or bar.metre != bars[number - 1].metre:
            measure.timeSignature = music21.meter.TimeSignature(str(bar.metre))
        _fill(measure, bar.staves[index], key, quarters_per_tick, first_voice=1 + 2 * index)
        measures.append(measure)
    measures[-1].rightBarline = music21.bar.Barline("final")
    staff.append(measures)
    return staff


def _fill(
    measure: Any,
    voices: list[list[Symbol]],
    key: Key,
    quarters_per_tick: Fraction,
    *,
    first_voice: int,
) -> None:
    shown = _accidentals_to_show(voices, key)
    for number, symbols in enumerate(voices):
        elements = [_element(symbol, key, quarters_per_tick, shown) for symbol in symbols]
        for _, in_beat in groupby(
            zip(symbols, elements, strict=True), lambda pair: pair[0].start // TICKS_PER_BEAT
        ):
            _group([element for _, element in in_beat])
        if len(voices) == 2:
            for element in elements:
                if not element.isRest:
                    element.stemDirection = "down" if number else "up"
                # Two voices' rests collide, and the bar is full without one voice's.
                elif number == _sparser(voices):
                    element.style.hideObjectOnPrint = True
        elif not any(symbol.pitches for symbol in symbols):
            elements = [
                music21.note.Rest(
                    sum(s.ticks for s in symbols) * quarters_per_tick,
                    fullMeasure=not measure.paddingLeft,
                )
            ]
        voice = music21.stream.Voice(id=str(first_voice + number))
        voice.append(elements)
        measure.insert(0, voice)


def _sparser(voices: list[list[Symbol]]) -> int:
    return min(range(len(voices)), key=lambda index: sum(bool(s.pitches) for s in voices[index]))


def _accidentals_to_show(voices: list[list[Symbol]], key: Key) -> set[tuple[int, int]]:
    """Return the (start, pitch) of each note that differs from the key or the bar so far."""
    in_force: dict[tuple[str, int], int] = {}
    shown = set()
    struck = sorted(
        (s.start, p) for voice in voices for s in voice if not s.tied_back for p in s.pitches
    )
    for start, pitch in struck:
        letter, alteration, octave = key.spell(pitch)
        if alteration != in_force.get((letter, octave), key.alteration(letter)):
            shown.add((start, pitch))
        in_force[letter, octave] = alteration
    return shown


def _element(
    symbol: Symbol, key: Key, quarters_per_tick: Fraction, shown: set[tuple[int, int]]
) -> Any:
    duration = music21.duration.Duration(
        symbol.ticks * quarters_per_tick * (Fraction(3, 2) if symbol.triplet else 1)
    )
    if symbol.triplet:
        duration.appendTuplet(
            music21.duration.Tuplet(3, 2, music21.duration.Duration(12 * quarters_per_tick))
        )
    if not symbol.pitches:
        return music21.note.Rest(duration=duration, fullMeasure=False)
    pitches = list(_pitches(symbol, key, shown))
    element = (
        music21.chord.Chord(pitches, duration=duration)
        if pitches[1:]
        else music21.note.Note(pitches[0], duration=duration)
    )
    if tie := _TIES.get((symbol.tied_back, symbol.tied_on)):
        element.tie = music21.tie.Tie(tie)
    return element


def _pitches(symbol: Symbol, key: Key, shown: set[tuple[int, int]]) -> Iterator[Any]:
    for number in symbol.pitches:
        letter, alteration, octave = key.spell(number)
        accidental = music21.pitch.Accidental(alteration)
        accidental.displayStatus = (symbol.start, number) in shown
        yield music21.pitch.Pitch(letter, octave=octave, accidental=accidental)


def _group(elements: list[Any]) -> None:
    """Beam the short notes of one beat, and bracket them if they are a triplet."""
    if elements[0].duration.tuplets:
        elements[0].duration.tuplets[0].type = "start"
        elements[-1].duration.tuplets[0].type = "stop"
    flags = [
        0 if e.isRest else {"eighth": 1, "16th": 2, "32nd": 3, "64th": 4}.get(e.duration.type, 0)
        for e in elements
    ]
    for element, before, own, after in zip(
        elements, [0, *flags], flags, [*flags[1:], 0], strict=False
    ):
        for level in range(1, own + 1 if before or after else 0):
            joins = (before >= level, after >= level)
            if any(joins):
                element.beams.append(_TIES[joins])
            else:
                element.beams.append("partial", "left" if before else "right")
