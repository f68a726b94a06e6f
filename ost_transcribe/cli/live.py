"""`ost-transcribe live`"""

import json
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ost_transcribe.cli.console import say, standard_input, status_line
from ost_transcribe.cli.options import (
    analysis_options,
    detection_options,
    force_option,
    outputs_option,
)
from ost_transcribe.cli.outputs import check_outputs, option_files, save_each, summary, tuning
from ost_transcribe.cli.sections import SectionedCommand
from ost_transcribe.errors import InputError
from ost_transcribe.music.notes import NoteEvent
from ost_transcribe.music.pitch import pitch_name
from ost_transcribe.settings import Settings, with_implied_options

if TYPE_CHECKING:
    from ost_transcribe.transcription import Transcription

_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_MOST_NAMES_SHOWN = 14
_GRACE_S = 3.0


@click.command(cls=SectionedCommand)
@click.option("--device", metavar="NUMBER|NAME", help="The microphone.  [default: the system's]")
@click.option("--list-devices", is_flag=True, help="List the input devices, and exit.")
@click.option("--stdin", is_flag=True, help="Read raw signed 16-bit mono samples; needs --rate.")
@click.option("--rate", type=int, metavar="HZ", help="The sample rate.  [default: the device's]")
@click.option(
    "--midi-out",
    metavar="NAME",
    is_flag=False,
    flag_value="virtual",
    help="Send to the MIDI port with this in its name, or without a name to a new one.",
)
@outputs_option("Save the take at the end; may be repeated.")
@force_option
@detection_options
@analysis_options
def live(
    device: str | None,
    list_devices: bool,
    stdin: bool,
    rate: int | None,
    midi_out: str | None,
    outputs: tuple[Path, ...],
    force: bool,
    **options: Any,
) -> int:
    """Show notes as they are played. Ctrl-C stops.

    When piped, it prints a line of JSON for the start and the end of each note.

    \b
      ost-transcribe live -o take.mid
      arecord -f S16_LE -r 16000 -t raw | ost-transcribe live --stdin --rate 16000
    """
    from ost_transcribe.live import sources
    from ost_transcribe.live.midi_out import midi_port
    from ost_transcribe.live.session import Session
    from ost_transcribe.pipeline import Transcriber

    if list_devices:
        if not (devices := sources.input_devices()):
            raise InputError("there is no input device; connect one, or use --stdin")
        click.echo("\n".join(devices))
        return 0
    if stdin and (device or rate is None):
        raise InputError("--stdin needs --rate HZ, and takes no --device")
    check_outputs(outputs, force=force, inputs=option_files(options))
    settings = Settings(**with_implied_options(options, (output.suffix for output in outputs)))
    with ExitStack() as stack:
        listeners = [stack.enter_context(midi_port(midi_out, settings.program))] if midi_out else []
        opened = (
            sources.raw_samples(standard_input().fileno(), rate or 0)
            if stdin
            else sources.microphone(device, rate)
        )
        source = stack.enter_context(opened)
        transcriber = Transcriber(settings, sample_rate=source.rate_hz, live=True)
        on_terminal = sys.stdout and sys.stdout.isatty()
        listeners.append(stack.enter_context(_display()) if on_terminal else _print_event)
        session = Session(transcriber, listeners, lambda text: say(f"warning: {text}"))
        signalled = _set_by_signals(session.stop)
        session.run(source)
        # Saved first, since a stalled reader or closing a lost device can hang.
        take = transcriber.finish()
        written, refusals = _save_somewhere(take, outputs, force)
        status = int(bool(session.failure) or len(written) < len(outputs))
        _exit_soon_after(signalled, status)
        session.wait_for_listeners()
    for warning in (*refusals, *take.warnings):
        say(f"warning: {warning}")
    say(summary(take, written, tuning(take), f"{take.duration_s:.1f} s"))
    if session.failure:
        raise InputError(str(session.failure))
    return status


def _set_by_signals(stop: threading.Event) -> threading.Event:
    """Make the signals set `stop`, and return an event that only they set."""
    signalled = threading.Event()

    def handle(*_: object) -> None:
        if not signalled.is_set():
            signalled.set()
            stop.set()

    for number in _STOP_SIGNALS:
        signal.signal(number, handle)
    return signalled


def _exit_soon_after(signalled: threading.Event, status: int) -> None:
    def watch() -> None:
        signalled.wait()
        time.sleep(_GRACE_S)
        os._exit(status)

    threading.Thread(target=watch, daemon=True).start()


def _save_somewhere(
    take: "Transcription", outputs: Sequence[Path], force: bool
) -> tuple[list[Path], list[str]]:
    """Return what was written, and why any was not written where it should be.

    A take cannot be played again, so it goes to a new folder if need be, at worst as MIDI.
    """
    refusals = save_each(take, outputs, force=force)
    written = [path for path in outputs if path not in refusals]
    if refusals:
        folder = Path(tempfile.mkdtemp(prefix="ost-transcribe-"))
        moved = [folder / path.name for path in refusals]
        refused_again = save_each(take, moved, force=False)
        written += [path for path in moved if path not in refused_again]
        if not written:
            take.save(rescued := folder / "take.mid")
            return [], [*refusals.values(), f"the take is in {rescued}"]
    return written, list(refusals.values())


def _print_event(event: NoteEvent) -> None:
    fields = {
        "event": "on" if event.on else "off",
        "time": event.time_s,
        "pitch": event.pitch,
        "velocity": event.velocity,
    }
    try:
        click.echo(json.dumps(fields))
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


@contextmanager
def _display() -> Iterator[Callable[[NoteEvent], None]]:
    sounding: set[int] = set()
    with status_line() as show:

        def update(event: NoteEvent) -> None:
            (sounding.add if event.on else sounding.discard)(event.pitch)
            show(f"listening  {' '.join(map(pitch_name, sorted(sounding)[:_MOST_NAMES_SHOWN]))}")

        show("listening")
        yield update
