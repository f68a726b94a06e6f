"""The command line: the only code that prints or exits.

Commands import their work when they run, so that `--help` does not wait for NumPy.
"""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from ost_transcribe.cli.batch import batch
from ost_transcribe.cli.calibrate import calibrate
from ost_transcribe.cli.console import say
from ost_transcribe.cli.dictionaries import dictionaries
from ost_transcribe.cli.evaluate import evaluate
from ost_transcribe.cli.live import live
from ost_transcribe.cli.transcribe import transcribe
from ost_transcribe.errors import InputError

_INTERRUPTED_STATUS = 130


class _TranscribingGroup(click.Group):
    """Takes a command line that names no command, but a file, for `transcribe`'s."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own_options = [name for option in self.get_params(ctx) for name in option.opts]
        has_command = not args or args[0] in (*self.commands, *own_options)
        return super().parse_args(
            ctx, args if has_command or _is_word(args[0]) else ["transcribe", *args]
        )


def _is_word(text: str) -> bool:
    """Say whether this is likelier a mistyped command than a file."""
    return text.isalpha() and not os.path.lexists(text)


@click.group(
    cls=_TranscribingGroup,
    subcommand_metavar="FILE... | COMMAND [ARGS]...",
    commands=[transcribe, evaluate, batch, calibrate, live, dictionaries],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ost-transcribe")
def cli() -> None:
    """Turn a recording into MIDI and sheet music: every part, with its bars and chords.

    \b
      ost-transcribe song.mp3                    writes song.mid
      ost-transcribe song.mp3 -o song.musicxml   sheet music
      ost-transcribe transcribe --help           every option
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Every failure that is not a bug ends as one line and a status."""
    # Starting BLAS's threads, which are never used, would cost more than a short clip does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: collect seldom, and not at all at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # A name that the console's encoding lacks must not lose the results.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = cli.main(arguments, "ost-transcribe", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = error.exit_code
    except click.ClickException as error:
        say(f"error: {error.format_message()}")
        status = error.exit_code
    except (InputError, OSError) as error:
        say(f"error: {error}")
        status = 1
    except click.Abort:
        say("interrupted")
        status = _INTERRUPTED_STATUS
    sys.exit(status or 0)
