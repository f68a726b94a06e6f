"""Results as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Mapping, Sequence


def print_table(header: Sequence[str], rows: Mapping[str, Iterable[object]]) -> None:
    lines = [
        header,
        ["---"] * len(header),
        *([name, *map(_cell, row)] for name, row in rows.items()),
    ]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else str(value)
