"""The content ledger: what each source has delivered, and what became of every line."""

from collections.abc import Container, Iterable, Mapping, Sequence, Set
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, select

from logpond.catalog.database import VALUES_PER_QUERY, Record, insert, put, remove, rows_in, slices
from logpond.catalog.erased_rejects import add_erased_rejects, erased_rejects_by_source
from logpond.catalog.schema import contents, deliveries, tallies, withdrawals

COUNTS = ("rows_landed", "rejected", "skipped", "erased", "withdrawn")


class Tally(Record):
    """What became of one file's records on one day."""

    dt: str
    rows_landed: int = 0
    rejected: int = 0
    skipped: int = 0
    erased: int = 0
    # Those of the erased lines that were rejects.
    erased_rejects: int = 0
    withdrawn: int = 0

    @property
    def records_read(self) -> int:
        return self.rows_landed + self.rejected + self.skipped + self.erased + self.withdrawn

    @property
    def good_records(self) -> int:
        """Those that landed, or would have but for erasure."""
        return self.rows_landed + self.erased - self.erased_rejects


class Anchor(Record):
    """A good record, which lends its day to the undated lines near it."""

    line_no: int
    dt: str


class Ending(Record):
    """How a content ends, for the day that its file grows.

    The last lines are *unsettled* when more text could change their meaning: a line with no
    newline may be continued, and an undated line may find a nearer good record. Growth takes
    them back and reads them again.
    """

    unsettled_from: int
    unsettled: tuple[Tally, ...] = ()
    anchor: Anchor | None = None
    # The `line_hash` of its first records, by which it is noticed inside another file.
    first_records: tuple[str, ...] = ()
    # Whether it holds other contents whole, and so has only the lines between them.
    joined: bool = False


class Content(Record):
    """A distinct text. One that grew from `parent_id` holds only the lines after its parent's."""

    file_id: int
    path: str
    head: str
    length: int
    digest: str
    parent_id: int | None
    ending: Ending
    continued: bool = False

    @property
    def identity(self) -> tuple[int, str]:
        return self.length, self.digest


class Delivery(Record):
    stamp: int
    path: str
    file_id: int | None


class SourceCounts(Tally):
    """The ledger's totals for one source and day."""

    source: str
    dataset: str
    recordless_files: int = 0
    last_file_id: int = 0
    dedupe: bool = False


def seen_stamps(db: Connection, source: str) -> set[int]:
    """A file that is put back as it once was is looked at again, to know what its path holds."""
    return set(db.scalars(select(deliveries.c.stamp).filter_by(source=source, superseded=False)))


def all_contents(db: Connection, source: str) -> list[Content]:
    return contents_with_heads(db, source, None)


def contents_with_heads(db: Connection, source: str, heads: Iterable[str] | None) -> list[Content]:
    query = select(contents).where(contents.c.source == source)
    return [Content(**row) for row in rows_in(db, query, contents.c.head, heads)]


def contents_by_id(db: Connection, file_ids: Iterable[int]) -> list[Content]:
    """In the order that they landed in."""
    rows = rows_in(db, select(contents), contents.c.file_id, file_ids)
    return sorted((Content(**row) for row in rows), key=lambda content: content.file_id)


def contents_on(db: Connection, source: str, dts: Iterable[str]) -> list[tuple[Content, set[str]]]:
    """The contents that have rows on these days, each with all the days that it has rows on."""
    with_rows = select(tallies.c.file_id).where(tallies.c.rows_landed > 0).filter_by(source=source)
    days = tallies_of(db, {row["file_id"] for row in rows_in(db, with_rows, tallies.c.dt, dts)})
    found = (Content(**row) for row in rows_in(db, select(contents), contents.c.file_id, days))
    return [
        (content, {dt for (_, dt), tally in days[content.file_id].items() if tally.rows_landed})
        for content in found
    ]


def tallies_of(db: Connection, file_ids: Iterable[int]) -> dict[int, dict[tuple[str, str], Tally]]:
    """For each of these contents, its tally on each dataset and day."""
    found: dict[int, dict[tuple[str, str], Tally]] = {file_id: {} for file_id in file_ids}
    for row in rows_in(db, select(tallies), tallies.c.file_id, found):
        found[row["file_id"]][row["dataset"], row["dt"]] = Tally(**row)
    return found


def unsettled_contents(db: Connection, source: str, last_id: int) -> list[Content]:
    """The contents up to `last_id` whose last lines would be taken back if their file grew."""
    query = select(contents).filter_by(source=source, continued=False)
    has_any = contents.c.ending["unsettled", 0, "dt"].as_string().is_not(None)
    rows = db.execute(query.where(contents.c.file_id <= last_id, has_any)).mappings()
    return [Content(**row) for row in rows]


def set_identity(db: Connection, file_id: int, head: str, length: int, digest: str) -> None:
    identity = {"head": head, "length": length, "digest": digest}
    db.execute(contents.update().filter_by(file_id=file_id).values(identity))


def has_delivered(db: Connection, source: str, folder: str) -> bool:
    """Whether the source has had a file whose path starts with `folder`."""
    is_below = deliveries.c.path.startswith(folder, autoescape=True)
    query = select(deliveries.c.stamp).filter_by(source=source).where(is_below)
    return db.scalar(query.limit(1)) is not None


def add_contents(db: Connection, source: str, added: Iterable[Content]) -> None:
    insert(db, contents, [content.stored() | {"source": source} for content in added])


def add_deliveries(db: Connection, source: str, added: Iterable[Delivery]) -> None:
    added = list(added)
    supersede_deliveries(db, source, {delivery.path for delivery in added})
    for some in slices(added):
        put_deliveries(db, source, some)


def supersede_deliveries(db: Connection, source: str, paths: Set[str]) -> None:
    """Note that something else has been seen at these paths."""
    latest = deliveries.update().filter_by(superseded=False).values(superseded=True)
    for condition in _deliveries_with(db, source, deliveries.c.path, paths):
        db.execute(latest.where(condition))


def put_deliveries(db: Connection, source: str, added: Iterable[Delivery]) -> None:
    """Their paths' earlier deliveries must have been superseded."""
    put(db, deliveries, [each.stored() | {"source": source, "superseded": False} for each in added])


def _deliveries_with(
    db: Connection, source: str, column: ColumnElement[Any], values: Set[Any]
) -> list[ColumnElement[bool]]:
    """Conditions that together match the source's deliveries with one of `values`.

    Only the stamp has an index. So where the values fill several queries, each of which would read
    all the source's deliveries, these are read once and matched here.
    """
    of_source, wanted = deliveries.c.source == source, list(values)
    if len(wanted) > VALUES_PER_QUERY:
        rows = db.execute(select(deliveries.c.stamp, column).where(of_source))
        column, wanted = deliveries.c.stamp, [stamp for stamp, value in rows if value in values]
    return [of_source & column.in_(some) for some in slices(wanted)]


def add_tallies(
    db: Connection,
    source: str,
    dataset: str,
    counted: Mapping[int, Sequence[Tally]],
    *,
    dedupe: bool,
    recordless: Container[int] = (),
) -> None:
    """Count the lines of each file id. `recordless` are those with lines but no record."""
    shared = {"source": source, "dataset": dataset, "dedupe": dedupe}
    rows = [
        tally.stored() | shared | {"file_id": file_id, "recordless": file_id in recordless}
        for file_id, by_day in counted.items()
        for tally in by_day
    ]
    insert(db, tallies, rows)
    for row in rows:
        add_erased_rejects(db, row["dt"], {row["file_id"]: row["erased_rejects"]})


def take_back_ending(db: Connection, content: Content) -> None:
    """Uncount the unsettled lines of a content whose file has grown."""
    db.execute(contents.update().where(contents.c.file_id == content.file_id), {"continued": True})
    of_file = tallies.c.file_id == content.file_id
    for tally in content.ending.unsettled:
        less = {name: tallies.c[name] - getattr(tally, name) for name in COUNTS}
        db.execute(tallies.update().where(of_file, tallies.c.dt == tally.dt).values(less))
        add_erased_rejects(db, tally.dt, {content.file_id: -tally.erased_rejects})
    db.execute(tallies.delete().where(of_file, *(tallies.c[name] == 0 for name in COUNTS)))


def days_of(db: Connection, file_ids: Sequence[int]) -> set[tuple[str, str]]:
    """The datasets and days that these contents have lines on."""
    query = select(tallies.c.dataset, tallies.c.dt).distinct()
    return {(row["dataset"], row["dt"]) for row in rows_in(db, query, tallies.c.file_id, file_ids)}


def file_ids_on(db: Connection, source: str, dt: str) -> set[int]:
    """Those that were withdrawn have no rows, and are left out."""
    query = select(tallies.c.file_id).filter_by(source=source, dt=dt, withdrawn=0)
    return set(db.scalars(query))


def all_file_ids(db: Connection, source: str) -> set[int]:
    """A Kafka landing has tallies and no content, and a content may have no tallies left."""
    queries = (select(table.c.file_id).filter_by(source=source) for table in (contents, tallies))
    return {row.file_id for query in queries for row in db.execute(query)}


def in_other_datasets(
    db: Connection, source: str, dataset: str, dts: Iterable[str]
) -> list[tuple[int, str]]:
    """The file id and day of the source's lines on these days that are not in `dataset`."""
    query = select(tallies).where(tallies.c.source == source, tallies.c.dataset != dataset)
    return [(row["file_id"], row["dt"]) for row in rows_in(db, query, tallies.c.dt, dts)]


def lines_by_file(
    db: Connection, keys: Iterable[tuple[str, str]]
) -> dict[tuple[str, str], dict[int, int]]:
    """For each dataset and day, how many lines each content has on it."""
    query = select(tallies)
    return {
        (dataset, dt): {
            row["file_id"]: Tally(**row).records_read
            for row in db.execute(query.filter_by(dataset=dataset, dt=dt)).mappings()
        }
        for dataset, dt in keys
    }


def drop_contents(db: Connection, source: str, file_ids: Sequence[int]) -> None:
    """Forget these contents, so that their files are new again."""
    for table in (contents, withdrawals):
        remove(db, table, [{"file_id": file_id} for file_id in file_ids])
    for some in slices(file_ids):
        db.execute(tallies.delete().where(tallies.c.file_id.in_(some)))
    for condition in _deliveries_with(db, source, deliveries.c.file_id, set(file_ids)):
        db.execute(deliveries.delete().where(condition))


def source_counts(db: Connection, days: Iterable[str]) -> list[SourceCounts]:
    keys = (tallies.c.dt, tallies.c.source, tallies.c.dataset)
    query = select(
        *keys,
        *(func.sum(tallies.c[name]).label(name) for name in COUNTS),
        func.sum(case((tallies.c.recordless, 1), else_=0)).label("recordless_files"),
        func.max(tallies.c.file_id).label("last_file_id"),
        func.max(case((tallies.c.dedupe, 1), else_=0)).label("dedupe"),
    )
    query = query.group_by(*keys).order_by(*keys)
    rows = list(rows_in(db, query, tallies.c.dt, days))
    erased = erased_rejects_by_source(db, (row["dt"] for row in rows))
    return [SourceCounts(**row, erased_rejects=erased[row["dt"], row["source"]]) for row in rows]
