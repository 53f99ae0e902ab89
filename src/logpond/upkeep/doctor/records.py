"""What the catalog says about the warehouse, at one moment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from logpond.catalog import schema
from logpond.catalog.builds import Build, open_builds
from logpond.catalog.days import DayKey, load_days
from logpond.catalog.ledger import SourceCounts, source_counts
from logpond.catalog.partitions import (
    Partition,
    PartitionKey,
    load_moves,
    load_partitions,
    load_replaced,
)
from logpond.landing.plans import BatchOutcome, Plan
from logpond.project import Project


@dataclass(frozen=True)
class OpenLanding:
    plan: Plan
    # The paths of the files that its finished batches have staged.
    staged: frozenset[str]


@dataclass(frozen=True)
class Records:
    partitions: Mapping[PartitionKey, Partition] = field(default_factory=dict)
    # Replaced versions that are still kept.
    replaced: frozenset[str] = frozenset()
    # Partitions that were committed, and whose files or pointers have yet to follow.
    unfinished: frozenset[PartitionKey] = frozenset()
    counts: Sequence[SourceCounts] = ()
    sealed: frozenset[DayKey] = frozenset()
    landings: Sequence[OpenLanding] = ()
    builds: Sequence[Build] = ()
    # Where each committed file that has yet to be moved in is staged, and where it goes.
    moves: Mapping[str, str] = field(default_factory=dict)

    def unsettled(self, later: "Records") -> set[PartitionKey]:
        """The partitions about which nothing that was seen in between can be trusted."""
        keys = self.partitions.keys() | later.partitions.keys()
        changed = {key for key in keys if self.partitions.get(key) != later.partitions.get(key)}
        return changed | self.unfinished | later.unfinished


def read_records(project: Project) -> Records:
    if not project.has_catalog:
        return Records()
    with project.catalog.read() as db:
        days = load_days(db)
        pending = db.execute(select(schema.pending_pointers)).all()
        return Records(
            partitions=load_partitions(db),
            replaced=frozenset(load_replaced(db)),
            unfinished=frozenset((row.table_name, row.dt) for row in pending),
            counts=source_counts(db, (dt for _, dt in days)),
            sealed=frozenset(key for key, day in days.items() if day.sealed),
            landings=_open_landings(db),
            builds=open_builds(db),
            moves=load_moves(db),
        )


def _open_landings(db: Connection) -> list[OpenLanding]:
    landings = []
    for row in db.execute(select(schema.landings)).all():
        query = select(schema.landing_batches.c.outcome).filter_by(landing_id=row.landing_id)
        outcomes = [BatchOutcome(**batch.outcome) for batch in db.execute(query) if batch.outcome]
        staged = frozenset(file.path for outcome in outcomes for file in outcome.staged)
        landings.append(OpenLanding(Plan(**row.plan), staged))
    return landings
