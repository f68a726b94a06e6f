"""What one MIDI channel plays, as a synthesiser would follow its keys, pedal and wheel."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from ost_transcribe.errors import InputError
from ost_transcribe.formats import smf
from ost_transcribe.formats.smf import Control
from ost_transcribe.music.notes import BEND_RANGE_CENTS, Note, checked_note
from ost_transcribe.music.pedal import sustained

_DRUM_HIT_S = 0.05
_MOST_BEND_POINTS = 20_000_000
_BEND_RANGE_PARAMETER = {Control.PARAMETER: 0, Control.PARAMETER_FINE: 0}
_time = itemgetter(0)


class _Press(NamedTuple):
    time_s: float
    velocity: int
    program: int


class ChannelPlayer:
    """Takes the messages of all tracks in time order. Keys pair up within their own track."""

    def __init__(self, *, drums: bool) -> None:
        self.drums = drums
        self.pedal: list[tuple[float, float]] = []
        self._notes: defaultdict[tuple[int, int], list[Note]] = defaultdict(list)
        self._held: dict[tuple[int, int], list[_Press]] = {}
        self._programs: dict[int, int] = {}
        self._last_program = 0
        self._pedal_down: tuple[float, int] | None = None
        self._silences_s: list[float] = []
        self._bends: list[tuple[float, float]] = [(0.0, 0.0)]
        self._bend_range_cents = BEND_RANGE_CENTS
        self._parameter: dict[int, int] = {}
        self._bend_points = 0

    def take(self, time_s: float, track: int, message: bytes) -> None:
        kind = message[0] & 0xF0
        if kind == smf.NOTE_ON and message[2]:
            press = _Press(time_s, message[2], self._programs.get(track, self._last_program))
            self._held.setdefault((track, message[1]), []).append(press)
        elif kind in (smf.NOTE_ON, smf.NOTE_OFF):
            self._release(time_s, track, message[1])
        elif kind == smf.CONTROL:
            self._control(time_s, track, message[1], message[2])
        elif kind == smf.PROGRAM:
            self._programs[track] = self._last_program = message[1]
        elif kind == smf.WHEEL:
            turn = (message[2] << 7 | message[1]) / smf.WHEEL_CENTRE - 1
            self._bends.append((time_s, round(turn * self._bend_range_cents, 2)))

    def finish(self, end_s: float) -> dict[tuple[int, int], list[Note]]:
        """Return the sounding notes by track and program."""
        self._lift_pedal(end_s)
        for track, key in list(self._held):
            self._release(end_s, track, key)
        if self.drums:
            return self._notes
        return {
            place: [self._bent(note) for note in sustained(notes, self.pedal, self._silences_s)]
            for place, notes in self._notes.items()
        }

    def _release(self, time_s: float, track: int, key: int) -> None:
        """End all that began earlier, as pretty_midi does. A drum sounds however short it is."""
        presses = self._held.pop((track, key), [])
        earlier = [press for press in presses if press.time_s < time_s]
        if earlier and len(earlier) < len(presses):
            self._held[track, key] = presses[len(earlier) :]
        for onset_s, velocity, program in earlier or (presses if self.drums else ()):
            offset_s = time_s if earlier else time_s + _DRUM_HIT_S
            self._notes[track, program].append(checked_note(onset_s, offset_s, key, velocity))

    def _control(self, time_s: float, track: int, control: int, value: int) -> None:
        if control == Control.SUSTAIN and value >= 64:
            self._pedal_down = self._pedal_down or (time_s, track)
        elif control in (Control.SUSTAIN, Control.RESET):
            # Tracks on one tick have no order, so another's opening reset cannot undo a press.
            down_s, pressed_by = self._pedal_down or (time_s, track)
            if down_s < time_s or pressed_by == track:
                self._lift_pedal(time_s)
            if control == Control.RESET:
                self._bends.append((time_s, 0.0))
        elif control == Control.ALL_SOUND_OFF or control >= Control.ALL_NOTES_OFF:
            for place, presses in list(self._held.items()):
                if presses[0].time_s < time_s:
                    self._release(time_s, *place)
            if control == Control.ALL_SOUND_OFF:
                self._silences_s.append(time_s)
        elif control in _BEND_RANGE_PARAMETER:
            self._parameter[control] = value
        elif control in (Control.UNREGISTERED, Control.UNREGISTERED_FINE):
            self._parameter = {}
        elif control == Control.DATA_ENTRY and self._parameter == _BEND_RANGE_PARAMETER:
            self._bend_range_cents = 100 * value

    def _lift_pedal(self, time_s: float) -> None:
        if self._pedal_down and self._pedal_down[0] < time_s:
            self.pedal.append((self._pedal_down[0], time_s))
        self._pedal_down = None

    def _bent(self, note: Note) -> Note:
        if len(self._bends) == 1:
            return note
        first = bisect_right(self._bends, note.onset_s, key=_time)
        later = self._bends[first : bisect_left(self._bends, note.offset_s, key=_time)]
        self._bend_points += len(later)
        if self._bend_points > _MOST_BEND_POINTS:
            raise InputError(f"more than the limit of {_MOST_BEND_POINTS:,} bends on a channel")
        bends = ((note.onset_s, self._bends[first - 1][1]), *later)
        return replace(note, bends=bends) if any(cents for _, cents in bends) else note
