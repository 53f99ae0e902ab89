"""The URLs that most need a person's label."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from logpond.catalog.days import load_days
from logpond.knowledge.patterns import covering, parse_pattern
from logpond.knowledge.rule_base import load_rules
from logpond.project import Project

_HEAVIEST = """
select url, sum(requests) as requests, max(subscribers) as subscribers,
    sum(total_bytes) as total_bytes
from marts.crawl_queue
where dt >= '{since}'
group by url
order by total_bytes desc, url
"""


def unlabelled(project: Project, days: int, limit: int) -> list[dict[str, Any]]:
    """The heaviest URLs in the crawl queue of the last `days` published days, as review rows."""
    with project.catalog.read() as db:
        published = [d.dt for d in load_days(db).values() if d.dataset == "http" and d.publication]
        rules = {rule.pattern for rule in load_rules(db)}
    if not published:
        return []
    with project.engine.query(_HEAVIEST.format(since=published[-days:][0])) as queue:
        return list(islice(_still_open(queue.dicts(), rules), limit))


def _still_open(queue: Iterator[dict[str, Any]], rules: set[str]) -> Iterator[dict[str, Any]]:
    """Rules imported since a day was built have answered some of its queue already."""
    for row in queue:
        # A URL that no page pattern can spell is left to a broader rule.
        with suppress(ValueError):
            page = parse_pattern(row["url"])
            if page.kind == "page" and rules.isdisjoint(map(str, covering(page))):
                yield row | {"pattern": str(page)}
