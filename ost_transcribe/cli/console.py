"""What goes to standard error: messages and progress."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from ost_transcribe.errors import printable

_QUIET_START_S = 0.7
_REDRAW_S = 0.1
_BAR_WIDTH = 30


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """Yield a function that rewrites one line of the terminal, which is wiped at the end."""
    width = 0

    def show(text: str) -> None:
        nonlocal width
        if sys.stderr.isatty():
            click.echo(f"\r{text:<{width}}", err=True, nl=False)
            width = len(text)

    try:
        yield show
    finally:
        if width:
            click.echo(f"\r{'':<{width}}\r", err=True, nl=False)


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[float, float | None], None]]:
    """Yield a function of (done, total) that draws a bar, once the work proves long."""
    next_draw_s = time.monotonic() + _QUIET_START_S
    with status_line() as show:

        def update(done: float, total: float | None) -> None:
            nonlocal next_draw_s
            if time.monotonic() < next_draw_s:
                return
            next_draw_s = time.monotonic() + _REDRAW_S
            if total and done <= total:
                bar = ("#" * round(_BAR_WIDTH * done / total)).ljust(_BAR_WIDTH, "-")
                show(f"[{bar}] {done / total:4.0%}  {done:,.0f} of {total:,.0f} {unit}")
            else:
                show(f"{done:,.0f} {unit}")

        yield update
