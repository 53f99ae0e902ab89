"""The knowledge base, as a build and the stream read it. The lists load only when asked."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from logpond.base.errors import LogpondError
from logpond.base.progress import Progress
from logpond.catalog.builds import Build
from logpond.catalog.database import counter
from logpond.catalog.rules import VERSION
from logpond.config.project import HasSettings
from logpond.knowledge.instance_base import instance_labels
from logpond.knowledge.rule_base import LABELS, match_keys
from logpond.knowledge.spellings import load_spellings
from logpond.pipeline.plugins import (
    DescribesHosts,
    HasPipeline,
    Lookup,
    ProvidesLookups,
    ProvidesReferences,
    Reference,
    ReferenceSet,
    RunsAfterPublishing,
    input_table,
)

log = logging.getLogger(__name__)

_Rows = Iterable[Mapping[Any, Any]]


def _respelled(db: Connection, rows: _Rows) -> Iterator[Mapping[Any, Any]]:
    spellings = load_spellings(db)
    for row in rows:
        category = spellings.of(row["category"])
        yield row if category == row["category"] else {**row, "category": category}


REFERENCES = ReferenceSet(
    "http",
    tables=(
        Reference(
            input_table("rules", "kind", "match_key", *LABELS),
            lambda _, db: _respelled(db, match_keys(db)),
        ),
        Reference(
            input_table("instances", "url", *LABELS),
            lambda _, db: _respelled(db, instance_labels(db)),
        ),
    ),
    versions=lambda db: {VERSION: counter(db, VERSION)},
)


class KnowledgeBase(ProvidesReferences, ProvidesLookups, DescribesHosts, RunsAfterPublishing):
    dataset = "http"

    def references(self) -> ReferenceSet:
        return REFERENCES

    def lookups(self, project: HasPipeline, build: Build) -> Iterable[Lookup]:
        from logpond.knowledge.hosts import host_lookup

        return [host_lookup(project, build)]

    def host_describer(
        self, project: HasSettings, db: Connection
    ) -> Callable[[Sequence[str]], Lookup]:
        from logpond.knowledge.hosts import HOSTS, describe_hosts
        from logpond.knowledge.lists.index import ListIndex

        lists = ListIndex(project, db)
        return lambda hosts: Lookup(HOSTS, [describe_hosts(lists, hosts)])

    def after_publishing(self, project: HasPipeline, progress: Progress) -> list[str]:
        """A collection that was killed has left its records in the catalog."""
        from logpond.knowledge.collecting.mart import publish_records

        try:
            publish_records(project)
        except LogpondError as error:
            log.error("%s", problem := f"marts.collected_pages is behind: {error}")
            return [problem]
        return []
