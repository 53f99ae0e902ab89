"""Landing Kafka's messages: rows, tallies and offsets in the transaction that files use."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from uuid import uuid4

import polars as pl

from logpond.base.days import shift
from logpond.catalog import ledger, schema
from logpond.catalog.database import remove, take_numbers
from logpond.catalog.leases import Lease
from logpond.catalog.partitions import DataFile, StagedFile
from logpond.config.project import Source
from logpond.landing.commit import Delta, committing
from logpond.landing.forgotten import Forgotten, screened
from logpond.landing.kafka.messages import LineBuffer, message_address
from logpond.landing.kafka.offsets import LandedOffsets, Offsets, Spans
from logpond.landing.line_counts import tally, with_days
from logpond.landing.plans import LandedMessages
from logpond.landing.reports import LandingReport
from logpond.landing.writer import DayWriter
from logpond.parsing.parser import IS_RECORD
from logpond.warehouse.change import Change
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.sync import STAGING, hold_warehouse
from logpond.warehouse.tables import REJECTS, landed_table

SMALL_ROWS = 250_000
FEWEST_TO_MERGE = 10
MOST_TO_MERGE = 120


class Landing:
    """Buffers of lines, staged for one transaction. Each is one file to the ledger."""

    def __init__(self, project: HasWarehouse, marks: LandedOffsets) -> None:
        self._project = project
        self._marks = marks
        self._source = project.source(marks.source)
        self.folder = f"{STAGING}/stream-{uuid4().hex}"
        with project.catalog.read() as db:
            self.before = marks.load(db)
        self.after = dict(self.before)
        self.replaced: Sequence[int] = ()
        self.staged: list[StagedFile] = []
        self.spans: dict[int, Spans] = {}
        self.landed: dict[int, LandedMessages] = {}

    def take_back(self, file_ids: Sequence[int], starts: Offsets) -> None:
        """Replace these landings with the buffers that follow, which begin at `starts`."""
        self.replaced = file_ids
        self.after |= starts

    def cancel(self) -> None:
        self.after, self.replaced = dict(self.before), ()

    def add(
        self, haul: LineBuffer, count: Callable[[pl.DataFrame], None] = lambda lines: None
    ) -> None:
        """`count` is shown each line's day, partition and offset."""
        haul = haul.beyond(self.after)
        self.after |= {partition: span.stop for partition, span in haul.spans.items()}
        if not haul.frames:
            return
        with self._project.catalog.write() as db:
            file_id = take_numbers(db, "file")
        parsed = screened(pl.concat(haul.frames), self._source, Forgotten.everyone(self._project))
        records, others = _accounted(parsed, file_id)
        rejects = others.filter(pl.col("outcome") == "rejected").with_columns(
            file=message_address(self._source), line_no="line_in_message"
        )
        self._stage(records, rejects, f"{self.folder}/{file_id}")
        counted = ("file_id", "dt", "outcome", "partition", "offset")
        lines = pl.concat([records.select(counted), others.select(counted)])
        count(lines)
        examples = rejects.head(1).select(pl.format("{}, line {}: {}", "file", "line_no", "reason"))
        self.spans[file_id] = haul.spans
        self.landed[file_id] = LandedMessages(
            count=lines.n_unique(["partition", "offset"]),
            tallies=tally(lines),
            first_reject=examples.item() if len(examples) else None,
        )

    def _stage(self, records: pl.DataFrame, rejects: pl.DataFrame, folder: str) -> None:
        source = self._source
        tables = landed_table(source.format.dataset, source.dataset), REJECTS
        with self._project.storage.writing(folder) as local:
            for table, rows in zip(tables, (records, rejects), strict=True):
                with closing(DayWriter(table, source.name, local)) as writer:
                    writer.add(rows)
                    self.staged += writer.finish(folder, ())


@contextmanager
def landing(
    project: HasWarehouse, marks: LandedOffsets, report: LandingReport
) -> Iterator[Landing]:
    """Land the buffers that the block adds, all or none.

    The warehouse is held throughout. So nobody sweeps the staged files, and file ids rise in the
    order of their commits, which a build's pins rely on.
    """
    source = project.source(marks.source)
    with hold_warehouse(project) as warehouse:
        staging = Landing(project, marks)
        yield staging
        if staging.after == staging.before and not staging.replaced:
            return
        tallies = {file_id: each.tallies for file_id, each in staging.landed.items()}
        dts = {each.dt for by_day in tallies.values() for each in by_day}
        delta = Delta(
            source.format.dataset, staging.staged, dts, list(tallies), replaced=staging.replaced
        )
        with committing(project, warehouse, source.name, delta, report) as db:
            for partition, old in staging.before.items():
                if staging.after[partition] != old:
                    marks.move(db, partition, old, staging.after[partition])
            remove(
                db, schema.kafka_landings, [{"file_id": file_id} for file_id in staging.replaced]
            )
            for file_id, spans in staging.spans.items():
                marks.note_landing(db, file_id, spans)
            ledger.add_tallies(db, source.name, delta.dataset, tallies, dedupe=source.format.dedupe)
        report.messages += staging.landed.values()
        compact(project, warehouse, source, dts)
        project.storage.delete(staging.folder)


def _accounted(lines: pl.DataFrame, file_id: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The records and the other lines, each with a day, and numbered as the lines of one file."""
    place = pl.col("partition", "offset", "line_no")
    # The records of one line share its number.
    starts_line = pl.any_horizontal(place.ne_missing(place.shift()))
    numbered = lines.with_columns(
        line_in_message="line_no",
        line_no=starts_line.cast(pl.Int64).cum_sum(),
        file_id=pl.lit(file_id, pl.Int64),
    )
    records, others = numbered.filter(IS_RECORD), numbered.filter(~IS_RECORD)
    if others.is_empty():
        return records, others
    # A line's neighbours are those in its own partition.
    in_partition = {"file_id": pl.col("partition"), "line_no": pl.col("offset")}
    dated = with_days(
        others.with_columns(**in_partition, number="line_no"), records.select("dt", **in_partition)
    )
    return records, dated.with_columns(file_id=pl.lit(file_id, pl.Int64), line_no="number")


def compact(project: HasWarehouse, warehouse: Lease, source: Source, dts: Collection[str]) -> None:
    """Merge where it is due on these days, and on those before them that the stream has left.

    Frequent landings leave small files. A merge gives the day a new folder, and on HDFS that copies
    its other files. So the more files a day has, the more small ones it waits for: landing every
    minute makes about 17 merges a day.
    """
    days = {*dts, *(shift(dt, -1) for dt in dts)}
    change, is_due = Change(project, warehouse, days), False
    for name in (f"landed.{source.format.dataset}", REJECTS.qualified):
        for partition in filter(None, (change.partition(name, dt) for dt in days)):
            own = [file for file in partition.files if file.source == source.name]
            layout = project.tables[name].layout
            if small := due_to_merge(own, layout, is_growing=partition.dt in dts):
                change.merge(partition, [small])
                is_due = True
    if is_due:
        with change.commit():
            pass


def due_to_merge(files: Sequence[DataFile], layout: str, *, is_growing: bool) -> list[DataFile]:
    """A merged file is left alone, so that each row is written again at most once."""
    small = [f for f in files if f.rows < SMALL_ROWS and f.layout == layout and not f.merged]
    patience = FEWEST_TO_MERGE * (1 + (len(files) - len(small)) * is_growing)
    return small if len(small) >= min(patience, MOST_TO_MERGE) else []
