"""Messages, progress and tables. Rich draws them, and is loaded only when one is drawn."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, BinaryIO

import click

from ost_transcribe.errors import InputError, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_START_S = 0.7
_NEVER_WRAPPED_COLUMNS = 10_000


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def standard_input() -> BinaryIO:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(titles: Sequence[str], rows: Iterable[Sequence[object]], *, left: int = 1) -> str:
    """Return plain text in columns: the first `left` flush left, and the others flush right."""
    from rich.console import Console
    from rich.table import Table

    layout = Table(box=None, pad_edge=False)
    for index, title in enumerate(titles):
        layout.add_column(printable(title), justify="left" if index < left else "right")
    for row in rows:
        layout.add_row(*map(printable, row))
    console = Console(width=_NEVER_WRAPPED_COLUMNS, color_system=None, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(layout)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that rewrites one line of the terminal, which is wiped at the end."""
    from rich.console import Console
    from rich.live import Live

    with Live(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    ) as line:
        yield lambda text: line.update(text, refresh=True)


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[float, float | None], None]]:
    """Yield a function of (done, total) that draws a bar, once the work proves long."""
    shown_from_s = time.monotonic() + _QUIET_START_S
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_bar(unit)))

        def update(done: float, total: float | None) -> None:
            if time.monotonic() > shown_from_s and sys.stderr and sys.stderr.isatty():
                bar().update(bar().task_ids[0], completed=done, total=total)

        yield update


def _bar(unit: str) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (BarColumn(), MofNCompleteColumn(" of "), unit, TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None)
    return bar
