"""Results as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table


def print_table(header: Sequence[str], rows: Mapping[str, Iterable[object]]) -> None:
    table = Table(*header, box=box.MARKDOWN)
    for name, row in rows.items():
        table.add_row(name, *map(_cell, row))
    Console(width=10_000, markup=False, emoji=False).print(table)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else str(value)
