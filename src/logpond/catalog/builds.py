"""Builds in progress. A build's row goes when it is published or abandoned."""

import time
from typing import Any, Self

from pydantic import Field
from sqlalchemy import Connection, select

from logpond.base.errors import LogpondError
from logpond.catalog.database import Record
from logpond.catalog.days import DayKey, Origin
from logpond.catalog.derived import DerivedMart
from logpond.catalog.leases import Holder
from logpond.catalog.ledger import SourceCounts
from logpond.catalog.partitions import Partition
from logpond.catalog.schema import builds

# A build run as Airflow tasks has no one process to watch. It is given up after this long idle.
IDLE_BUILD_SECONDS = 48 * 3600


class PinnedDay(Record):
    dataset: str
    dt: str
    landed_version: int
    # For its `Publication`.
    built_with: str | None = None
    erasures: int = 0
    partial: bool = False


class PinnedCounts(SourceCounts):
    required: bool
    # The source's mean rows over the week before, if it has that history and the day has ended.
    usual_rows: float | None


class HeldUp(Record):
    reason: str
    # Its dataset, if the model is a mart.
    mart_of: str | None


class Pins(Record):
    """Everything that a build depends on, as it stood at one moment."""

    days: tuple[PinnedDay, ...]
    counts: tuple[PinnedCounts, ...]
    partitions: tuple[Partition, ...]
    # By dataset.
    reference_versions: dict[str, dict[str, int]] = Field(default_factory=dict)
    variables: dict[str, Any] = Field(default_factory=dict)
    settings: str
    # The sources that the site models read. None if those models are left out.
    site_sources: tuple[str, ...] | None = None
    accept: str | None = None
    origin: Origin | None = None
    # Datasets whose models broke, with the reason. Their days stay as they were.
    broken: dict[str, str] = Field(default_factory=dict)
    # Models that are left out. Their datasets are published without them.
    held_up: dict[str, HeldUp] = Field(default_factory=dict)
    # What the models whose YAML gives no columns turned out to select.
    columns: dict[str, dict[str, str]] = Field(default_factory=dict)
    # For a build that `logpond dbt` works in, which is never published: a digest of its inputs.
    development: str | None = None
    # Nor is one that `logpond diff` compares.
    is_for_diff: bool = False
    # In a build of derived marts, what each reads. `partitions` are then those of published marts.
    derived: tuple[DerivedMart, ...] = ()


class Build(Record):
    number: int
    pins: Pins
    # The one process that runs all steps. None when they are separate Airflow tasks.
    holder: Holder | None
    validated: bool = False
    started_at: float
    touched_at: float

    @property
    def folder(self) -> str:
        return f"_builds/{self.number}"

    @property
    def tables_folder(self) -> str:
        return f"{self.folder}/tables"

    @property
    def is_abandoned(self) -> bool:
        is_dead = self.holder is not None and self.holder.is_dead()
        return is_dead or time.time() - self.touched_at > IDLE_BUILD_SECONDS

    def with_broken(self, reasons: dict[str, str]) -> Self:
        return self.changed(pins=self.pins.changed(broken=self.pins.broken | reasons))

    @property
    def days(self) -> list[PinnedDay]:
        return [day for day in self.pins.days if day.dataset not in self.pins.broken]

    @property
    def keys(self) -> set[DayKey]:
        return {(day.dataset, day.dt) for day in self.days}

    @property
    def datasets(self) -> list[str]:
        return sorted({day.dataset for day in self.days})


def open_builds(db: Connection) -> list[Build]:
    return [Build(**row) for row in db.execute(select(builds)).mappings()]


def load_build(db: Connection, number: int) -> Build:
    row = db.execute(select(builds).where(builds.c.number == number)).mappings().first()
    if row is None:
        raise LogpondError(
            f"Build {number} is already finished, abandoned, or cancelled by an erasure. In "
            "Airflow, clear `plan_builds`. On the command line, run again."
        )
    return Build(**row)


def update_build(db: Connection, build: Build) -> None:
    """Save progress. A build that was closed meanwhile stays closed."""
    values = build.changed(touched_at=time.time()).stored()
    db.execute(builds.update().where(builds.c.number == build.number), values)


def close_build(db: Connection, number: int) -> None:
    db.execute(builds.delete().where(builds.c.number == number))
