"""Writing `marts.collected_pages` from the catalog. Any run finishes what another began."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, func, select

from logpond.base.days import end_of
from logpond.base.errors import SettingsError
from logpond.catalog.database import mark, set_mark, slices
from logpond.catalog.schema import partitions
from logpond.knowledge.schema import collected_records as records
from logpond.knowledge.schema import instances
from logpond.warehouse.engine import HasWarehouse
from logpond.warehouse.expiry import retention_by_table
from logpond.warehouse.tables import COLLECTED_PAGES

_TABLE = COLLECTED_PAGES.qualified
# Each day's count of records and their latest time, as the mart has them.
_PUBLISHED = "collected_pages"
# A migration sets it where templates had read pages before there was this mart.
_HAS_EARLIER_PAGES = "earlier_template_pages"
_ROWS_PER_FILE = 50_000

_States = dict[str, list[float]]


def publish_records(project: HasWarehouse) -> None:
    """Write the days whose records have changed, or whose partition was lost."""
    if not project.has_catalog or project.tables[_TABLE] != COLLECTED_PAGES:
        return
    _adopt_earlier_pages(project)
    _forget_expired(project)
    with project.catalog.read() as db:
        held, published, present = _held(db), _published(db), _present(db)
    dts = {dt for dt in held if held[dt] != published.get(dt)} | (held.keys() ^ present)
    if not dts:
        return
    from logpond.warehouse.change import change_warehouse
    from logpond.warehouse.sync import add_partitions

    with change_warehouse(project, dts) as change:
        with project.catalog.read() as db:
            held = _held(db)
            states = {dt: state for dt, state in _published(db).items() if dt not in dts}
            states |= {dt: held[dt] for dt in dts if dt in held}
            for dt in dts:
                change.write_rows(COLLECTED_PAGES, dt, _rows(db, dt))
        with change.commit() as db:
            set_mark(db, _PUBLISHED, json.dumps(states))
    add_partitions(project)


def require_own_name(project: HasWarehouse) -> None:
    if project.tables[_TABLE] != COLLECTED_PAGES:
        raise SettingsError(
            f"The records are kept, but a model of the project has the name of {_TABLE}. "
            "Rename that model to have them published."
        )


def _held(db: Connection) -> _States:
    states = select(records.c.dt, func.count(), func.max(records.c.collected_at))
    return {row[0]: [row[1], row[2]] for row in db.execute(states.group_by(records.c.dt))}


def _published(db: Connection) -> _States:
    return dict(json.loads(mark(db, _PUBLISHED) or "{}"))


def _present(db: Connection) -> set[str]:
    return set(db.scalars(select(partitions.c.dt).filter_by(table_name=_TABLE)))


def _rows(db: Connection, dt: str) -> Iterator[list[dict[str, Any]]]:
    query = select(records).filter_by(dt=dt).order_by(records.c.collected_at, records.c.item_no)
    found = db.execute(query.execution_options(yield_per=_ROWS_PER_FILE)).mappings()
    for some in found.partitions():
        yield [{**row, "collected_at": _in_utc(row["collected_at"])} for row in some]


def _in_utc(moment: float) -> datetime:
    return datetime.fromtimestamp(int(moment), UTC).replace(tzinfo=None)


def _forget_expired(project: HasWarehouse) -> None:
    """The days that retention has dropped from the mart must not come back."""
    with project.catalog.read() as db:
        missing = (_published(db).keys() - _present(db)) & _held(db).keys()
    if missing and (kept := retention_by_table(project).get(_TABLE)):
        now, zone = datetime.now(UTC), project.settings.zone
        expired = [dt for dt in missing if now - end_of(dt, zone) >= kept]
        with project.catalog.write() as db:
            for some in slices(expired):
                db.execute(records.delete().where(records.c.dt.in_(some)))


def _adopt_earlier_pages(project: HasWarehouse) -> None:
    with project.catalog.read() as db:
        if not mark(db, _HAS_EARLIER_PAGES):
            return
    from logpond.knowledge.collecting import records as kept

    with project.catalog.write() as db:
        found = {}
        for row in db.execute(select(instances).filter_by(method="template")).all():
            name = Path(row.recogniser).stem
            found[kept.page_id(name, row.url)] = name, row
        known = kept.known_digests(db, found)
        adopted = [
            kept.Collected(
                *(record_id, name, row.url, None, None),
                *(row.category, row.site, row.topic, row.author),
                fields=json.dumps(kept.as_values(row.extra), ensure_ascii=False),
                digest="",
                collected_at=row.crawled_at,
            )
            for record_id, (name, row) in found.items()
            if record_id not in known
        ]
        kept.save_records(db, adopted, project.settings.zone)
        set_mark(db, _HAS_EARLIER_PAGES, "")
