"""How many of each file's erased lines were rejects. The gate still counts those against the day.

A day that has any has a mark, which maps file ids to counts.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from logpond.catalog.database import mark, set_mark
from logpond.catalog.schema import marks, tallies


def add_erased_rejects(db: Connection, dt: str, by_file: Mapping[int, int]) -> None:
    """A negative count takes lines back."""
    if any(by_file.values()):
        counts = Counter(json.loads(mark(db, _name(dt)) or "{}"))
        counts.update({str(file_id): lines for file_id, lines in by_file.items()})
        set_mark(db, _name(dt), json.dumps(+counts))


def erased_rejects_by_source(db: Connection, dts: Sequence[str]) -> Counter[tuple[str, str]]:
    """The totals by day and source, of the files that are still in the ledger."""
    names = {_name(dt): dt for dt in dts}
    totals: Counter[tuple[str, str]] = Counter()
    for row in db.execute(select(marks).where(marks.c.name.in_(names))).all():
        dt, counts = names[row.name], json.loads(row.value)
        for file in db.execute(select(tallies.c.file_id, tallies.c.source).filter_by(dt=dt)):
            totals[dt, file.source] += counts.get(str(file.file_id), 0)
    return totals


def _name(dt: str) -> str:
    return f"erased rejects {dt}"
