"""The command line: the only code that prints or exits.

Commands import their work when they run, so that `--help` does not wait for NumPy.
"""

import atexit
import gc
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


@click.group(
    commands=[transcribe, evaluate, batch, calibrate, live, dictionaries],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="ost-transcribe")
def cli() -> None:
    """Turn recordings into notes, by optimal spectral transportation."""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Every failure that is not a bug ends as one line and a status."""
    # Starting BLAS's threads, which are never used, would cost more than a short clip does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: collect seldom, and not at all at exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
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
