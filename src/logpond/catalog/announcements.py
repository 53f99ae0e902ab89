"""Which published versions Airflow has been told of."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, select

from logpond.catalog.database import put
from logpond.catalog.days import load_days
from logpond.catalog.schema import marks

_MARK = "announced:"


def unannounced(db: Connection) -> list[tuple[str, str, int]]:
    """Each as its dataset, its day and the build that published it."""
    rows = db.execute(select(marks).where(marks.c.name.startswith(_MARK)))
    announced = {row.name: int(row.value) for row in rows}
    return [
        (*day.key, day.publication.build)
        for day in load_days(db).values()
        if day.publication and day.publication.build != announced.get(_mark(*day.key))
    ]


def note_announced(db: Connection, versions: Iterable[Sequence[Any]]) -> None:
    put(db, marks, [{"name": _mark(name, dt), "value": str(build)} for name, dt, build in versions])


def _mark(dataset: str, dt: str) -> str:
    return f"{_MARK}{dataset}:{dt}"
