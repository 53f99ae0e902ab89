"""When each source last delivered a record, and the newest event among its records."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection

from logpond.catalog.database import Record, mark, remove, set_mark
from logpond.catalog.ledger import Content
from logpond.catalog.partitions import StagedFile
from logpond.catalog.schema import marks
from logpond.warehouse.tables import REJECTS

_ARRIVAL = "last record of "
# Monitoring keeps this one. It is named here so that it follows a source's rows.
SILENCE = "silence of "


class Arrival(Record):
    """Earlier releases kept none of this, so a source may have rows and no arrival."""

    arrived_at: float | None = None
    newest_event: float | None = None
    # With no arrival, silence is counted from here.
    awaited_since: float | None = None


def load_arrival(db: Connection, source: str) -> Arrival:
    return Arrival.model_validate_json(mark(db, _ARRIVAL + source) or "{}")


def save_arrival(db: Connection, source: str, arrival: Arrival) -> None:
    set_mark(db, _ARRIVAL + source, arrival.model_dump_json())


def note_arrival(
    db: Connection,
    source: str,
    staged: Sequence[StagedFile],
    grown: Iterable[Content],
    *,
    is_redo: bool,
) -> None:
    files = [each for each in staged if each.table_name != REJECTS.qualified]
    read_again = sum(tally.rows_landed for each in grown for tally in each.ending.unsettled)
    if sum(each.file.rows for each in files) <= read_again:
        return
    known, now = load_arrival(db, source), time.time()
    newest = max((each.newest_event for each in files if each.newest_event), default=None)
    if not is_redo:
        newest = max(newest or now, known.newest_event or 0)
        save_arrival(db, source, Arrival(arrived_at=now, newest_event=newest))
    elif newest:
        # A redo also lands the files that are new, and no record arrives before it happens.
        arrived_at = known.arrived_at and max(known.arrived_at, newest)
        save_arrival(db, source, known.changed(arrived_at=arrived_at, newest_event=newest))


def forget_arrivals(db: Connection, source: str) -> None:
    remove(db, marks, [{"name": prefix + source} for prefix in (_ARRIVAL, SILENCE)])


def move_arrivals(db: Connection, old: str, new: str) -> None:
    forget_arrivals(db, new)
    for prefix in (_ARRIVAL, SILENCE):
        db.execute(marks.update().filter_by(name=prefix + old).values(name=prefix + new))
