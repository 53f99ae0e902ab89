"""The page on which a person labels the heaviest unlabelled URLs or sites."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from logpond.api.project import Project
from logpond.catalog.rules import load_rules
from logpond.knowledge.coverage import all_bytes
from logpond.knowledge.domains import registered_domain
from logpond.knowledge.labelling import undoable_labels
from logpond.knowledge.labels_now import LabelsNow
from logpond.knowledge.patterns import can_be_written, covering, host_of, stored_pattern
from logpond.knowledge.reach import Reach, SiteUrls
from logpond.knowledge.review import ReviewRow, rules_for, url_queue
from logpond.knowledge.site_review import Decision, SiteRow, unlabelled_sites
from logpond.knowledge.spellings import load_spellings
from logpond.report import units
from logpond.report.markup import own_script, render
from logpond.report.masking import mask

DAYS, MOST_URLS = 7, 200

By = Literal["url", "site"]
_Entry = dict[str, Any]


@dataclass(frozen=True)
class _Queue:
    entries: list[_Entry]
    left_out: list[str]
    is_complete: bool


def render_review(project: Project, user: str, *, may_label: bool, by: By = "url") -> str:
    """Writing a rule takes the whole URL. Those who only look see no phone numbers."""
    clean = str if may_label else mask
    labels, whole = LabelsNow(project), all_bytes(project, DAYS)
    queue = (
        _by_site(project, labels, whole, clean) if by == "site" else _by_url(project, labels, clean)
    )
    if not may_label:
        for entry in queue.entries:
            entry |= {"scopes": [], "patterns": []}
    undoable = undoable_labels(project, user) if may_label else []
    return render(
        "review.html",
        [own_script("review.js")] if queue.entries or undoable else [],
        connect="'self'",
        user=user,
        may_label=may_label,
        by=by,
        days=DAYS,
        queue=queue.entries,
        left_out=list(map(clean, queue.left_out)),
        is_complete=queue.is_complete,
        all_bytes=whole,
        undoable=[{"pattern": rule.pattern, "category": rule.category} for rule in undoable],
        categories=_categories(project, labels, queue.entries),
    )


def _categories(project: Project, labels: LabelsNow, entries: Collection[_Entry]) -> list[str]:
    """The most used first."""
    with project.catalog.read() as db:
        spellings = load_spellings(db)
        counts = Counter(spellings.of(rule.category) for rule in load_rules(db))
    counts.update(spellings.of(each["suggestion"]) for each in entries if each["suggestion"])
    counts.update(dict.fromkeys(map(spellings.of, labels.lists.categories), 0))
    return sorted(counts, key=lambda name: (-counts[name], name))


def _by_url(project: Project, labels: LabelsNow, clean: Callable[[str], str]) -> _Queue:
    queue = url_queue(project, DAYS, MOST_URLS, labels)
    if not queue.rows:
        return _Queue([], queue.left_out, is_complete=True)
    scopes = [_scopes(row) for row in queue.rows]
    offered = {pattern for each in scopes for pattern in each}
    urls = SiteUrls(project, DAYS, {registered_domain(host_of(r.url)) for r in queue.rows}, labels)
    reach = urls.reach(offered)
    entries = [
        {
            "name": clean(row.url),
            "title": clean(row.title or ""),
            "facts": [
                units.size(row.total_bytes),
                _counted(row.requests, "request"),
                f"up to {_counted(row.subscribers, 'subscriber')} a day",
                f"crawl: {clean(row.crawl)}" if row.crawl else "not crawled",
            ],
            "note": "" if "Page" in own.values() else "No rule can name a page with * in its path.",
            "samples": [],
            "suggestion": row.suggestion,
            "confidence": row.confidence and f"{row.confidence:.0%}",
            "bytes": row.total_bytes,
            "traffic": units.size(row.total_bytes),
            "patterns": _among(row.url, offered),
            "scopes": [_scope(name, each, reach[each], offered) for each, name in own.items()],
        }
        for row, own in zip(queue.rows, scopes, strict=True)
    ]
    return _Queue(entries, queue.left_out, urls.is_complete)


def _scopes(row: ReviewRow) -> dict[str, str]:
    """The narrowest rule of each kind, with what the page calls it."""
    host, address = host_of(row.url), row.url.partition("://")[2]
    scopes: dict[str, str] = {}
    for text in rules_for(row.url):
        pattern = stored_pattern(text)
        kind, key = pattern.kind, pattern.match_key
        # Of prefixes, only folders that the page is in. `host/*` would say what the host does.
        is_folder = kind == "prefix" and key.count("/") > 1 and address.startswith(key)
        name = "Folder" if is_folder else {"page": "Page", "domain": "Host"}.get(kind)
        if name and name not in scopes.values():
            scopes[text] = name
    if can_be_written(domain := registered_domain(host)) and f".{host}".endswith(f".{domain}"):
        scopes[domain] = "Site"
    return scopes


def _by_site(
    project: Project, labels: LabelsNow, whole: int, clean: Callable[[str], str]
) -> _Queue:
    queue = unlabelled_sites(project, DAYS, MOST_URLS, labels, whole)
    entries = [_site_entry(row, clean) for row in queue.rows]
    return _Queue(entries, queue.left_out, queue.is_complete)


def _site_entry(row: SiteRow, clean: Callable[[str], str]) -> _Entry:
    decisions = [("Site", row.whole), *(("Host", each) for each in row.hosts)]
    offered = {each.pattern for _, each in decisions}
    return {
        "name": clean(row.whole.pattern),
        "title": "",
        "facts": [
            f"{units.size(row.whole.total_bytes)} with no label",
            f"{units.percent(row.whole.byte_share)} of all bytes",
            _counted(row.requests, "request"),
        ],
        "note": "",
        "samples": [{"url": clean(url), "title": clean(title or "")} for url, title in row.samples],
        "suggestion": row.suggestion,
        "confidence": None,
        "bytes": row.whole.total_bytes,
        "traffic": units.percent(row.whole.byte_share),
        "patterns": [row.whole.pattern],
        "scopes": [_scope(name, each.pattern, each, offered) for name, each in decisions],
    }


def _scope(name: str, pattern: str, reach: Reach | Decision, offered: Collection[str]) -> _Entry:
    """`within` lets the page take what a narrower rule has labelled off a wider one's counts."""
    own = stored_pattern(pattern)
    wider = _among(f"http://{own.match_key}", offered)
    within = [
        p
        for p in wider
        if p != pattern and (own.kind == "page" or stored_pattern(p).kind != "page")
    ]
    return {
        "name": name,
        "pattern": pattern,
        "within": within,
        "reach": [reach.urls, reach.relabelled, reach.total_bytes],
    }


def _among(url: str, offered: Collection[str]) -> list[str]:
    return [each for each in dict.fromkeys(map(str, covering(url))) if each in offered]


def _counted(count: int, noun: str) -> str:
    return f"{units.rounded(count)} {noun}{'' if count == 1 else 's'}"
