"""Sending notes to a MIDI port."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mido

from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import NoteEvent
from ost_transcribe.music.piece import GENERATOR

VIRTUAL_PORT = "virtual"


@contextmanager
def midi_port(name: str, program: int | None) -> Iterator[Callable[[NoteEvent], None]]:
    """Yield a function that sends to the port whose name contains `name`, or to a new one."""
    try:
        port = _open(name)
    except ImportError:
        raise InputError(
            "--midi-out needs python-rtmidi: install the extra, ost-transcribe[live], "
            "or on Python 3.13 and later python-rtmidi itself, which needs a compiler"
        ) from None
    except (OSError, SystemError, NotImplementedError) as error:
        raise InputError(
            f"cannot open a MIDI port ({error}); check that the system has MIDI"
        ) from None

    def send(event: NoteEvent) -> None:
        kind = "note_on" if event.on else "note_off"
        port.send(mido.Message(kind, note=event.pitch, velocity=event.velocity))

    with port:
        if program is not None:
            port.send(mido.Message("program_change", program=program))
        yield send


def _open(name: str) -> mido.ports.BaseOutput:
    if name == VIRTUAL_PORT:
        return mido.open_output(GENERATOR, virtual=True)
    names = mido.get_output_names()
    found = [known for known in names if known == name] or [
        n for n in names if name.lower() in n.lower()
    ]
    if len(found) != 1:
        choices = ", ".join([*map(repr, found or names), f"or {VIRTUAL_PORT} for a new port"])
        problem = "several MIDI ports match" if found else "no MIDI port matches"
        raise InputError(f"{problem} {name!r}; give {choices}")
    return mido.open_output(found[0])
