"""The files that a day's lines came from."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from logpond.catalog.database import HasCatalog, rows_in
from logpond.catalog.days import DayKey, load_days
from logpond.catalog.ledger import tallies_of
from logpond.catalog.schema import tallies
from logpond.catalog.withdrawals import WithdrawalRecord
from logpond.landing.lineage import Lineage

# What stands for the path of a source's Kafka messages, which are listed as one file.
MESSAGES = "(Kafka messages)"


@dataclass(frozen=True)
class Withdrawal:
    by: str
    at: float
    reason: str | None


@dataclass(frozen=True)
class DeliveredFile:
    """A file with all that it grew by. The counts are those of one day."""

    file_id: int
    source: str
    dataset: str
    path: str
    rows_landed: int
    rejected: int
    skipped: int
    erased: int
    # Every day that it has lines on.
    days: tuple[str, ...]
    # Whether the last landing saw other content at its path, and this content nowhere else.
    replaced: bool
    withdrawn: Withdrawal | None
    can_withdraw: bool
    # Once it is withdrawn, all its lines count here and the other counts are 0.
    lines_withdrawn: int = 0


def delivered_files(
    project: HasCatalog, dt: str, dataset: str | None = None
) -> list[DeliveredFile]:
    """It reads the catalog, and no source."""
    if not project.has_catalog:
        return []
    with project.catalog.read() as db:
        keys = [key for key in load_days(db, [dt]) if dataset in (None, key[0])]
    files = (file for of_day in files_by_day(project, keys).values() for file in of_day)
    return sorted(files, key=lambda file: (file.source, file.path, file.file_id))


def files_by_day(
    project: HasCatalog, keys: Collection[DayKey]
) -> dict[DayKey, list[DeliveredFile]]:
    found = defaultdict(list)
    file_ids: dict[str, set[int]] = defaultdict(set)
    with project.catalog.read() as db:
        for row in rows_in(db, select(tallies), tallies.c.dt, (dt for _, dt in keys)):
            if (row["dataset"], row["dt"]) in keys:
                file_ids[row["source"]].add(row["file_id"])
        for source, of_source in file_ids.items():
            for key, file in _of_source(db, source, of_source, keys):
                found[key].append(file)
    return dict(found)


def withdrawal_of(record: WithdrawalRecord | None) -> Withdrawal | None:
    return Withdrawal(record.by, record.at, record.reason) if record else None


def _of_source(
    db: Connection, source: str, file_ids: set[int], keys: Collection[DayKey]
) -> Iterator[tuple[DayKey, DeliveredFile]]:
    lineage = Lineage(db, source)
    files = {f.file_ids: f for f in lineage.files() if not file_ids.isdisjoint(f.file_ids)}
    in_files = {file_id for ids in files for file_id in ids}
    messages = tuple(sorted(file_ids - in_files))
    counted = tallies_of(db, file_ids | in_files)
    days = load_days(db, (dt for by_day in counted.values() for _, dt in by_day))
    for ids in filter(None, [*files, messages]):
        file, by_day = files.get(ids), defaultdict(list)
        for key, tally in (each for file_id in ids for each in counted[file_id].items()):
            by_day[key].append(tally)
        own = (key for n in (lineage.own_ids(file) if file else ()) for key in counted[n])
        is_sealed = any(days[key].sealed for key in own if key in days)
        for key in (key for key in by_day if key in keys):
            delivered = DeliveredFile(
                file_id=ids[-1],
                source=source,
                dataset=key[0],
                path=file.path if file else MESSAGES,
                rows_landed=sum(tally.rows_landed for tally in by_day[key]),
                rejected=sum(tally.rejected for tally in by_day[key]),
                skipped=sum(tally.skipped for tally in by_day[key]),
                erased=sum(tally.erased for tally in by_day[key]),
                days=tuple(sorted({dt for _, dt in by_day})),
                replaced=file is not None and lineage.is_replaced(file),
                withdrawn=withdrawal_of(file.withdrawal if file else None),
                can_withdraw=file is not None and not (file.withdrawal or is_sealed),
                lines_withdrawn=sum(tally.withdrawn for tally in by_day[key]),
            )
            yield key, delivered
