"""How many of each file's erased lines were rejects. The gate still counts those against the day.

Each file and day that has any has a mark with the count.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, select

from logpond.catalog.database import mark, rows_in, set_mark
from logpond.catalog.schema import marks, tallies


def add_erased_rejects(db: Connection, dt: str, by_file: Mapping[int, int]) -> None:
    """A negative count takes lines back."""
    for file_id, lines in by_file.items():
        if lines:
            name = _name(dt, file_id)
            set_mark(db, name, str(int(mark(db, name) or 0) + lines))


def erased_rejects_by_source(db: Connection, dts: Iterable[str]) -> Counter[tuple[str, str]]:
    """The totals by day and source, of the files that are still in the ledger."""
    files = rows_in(db, select(tallies).where(tallies.c.erased > 0), tallies.c.dt, dts)
    keys = {_name(row["dt"], row["file_id"]): (row["dt"], row["source"]) for row in files}
    totals: Counter[tuple[str, str]] = Counter()
    for row in rows_in(db, select(marks), marks.c.name, keys):
        totals[keys[row["name"]]] += int(row["value"])
    return totals


def _name(dt: str, file_id: int) -> str:
    return f"erased rejects {dt} {file_id}"
