"""What a new rule would do to the logged URLs of some sites."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from logpond.knowledge.labels_now import LabelsNow
from logpond.knowledge.patterns import covering
from logpond.knowledge.queries import ask
from logpond.warehouse.engine import HasWarehouse

MOST_URLS = 100_000


@dataclass
class Reach:
    urls: int = 0
    """All that the rule would label."""
    relabelled: int = 0
    """Those among them that an instance or a list labels now, and that it would outrank."""
    total_bytes: int = 0
    """Of those that nothing labels now."""


class SiteUrls:
    """The URLs of these domains in the latest `days` published days, by today's labels."""

    def __init__(
        self, project: HasWarehouse, days: int, domains: Collection[str], labels: LabelsNow
    ) -> None:
        self._rules = labels.rules
        with ask(project, "site_urls", days, domains=sorted(domains), most=MOST_URLS + 1) as rows:
            self._urls = list(labels.with_sources(rows))
        self.is_complete = len(self._urls) <= MOST_URLS

    def reach(self, patterns: Collection[str]) -> dict[str, Reach]:
        """A URL that has a more specific rule keeps it."""
        found = {pattern: Reach() for pattern in patterns}
        for row, source in self._urls:
            for pattern in dict.fromkeys(map(str, covering(row["url"]))):
                if pattern in self._rules:
                    break
                if reach := found.get(pattern):
                    reach.urls += 1
                    reach.relabelled += source is not None
                    reach.total_bytes += 0 if source else row["total_bytes"]
        return found

    def unlabelled_by_host(self) -> dict[str, list[tuple[int, str]]]:
        """Each URL's bytes and the URL, heaviest first."""
        found = defaultdict(list)
        for row, source in self._urls:
            if source is None:
                found[row["host"]].append((row["total_bytes"], row["url"]))
        return found

    def labelled_since(self, measure: str) -> Counter[str]:
        """By host, the `requests` or `bytes` that are in the crawl queue but have a label now."""
        found: Counter[str] = Counter()
        for row, source in self._urls:
            if source:
                found[row["host"]] += row[f"queued_{measure}"]
        return found
