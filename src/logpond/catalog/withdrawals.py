"""The contents that a person has withdrawn.

Each stays in the ledger, so that it is known when it is seen again. It has no rows, and all its
lines count as `withdrawn`.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from logpond.catalog import ledger
from logpond.catalog.database import Record, insert, rows_in, slices
from logpond.catalog.ledger import Content, Tally
from logpond.catalog.schema import contents, earlier_versions, tallies, withdrawals
from logpond.catalog.versions import add_versions, version_of


class WithdrawalRecord(Record):
    by: str
    at: float
    reason: str | None
    # Every name that it was seen under, and the ids that it had as it grew.
    paths: tuple[str, ...]
    file_ids: tuple[int, ...]
    # How many of its lines were rejects.
    rejected: int


def load_withdrawals(db: Connection, source: str) -> dict[int, WithdrawalRecord]:
    query = select(withdrawals).join(contents, contents.c.file_id == withdrawals.c.file_id)
    rows = db.execute(query.where(contents.c.source == source))
    return {row.file_id: WithdrawalRecord(**row.details) for row in rows}


def count_as_withdrawn(
    db: Connection,
    source: str,
    grown: Sequence[Content],
    copies: Iterable[Content],
    record: WithdrawalRecord,
) -> None:
    """Make one withdrawn content of a file's versions, which are in the order that it grew in.

    Only the last version and `copies` stay known. A good replacement may well equal another of
    them, or start with one, and must then land whole.
    """
    file_ids, last = [content.file_id for content in grown], grown[-1]
    lines: Counter[tuple[str, str]] = Counter()
    for by_day in ledger.tallies_of(db, file_ids).values():
        lines.update({key: tally.records_read for key, tally in by_day.items()})
    for some in slices([content.digest for content in grown]):
        of_these = earlier_versions.c.whole_digest.in_(some)
        db.execute(earlier_versions.delete().filter_by(source=source).where(of_these))
    # Their stamps go too, so that the next landing looks again at what these files hold.
    ledger.drop_contents(db, source, file_ids)

    ending = _settled(last).ending.changed(first_records=grown[0].ending.first_records)
    ledger.add_contents(db, source, [last.changed(parent_id=None, ending=ending)])
    add_versions(db, source, (version_of(_settled(c), last.head, last.digest) for c in copies))
    for (dataset, dt), count in lines.items():
        counted = {last.file_id: [Tally(dt=dt, withdrawn=count)]}
        ledger.add_tallies(db, source, dataset, counted, dedupe=False)
    insert(db, withdrawals, [{"file_id": last.file_id, "details": record.stored()}])


def _settled(content: Content) -> Content:
    """If its file grows, none of its lines is read again."""
    ending = content.ending
    after_last = ending.unsettled_from + sum(tally.records_read for tally in ending.unsettled)
    return content.changed(ending=ending.changed(unsettled_from=after_last, unsettled=()))


def withdrawn_elsewhere(
    db: Connection, source: str, dataset: str, dts: Iterable[str]
) -> list[tuple[int, str, str]]:
    """The file id, dataset and day of the withdrawn lines that count in another dataset."""
    query = select(tallies).filter_by(source=source)
    query = query.where(tallies.c.dataset != dataset, tallies.c.withdrawn > 0)
    rows = rows_in(db, query, tallies.c.dt, dts)
    return [(row["file_id"], row["dataset"], row["dt"]) for row in rows]


def move_withdrawn(db: Connection, file_id: int, dt: str, dataset: str) -> None:
    db.execute(tallies.update().filter_by(file_id=file_id, dt=dt).values(dataset=dataset))
