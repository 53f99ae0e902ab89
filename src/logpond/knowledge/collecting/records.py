"""The records that templates have read, as the catalog keeps them."""

import json
import time
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, func, select

from logpond.base.days import local_day
from logpond.base.fingerprints import fingerprint
from logpond.catalog.database import put, rows_in
from logpond.knowledge.recognise.field_spec import OF_THE_PAGE, in_long_form
from logpond.knowledge.recognise.templates import Fields, Record, Template
from logpond.knowledge.schema import collected_records as records

Value = str | list[str] | None


@dataclass(frozen=True)
class Collected:
    record_id: str
    template: str
    url: str
    item_no: int | None
    detail_url: str | None
    category: str | None
    site: str | None
    topic: str | None
    author: str | None
    fields: str
    digest: str
    """Changes with what it says, but not with where or when it was read."""
    collected_at: float


def as_values(fields: Fields) -> dict[str, Value]:
    """One value as text, several as a list, and none as null."""
    return {
        name: list(values) if len(values) > 1 else values[0] if values else None
        for name, values in fields.items()
    }


class Identities:
    """Names one run's records so that a later run gives the same records the same names."""

    def __init__(self, name: str, template: Template) -> None:
        self._name, self._template, spec = name, template, template.spec
        kinds = {name: in_long_form(field).kind for name, field in spec.all_fields.items()}
        # An item stays the same when it moves down to another page.
        passing = OF_THE_PAGE if spec.items else ("time",)
        self._lasting = [name for name in kinds if kinds[name] not in passing]
        self._alike: Counter[str] = Counter()

    def content(self, record: Record) -> str:
        """Without the fields' names, so that renaming one makes no record new."""
        found = record.fields
        return fingerprint(record.detail_url, [found[n] for n in self._lasting if n in found])

    def by_key(self, record: Record) -> str | None:
        key = [record.fields.get(name) for name in self._template.spec.key]
        return fingerprint(self._name, "key", key) if any(key) and None not in key else None

    def without_key(self, url: str, record: Record) -> str:
        """A page is known by its URL, and an item by its content and how often that has come."""
        if not self._template.spec.items:
            return page_id(self._name, url)
        self._alike[content := self.content(record)] += 1
        return fingerprint(self._name, "item", content, self._alike[content])

    def collected(self, record_id: str, url: str, record: Record) -> Collected:
        labels = self._template.labels_of(record.fields)
        return Collected(
            record_id=record_id,
            template=self._name,
            url=url,
            item_no=record.item_no,
            detail_url=record.detail_url,
            **labels,
            fields=json.dumps(as_values(record.fields), ensure_ascii=False),
            digest=fingerprint(self.content(record), labels, list(record.fields)),
            collected_at=time.time(),
        )


def page_id(template: str, url: str) -> str:
    return fingerprint(template, "page", url)


def known_digests(db: Connection, ids: Collection[str]) -> dict[str, str]:
    query = select(records.c.record_id, records.c.digest)
    return {r["record_id"]: r["digest"] for r in rows_in(db, query, records.c.record_id, ids)}


def save_records(db: Connection, found: Collection[Collected], zone: ZoneInfo) -> Counter[str]:
    """Keep those that are new or have changed, and count them by template."""
    known = known_digests(db, [each.record_id for each in found])
    changed = [each for each in found if known.get(each.record_id) != each.digest]
    days = (local_day(datetime.fromtimestamp(each.collected_at, UTC), zone) for each in changed)
    put(db, records, [asdict(each) | {"dt": dt} for each, dt in zip(changed, days, strict=True)])
    return Counter(each.template for each in changed)


def delete_records(db: Connection, template: str) -> int:
    return db.execute(records.delete().filter_by(template=template)).rowcount


def record_counts(db: Connection) -> dict[str, int]:
    counts = select(records.c.template, func.count()).group_by(records.c.template)
    return {row[0]: row[1] for row in db.execute(counts)}


def records_of(db: Connection, template: str) -> Iterator[Any]:
    """In the order in which they were read."""
    query = select(records).filter_by(template=template)
    ordered = query.order_by(records.c.collected_at, records.c.item_no)
    return iter(db.execute(ordered.execution_options(yield_per=2_000)).mappings())
