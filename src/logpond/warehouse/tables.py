"""The warehouse's tables. Landed columns come from datasets, and marts' from their dbt YAML."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from logpond.base.fingerprints import fingerprint
from logpond.config.datasets import Column, Dataset, Identity


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    # Without `dt`, which names a partition's folder and is not stored in its files.
    columns: tuple[Column, ...]
    description: str = ""
    # None for a table that every dataset contributes to.
    dataset: str | None = None
    # Whether its model asks for each file's rows to be stored in some order.
    is_sorted: bool = False
    # Whether only sources with `role: site` feed it.
    is_for_sites: bool = False
    # For a derived mart: how many days before its own each of its days reads.
    lookback: int | None = None
    # Whether its columns are those that its query selects. It has none until it is first built.
    is_inferred: bool = False

    @property
    def qualified(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def column_names(self) -> list[str]:
        return [column.name for column in self.columns]

    def identifying(self, identity: Identity) -> list[str]:
        """The columns that hold a person's id, a device's id or a client's address."""
        return [column.name for column in self.columns if column.identity == identity]

    @property
    def layout(self) -> str:
        return fingerprint([(column.name, column.type) for column in self.columns])[:8]


_SOURCE = Column(name="source", description="The source's name in logpond.yml.")
_FILE_ID = Column(name="file_id", type="bigint", description="The file's entry in the ledger.")
_LINE_NO = Column(name="line_no", type="bigint", description="The line in the file, from 1.")

LANDED_FIRST = (
    Column(name="event_time", type="timestamp", description="When it happened, in UTC."),
    Column(name="local_time", type="timestamp", description="The same, on the warehouse's clock."),
    _SOURCE,
    Column(name="region", description="The source's region setting."),
)
_LANDED_LAST = (
    _FILE_ID,
    _LINE_NO,
    Column(name="line_hash", description="The line's 128-bit XXH3 hash, in hexadecimal."),
)

REJECTS = Table(
    "landed",
    "rejects",
    (
        _SOURCE,
        Column(name="file", description="The file that the line came in."),
        _LINE_NO,
        Column(name="line", description="The line's text, cut short if it is over the limit."),
        Column(name="reason", description="Why it is not a record."),
        _FILE_ID,
    ),
    "One row per bad record.",
)

DAY_STATUS = Table(
    "marts",
    "day_status",
    (
        Column(name="dataset", description="Days pass or fail for each dataset apart."),
        Column(name="state", description="published, stale or failed."),
        Column(
            name="published_at", type="timestamp", description="When it was last published, UTC."
        ),
        Column(name="failed_checks", description="The checks that failed, joined by commas."),
        Column(name="accepted", description="The reason given for publishing in spite of them."),
        Column(name="sealed", type="boolean", description="Whether its landed rows have expired."),
        Column(name="held_up", description="The marts that lack it, since their models broke."),
        Column(name="partial", type="boolean", description="Whether it was built before it ended."),
    ),
    "One row per day and dataset: what an analyst may trust.",
)

DERIVED_STATUS = Table(
    "marts",
    "derived_status",
    (
        Column(name="mart", description="The derived mart, without `marts.`."),
        *(c for c in DAY_STATUS.columns if c.name not in ("dataset", "sealed", "held_up")),
        Column(name="sealed", type="boolean", description="Whether its window has lost days."),
        Column(name="waits_for", description="Why it cannot be built yet."),
    ),
    "One row per day and derived mart: what an analyst may trust.",
)

COLLECTED_PAGES = Table(
    "marts",
    "collected_pages",
    (
        Column(name="template", description="The template's file, without its suffix."),
        Column(name="url", description="The page that it was read from."),
        Column(name="item_no", type="int", description="Its place in that page's list, from 1."),
        Column(name="detail_url", description="The page that a list's item links to."),
        Column(name="site", description="The site's name."),
        Column(name="category", description="What it is about."),
        Column(name="topic", description="A finer subject within the category."),
        Column(name="author", description="Its author or performer."),
        Column(name="fields", description="All of the template's fields, as a JSON object."),
        Column(name="collected_at", type="timestamp", description="When it was read, in UTC."),
        Column(name="record_id", description="The same for as long as its key is."),
    ),
    "One row per record that a template has read, under the day on which it was new or changed.",
)

LOAD_AUDIT = "marts.load_audit"
# Publishing adds it from the ledger, so that a project's own version of the model needs no change.
_WITHDRAWN = Column(name="withdrawn", type="bigint", description="Lines of withdrawn files.")


def _as_published(mart: Table) -> Table:
    if mart.qualified != LOAD_AUDIT or _WITHDRAWN.name in mart.column_names:
        return mart
    return replace(mart, columns=(*mart.columns, _WITHDRAWN))


def as_built(mart: Table) -> Table:
    """A mart without the columns that publishing adds."""
    return replace(mart, columns=tuple(c for c in mart.columns if c is not _WITHDRAWN))


def landed_table(name: str, dataset: Dataset) -> Table:
    columns = (*LANDED_FIRST, *dataset.around(_LANDED_LAST))
    return Table("landed", name, columns, dataset.description, name)


def declared_tables(datasets: Mapping[str, Dataset], models: Iterable[Table]) -> dict[str, Table]:
    tables = [
        *(landed_table(name, dataset) for name, dataset in datasets.items()),
        REJECTS,
        # Before the models, since a project may have had a mart of such a name first.
        DERIVED_STATUS,
        COLLECTED_PAGES,
        *(_as_published(model) for model in models if model.schema == "marts"),
        DAY_STATUS,
    ]
    return {table.qualified: table for table in tables}
