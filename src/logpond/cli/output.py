"""Printing rows as a table, CSV or JSON."""

import json
import math
import sys
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from logpond.base.sheets import write_sheet
from logpond.cli.console import errors, harmless

if TYPE_CHECKING:
    from logpond.warehouse.engine import QuerySession
    from logpond.warehouse.queries import Script

MOST_TABLE_ROWS = 1000
# Into a pipe or a file, a table is as wide as it needs to be.
UNLIMITED_WIDTH = 100_000


class OutputFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Any]], style: OutputFormat) -> None:
    if style is OutputFormat.CSV:
        write_sheet(sys.stdout, columns, rows)
    elif style is OutputFormat.JSON:
        _print_json_list(columns, rows)
    else:
        rows = iter(rows)
        print_table(columns, list(islice(rows, MOST_TABLE_ROWS)))
        if next(rows, None) is not None:
            errors.print(
                f"Only the first {MOST_TABLE_ROWS:,} rows are shown. Use --format csv for all."
            )


def print_results(
    script: "Script", session: "QuerySession", style: OutputFormat, *, last_only: bool = False
) -> None:
    """Run a script. CSV and JSON have room for only one result."""
    shown = script.results[-1:] if last_only or style is not OutputFormat.TABLE else script.results
    if shown != script.results:
        errors.print(f"Only the last of {len(script.results)} results is shown.")

    def step(n: int, text: str, values: Sequence[object]) -> None:
        with session.query(text, values) as found:
            if n in shown:
                print_rows(found.columns, found.rows, style)

    script.run(step)


def print_table(
    columns: Sequence[str], rows: Sequence[Sequence[Any]], title: str | None = None
) -> None:
    table = Table(
        box=box.SIMPLE_HEAD, title=title, title_justify="left", show_edge=False, pad_edge=False
    )
    for index, name in enumerate(columns):
        is_number = any(type(row[index]) in (int, float, Decimal) for row in rows)
        table.add_column(harmless(name), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def print_json(value: object) -> None:
    print(json.dumps(_plain(value), indent=2, ensure_ascii=False))


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    if value is None:
        return Text("NULL", style="dim")
    return harmless(round(value, 6) if isinstance(value, float) else value)


def _print_json_list(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    # An object cannot have a key twice, as a join's result can.
    keys = [f"{name}_{n}" if name in columns[:n] else name for n, name in enumerate(columns)]
    separator = "["
    for row in rows:
        print(
            separator,
            json.dumps(dict(zip(keys, map(_plain, row), strict=True)), ensure_ascii=False),
        )
        separator = ","
    print("]" if separator == "," else "[]")


def _plain(value: Any) -> Any:
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Decimal():
            return int(value) if value == value.to_integral() else float(value)
        case date() | time():
            return value.isoformat()
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return str(value)
