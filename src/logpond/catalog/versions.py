"""Texts that landed inside a longer one: a grown file's earlier versions, an archive's parts."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from logpond.catalog.database import Record, put, rows_in
from logpond.catalog.ledger import Content, Ending
from logpond.catalog.schema import contents, earlier_versions


class Version(Record):
    """A text inside a whole one. That stays true whether or not the whole is ever landed."""

    head: str
    length: int
    digest: str
    unsettled_from: int
    whole_head: str
    whole_digest: str


def version_of(content: Content, whole_head: str, whole_digest: str) -> Version:
    return Version(
        head=content.head,
        length=content.length,
        digest=content.digest,
        unsettled_from=content.ending.unsettled_from,
        whole_head=whole_head,
        whole_digest=whole_digest,
    )


def add_versions(db: Connection, source: str, added: Iterable[Version]) -> None:
    put(db, earlier_versions, [version.stored() | {"source": source} for version in added])


def landed_versions(
    db: Connection, source: str, heads: Iterable[str] | None = None
) -> list[Content]:
    """The versions whose whole is landed. Each has the id of that whole, which holds its lines."""
    version, whole = earlier_versions.c, contents.c
    query = select(earlier_versions, whole.file_id, whole.path, whole.parent_id).where(
        version.source == source,
        whole.source == source,
        whole.head == version.whole_head,
        whole.digest == version.whole_digest,
    )
    return [
        Content(**row, ending=Ending(unsettled_from=row["unsettled_from"]), continued=True)
        for row in rows_in(db, query, version.head, heads)
    ]
