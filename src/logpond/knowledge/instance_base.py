"""The instance base: labels that recognition gave, a URL at a time."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, select

from logpond.base.fingerprints import hash_text
from logpond.catalog.database import put, remove, rows_in, take_numbers
from logpond.catalog.rules import VERSION
from logpond.knowledge.rule_base import LABELS
from logpond.knowledge.schema import instances


@dataclass(frozen=True)
class Instance:
    url: str
    category: str
    site: str | None
    topic: str | None
    author: str | None
    method: Literal["template", "item", "classifier"]
    """`item` if it has the label of an item in a list that links to it."""
    recogniser: str
    """The template's file, or the model's number."""
    confidence: float
    extra: Mapping[str, Sequence[str]]
    """A template's other fields."""
    crawled_at: float

    @property
    def labels(self) -> tuple[str | None, ...]:
        return self.category, self.site, self.topic, self.author


def load_instances(db: Connection, urls: Collection[str]) -> dict[str, Instance]:
    return {row["url"]: Instance(**row) for row in rows_by_url(db, instances, urls)}


def save_instances(db: Connection, found: Mapping[str, Instance | None]) -> None:
    """Give each URL its instance, or take it away. The version rises only if a label changes."""
    before = {url: each.labels for url, each in load_instances(db, found).items()}
    kept = {url: each for url, each in found.items() if each}
    remove(db, instances, [url_key(url) for url in before.keys() - kept.keys()])
    put(db, instances, [vars(each) | url_key(url) for url, each in kept.items()])
    if before != {url: each.labels for url, each in kept.items()}:
        take_numbers(db, VERSION)


def expire_instances(db: Connection, crawled_before: float) -> int:
    return _delete(db, instances.c.crawled_at < crawled_before)


def forget_items(db: Connection, unless_from: Collection[str]) -> int:
    """Take back the labels that list templates gave, but for those of these files."""
    is_item = instances.c.method == "item"
    return _delete(db, is_item & instances.c.recogniser.not_in(unless_from))


def forget_items_from(db: Connection, file: str) -> int:
    return _delete(db, (instances.c.method == "item") & (instances.c.recogniser == file))


def _delete(db: Connection, condition: ColumnElement[bool]) -> int:
    if deleted := db.execute(instances.delete().where(condition)).rowcount:
        take_numbers(db, VERSION)
    return deleted


def instance_labels(db: Connection) -> Iterable[Mapping[Any, Any]]:
    return db.execute(select(*(instances.c[name] for name in ("url", *LABELS)))).mappings()


def labelled_by_templates(db: Connection) -> set[str]:
    return set(db.scalars(select(instances.c.url).where(instances.c.method != "classifier")))


def labelled_by_items(db: Connection) -> set[str]:
    return set(db.scalars(select(instances.c.url).where(instances.c.method == "item")))


def recognised_among(db: Connection, urls: Iterable[str]) -> set[str]:
    found = rows_in(db, select(instances.c.url), instances.c.url_hash, map(hash_text, urls))
    return {row["url"] for row in found}


def url_key(url: str) -> dict[str, str]:
    return {"url_hash": hash_text(url)}


def rows_by_url(db: Connection, table: Table, urls: Collection[str]) -> list[Mapping[Any, Any]]:
    """These URLs' rows in a table that is keyed by `url_key`, without the key."""
    query = select(*(column for column in table.columns if not column.primary_key))
    return list(rows_in(db, query, table.c.url_hash, map(hash_text, urls)))
