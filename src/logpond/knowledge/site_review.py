"""The sites that most need a person's label."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from logpond.catalog.database import HasCatalog
from logpond.knowledge.domains import registered_domain, with_parents
from logpond.knowledge.labels_now import LabelsNow, Row
from logpond.knowledge.patterns import can_be_written
from logpond.knowledge.queries import ask
from logpond.knowledge.reach import SiteUrls
from logpond.knowledge.visits import load_visits
from logpond.warehouse.engine import HasWarehouse

MOST_HOSTS = 100_000
SAMPLES = 3
HOSTS_OFFERED = 3


class Sample(NamedTuple):
    url: str
    title: str | None


@dataclass(frozen=True)
class Decision:
    """What a rule for a domain or for one of its hosts would label."""

    pattern: str
    urls: int
    relabelled: int
    total_bytes: int
    """Of the traffic that has no label now."""
    byte_share: float
    """Those bytes, as a share of all the traffic."""


@dataclass(frozen=True)
class SiteRow:
    """A registered domain with unlabelled traffic. Its samples are other people's text."""

    whole: Decision
    hosts: tuple[Decision, ...]
    """The heaviest, if it has several."""
    requests: int
    samples: tuple[Sample, ...]
    suggestion: str | None
    """What the classifier guesses for most of the samples."""

    def as_cells(self) -> dict[str, Any]:
        return vars(self.whole) | {
            "suggestion": self.suggestion,
            "byte_share": round(self.whole.byte_share, 6),
            "requests": self.requests,
            "already_labelled": self.whole.relabelled,
            "samples": " | ".join(
                f"{url} ({title})" if title else url for url, title in self.samples
            ),
        }


@dataclass(frozen=True)
class SiteQueue:
    rows: list[SiteRow]
    left_out: list[str]
    """Hosts that no rule can name."""
    is_complete: bool
    """False if the sites have too many URLs to count them all."""


def unlabelled_sites(
    project: HasWarehouse, days: int, limit: int, labels: LabelsNow, all_bytes: int
) -> SiteQueue:
    """The domains with most unlabelled bytes in the latest `days` published days."""
    by_domain = _open_hosts(project, days, labels)
    ranked = sorted(by_domain, key=lambda d: (-sum(h["total_bytes"] for h in by_domain[d]), d))
    # Some will turn out to have been labelled since their days were built.
    ranked = ranked[: 2 * limit]
    if not (domains := list(filter(can_be_written, ranked))):
        return SiteQueue([], ranked, is_complete=True)
    urls = SiteUrls(project, days, domains, labels)
    sites = _Sites(project, urls, {d: by_domain[d] for d in domains}, all_bytes)
    rows = sorted(filter(None, map(sites.row, domains)), key=lambda row: -row.whole.total_bytes)
    return SiteQueue(rows[:limit], sorted(set(ranked) - set(domains)), urls.is_complete)


def _open_hosts(project: HasWarehouse, days: int, labels: LabelsNow) -> dict[str, list[Row]]:
    """By domain, the hosts in the crawl queue that no rule or list has labelled whole since."""
    with ask(project, "unlabelled_hosts", days, most=MOST_HOSTS) as found:
        rows = list(found)
    listed = labels.lists.labelled(row["host"] for row in rows)
    by_domain = defaultdict(list)
    for row in rows:
        host = row["host"]
        if host not in listed and not any(each in labels.rules for each in with_parents(host)):
            by_domain[registered_domain(host)].append(row)
    return by_domain


class _Sites:
    def __init__(
        self, project: HasCatalog, urls: SiteUrls, hosts: dict[str, list[Row]], whole: int
    ) -> None:
        self._catalog, self._hosts, self._whole = project.catalog, hosts, whole
        self._open_urls = urls.unlabelled_by_host()
        self._bytes_since = urls.labelled_since("bytes")
        self._requests_since = urls.labelled_since("requests")
        self._reach = urls.reach({*hosts, *(r["host"] for rows in hosts.values() for r in rows)})

    def row(self, domain: str) -> SiteRow | None:
        hosts = self._hosts[domain]
        if not (requests := sum(r["requests"] - self._requests_since[r["host"]] for r in hosts)):
            return None
        sizes = Counter({r["host"]: r["total_bytes"] - self._bytes_since[r["host"]] for r in hosts})
        offered = [
            self._decision(host, sum(n for h, n in sizes.items() if f".{h}".endswith(f".{host}")))
            for host, _ in sizes.most_common(HOSTS_OFFERED)
            if len(sizes) > 1 and host != domain and host in self._open_urls
            if can_be_written(host)
        ]
        urls = self._samples(sizes)
        with self._catalog.read() as db:
            visits = load_visits(db, urls)
        guesses = Counter(visit.suggestion for visit in visits.values() if visit.suggestion)
        return SiteRow(
            whole=self._decision(domain, sizes.total()),
            hosts=tuple(offered),
            requests=requests,
            samples=tuple(Sample(u, visits[u].title if u in visits else None) for u in urls),
            suggestion=max(sorted(guesses), key=guesses.__getitem__, default=None),
        )

    def _decision(self, pattern: str, size: int) -> Decision:
        reach = self._reach[pattern]
        return Decision(pattern, reach.urls, reach.relabelled, size, size / (self._whole or 1))

    def _samples(self, sizes: Counter[str]) -> list[str]:
        """The heaviest page of each heavy host, and then the next of each."""
        ranked = (
            (turn, -size, url)
            for host, _ in sizes.most_common()
            for turn, (size, url) in enumerate(self._open_urls.get(host, ())[:SAMPLES])
        )
        return [url for *_, url in sorted(ranked)[:SAMPLES]]
