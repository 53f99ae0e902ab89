"""The table that gives a build each of its hosts' registered domain and label from the lists."""

from collections.abc import Iterator, Sequence
from itertools import islice

import polars as pl

from logpond.catalog.builds import Build
from logpond.knowledge.domains import registered_domain
from logpond.knowledge.lists.index import ListIndex
from logpond.pipeline.plugins import HasPipeline, Lookup, input_table

HOSTS = input_table("logpond_hosts", "host", "domain", "category", "site", "label_source")
HOSTS_AT_ONCE = 200_000


def describe_hosts(lists: ListIndex, hosts: Sequence[str]) -> pl.DataFrame:
    """A host that a list gives only an owner has a `site`, and is still unlabelled."""
    columns = {"host": hosts, "domain": list(map(registered_domain, hosts))}
    return (
        pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        .join(lists.labels(hosts), on="host", how="left")
        .with_columns(label_source=pl.when(pl.col("category").is_not_null()).then(pl.lit("list")))
    )


def host_lookup(project: HasPipeline, build: Build) -> Lookup:
    with project.catalog.read() as db:
        lists = ListIndex(project, db)

    def query(pinned: str) -> str:
        return f"select distinct host from {pinned} where host is not null"

    def parts() -> Iterator[pl.DataFrame]:
        with project.engine.query_pinned(build, "http", query) as found:
            while hosts := [host for (host,) in islice(found.rows, HOSTS_AT_ONCE)]:
                yield describe_hosts(lists, hosts)

    return Lookup(HOSTS, parts())
