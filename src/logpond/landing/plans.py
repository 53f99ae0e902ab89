"""A landing's plan and its batches' outcomes, as the catalog keeps them between the steps."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection, select

from logpond.base.errors import LogpondError
from logpond.catalog import schema
from logpond.catalog.database import Record
from logpond.catalog.ledger import Content, Delivery, Tally
from logpond.catalog.partitions import StagedFile


class LandedParts(Record):
    """What has already landed of a file that holds others whole."""

    # The first and last line of each stretch.
    lines: tuple[tuple[int, int], ...]
    paths: tuple[str, ...]
    # The contents whose last line goes on in this file.
    torn: tuple[Content, ...]


class PlannedFile(Record):
    file_id: int
    path: str
    stamp: int
    size: int
    head: str
    # The length and digest of what planning read. Landing checks that the file still starts so.
    seen: tuple[int, str]
    # Whether that was all of it. If so, landing stops there, even if the file has grown since.
    seen_whole: bool
    # The day for lines that neither have a time nor a good record near them.
    fallback_day: str
    parent: Content | None
    parts: LandedParts | None = None

    @property
    def first_line(self) -> int:
        return self.parent.ending.unsettled_from if self.parent else 1

    @property
    def after_landed(self) -> int:
        """The line after the last one that belongs to another content."""
        return self.parts.lines[-1][1] + 1 if self.parts else self.first_line

    def unlanded(self, lines: range) -> Iterator[range]:
        """The stretches of these lines that are in none of its parts."""
        start = lines.start
        for first, last in self.parts.lines if self.parts else ():
            if before := range(start, min(first, lines.stop)):
                yield before
            start = max(start, first, last + 1)
        if rest := range(start, lines.stop):
            yield rest


class Repeat(Record):
    delivery: Delivery
    original: str
    # Whether the original is landed by this same plan, and so might yet fail.
    of_new_file: bool


class Plan(Record):
    landing_id: int
    source: str
    # A plan made under other settings is dropped, so that one landing never mixes the two.
    settings: str
    batches: int
    total_bytes: int
    repeats: tuple[Repeat, ...]
    empty: tuple[Delivery, ...]
    has_deferred: bool
    # For a redo: the contents that it takes out, the files that it can no longer read, and
    # those whose rows go because they are excluded.
    replaced: tuple[int, ...] = ()
    kept: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    # And the files that it leaves, because their lines would move to or from a sealed day.
    beside_sealed: tuple[str, ...] = ()

    @property
    def folder(self) -> str:
        return f"_staging/landing-{self.landing_id}"


def load_plan(db: Connection, source: str) -> Plan | None:
    stored = db.scalar(select(schema.landings.c.plan).filter_by(source=source))
    return Plan(**stored) if stored else None


def drop_plan(db: Connection, plan: Plan) -> None:
    for table in (schema.landing_batches, schema.landings):
        db.execute(table.delete().where(table.c.landing_id == plan.landing_id))


def drop_open_plan(db: Connection, source: str) -> None:
    if plan := load_plan(db, source):
        drop_plan(db, plan)


def drop_all_plans(db: Connection) -> None:
    for table in (schema.landing_batches, schema.landings):
        db.execute(table.delete())


def confirm_plan(db: Connection, plan: Plan) -> None:
    """A plan that was dropped may have lost its staged files, or have staged an erased person."""
    if not db.execute(select(schema.landings).filter_by(landing_id=plan.landing_id)).first():
        raise LogpondError("The landing was cancelled meanwhile. Nothing is lost: run again.")


class RejectExample(Record):
    line_no: int
    reason: str


class LandedFile(Record):
    content: Content
    stamp: int
    tallies: tuple[Tally, ...]
    first_reject: RejectExample | None
    parent: Content | None
    parts: LandedParts | None = None

    @property
    def continues(self) -> tuple[Content, ...]:
        """The contents whose unsettled lines it has read again."""
        return (self.parent,) if self.parent else self.parts.torn if self.parts else ()

    @property
    def rejected(self) -> int:
        return sum(tally.rejected for tally in self.tallies)

    @property
    def has_record(self) -> bool:
        return bool(self.content.ending.anchor or self.parts) or any(
            tally.good_records for tally in self.tallies
        )


class LandedMessages(Record):
    """What one landing took from a Kafka topic."""

    count: int
    tallies: tuple[Tally, ...]
    # Where it is, and why.
    first_reject: str | None


class BatchOutcome(Record):
    # A landing packs these while it stages its other batches.
    files: Sequence[LandedFile]
    staged: tuple[StagedFile, ...]
    problems: tuple[str, ...]
    # Whether every planned file was read.
    complete: bool
