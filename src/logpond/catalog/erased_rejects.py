"""How many of each file's erased lines were rejects. The gate still counts those against the day.

Each file and day that has any has a mark with the count.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from logpond.catalog.database import mark, set_mark, slices
from logpond.catalog.schema import marks, tallies


def add_erased_rejects(db: Connection, dt: str, by_file: Mapping[int, int]) -> None:
    """A negative count takes lines back."""
    for file_id, lines in by_file.items():
        if lines:
            name = _name(dt, file_id)
            set_mark(db, name, str(int(mark(db, name) or 0) + lines))


def erased_rejects_by_source(db: Connection, dts: Sequence[str]) -> Counter[tuple[str, str]]:
    """The totals by day and source, of the files that are still in the ledger."""
    files = db.execute(select(tallies).where(tallies.c.dt.in_(dts), tallies.c.erased > 0))
    keys = {_name(file.dt, file.file_id): (file.dt, file.source) for file in files}
    totals: Counter[tuple[str, str]] = Counter()
    for names in slices(list(keys)):
        for row in db.execute(select(marks).where(marks.c.name.in_(names))):
            totals[keys[row.name]] += int(row.value)
    return totals


def _name(dt: str, file_id: int) -> str:
    return f"erased rejects {dt} {file_id}"
