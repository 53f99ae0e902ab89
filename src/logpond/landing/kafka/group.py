"""The consumer group: its name, and what its members tell `logpond status`."""

import time
from collections.abc import Mapping
from uuid import uuid4

from sqlalchemy import Connection, select

from logpond.catalog.database import Catalog, HasCatalog, mark, put, set_mark
from logpond.catalog.schema import kafka_consumers
from logpond.config.project import HasSettings

REPORT_SECONDS = 5.0
# A member that has not reported for this long was killed.
SILENT_SECONDS = 6 * REPORT_SECONDS

_GROUP_MARK = "consumer_group"


def group_prefix(project: HasSettings) -> str:
    return project.settings.stream.group or "logpond"


def known_group(project: HasSettings, db: Connection, source: str) -> str | None:
    """By default the catalog's own, or two projects would each land half of a shared topic."""
    prefix = project.settings.stream.group or mark(db, _GROUP_MARK)
    return prefix and f"{prefix}.{source}"


def name_group(project: HasCatalog, source: str) -> str:
    with project.catalog.write() as db:
        while (name := known_group(project, db, source)) is None:
            set_mark(db, _GROUP_MARK, f"logpond.{uuid4().hex[:8]}")
    return name


def report_rates(catalog: Catalog, member: str, rates: Mapping[str, float]) -> None:
    """Say that `member` is alive, and how many messages a second it reads from each source."""
    now = time.time()
    rows = [
        {"source": source, "member": member, "rate": rate, "seen_at": now}
        for source, rate in rates.items()
    ]
    with catalog.write() as db:
        db.execute(kafka_consumers.delete().where(kafka_consumers.c.seen_at < now - SILENT_SECONDS))
        put(db, kafka_consumers, rows)


def report_leaving(catalog: Catalog, member: str) -> None:
    with catalog.write() as db:
        db.execute(kafka_consumers.delete().filter_by(member=member))


def member_rates(db: Connection, source: str) -> list[float]:
    is_alive = kafka_consumers.c.seen_at >= time.time() - SILENT_SECONDS
    return list(db.scalars(select(kafka_consumers.c.rate).filter_by(source=source).where(is_alive)))
