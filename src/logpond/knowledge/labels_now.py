"""What labels logged URLs now. The days that hold them may have been built before."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal

from logpond.catalog.database import HasCatalog
from logpond.knowledge.instance_base import recognised_among
from logpond.knowledge.lists.index import ListIndex
from logpond.knowledge.patterns import host_of
from logpond.knowledge.rule_base import load_rule_index

Row = dict[str, Any]
Source = Literal["rule", "instance", "list"] | None

_URLS_PER_LOOKUP = 2_000


class LabelsNow:
    def __init__(self, project: HasCatalog) -> None:
        self._catalog = project.catalog
        self.rules = load_rule_index(project.catalog)
        with project.catalog.read() as db:
            self.lists = ListIndex(project, db)

    def with_sources(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Source]]:
        """Each row with what labels its `url`. They are read only as far as they are asked for."""
        remaining = iter(rows)
        while some := list(islice(remaining, _URLS_PER_LOOKUP)):
            urls = [row["url"] for row in some]
            with self._catalog.read() as db:
                recognised = recognised_among(db, urls)
            listed = self.lists.labelled(map(host_of, urls))
            for row, url in zip(some, urls, strict=True):
                if self.rules.find(url):
                    yield row, "rule"
                elif url in recognised:
                    yield row, "instance"
                else:
                    yield row, "list" if listed and host_of(url) in listed else None
