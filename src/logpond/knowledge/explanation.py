"""Why a URL has the label that it has, or has none."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import polars as pl

from logpond.base.errors import InputError
from logpond.catalog.database import HasCatalog
from logpond.catalog.rules import Rule
from logpond.config.project import HasSettings
from logpond.config.settings import Settings
from logpond.config.sources import SourceSettings
from logpond.knowledge.instance_base import Instance, load_instances
from logpond.knowledge.patterns import stored_pattern
from logpond.knowledge.rule_base import LABELS, Change, load_history, load_rule_index
from logpond.knowledge.visits import Visit, load_visits
from logpond.parsing.urls import clean_urls

_WHY = {
    "page": "it names this page",
    "prefix": "it is the longest path that covers the URL, and no rule names the page",
    "domain": "it is the longest domain that covers the host, and no rule names a page or path",
}


@dataclass(frozen=True)
class Explanation:
    url: str
    rules: list[Change]
    """The last change to each rule that matches, the winner first."""
    instance: Instance | None
    visit: Visit | None

    def as_dict(self) -> dict[str, Any]:
        winner = self.rules[0].rule if self.rules else self.instance
        return {
            "url": self.url,
            "label_source": "rule" if self.rules else winner and "instance",
            **{name: getattr(winner, name, None) for name in LABELS},
            "rules": [each._asdict() | {"rule": each.rule._asdict()} for each in self.rules],
            "instance": self.instance and vars(self.instance),
            "crawl": self.visit and vars(self.visit),
        }

    def lines(self, settings: Settings) -> Iterator[str]:
        yield self.url
        if self.rules:
            yield from _rule_lines(self.rules, settings)
        if self.instance:
            yield from _instance_lines(self.instance, outranked=bool(self.rules))
        if not self.rules and not self.instance:
            yield "No rule or instance labels it."
        if self.visit:
            yield from _visit_lines(self.visit, settings, is_labelled=bool(self.instance))
        elif not self.rules:
            yield (
                f"It has not been crawled. Crawling is {'on' if settings.crawl.enabled else 'off'},"
                f" and takes only pages that {settings.crawl.min_subscribers} subscribers or more"
                " got by GET, with success, in one day."
            )


def explain_url(project: HasCatalog, typed: str) -> Explanation:
    """Explain a URL by today's knowledge base, after cleaning it as landing would."""
    url = _cleaned(project, typed)
    patterns = [rule.pattern for rule in load_rule_index(project.catalog).matching(url)]
    with project.catalog.read() as db:
        return Explanation(
            url=url,
            rules=[change for each in patterns for change in load_history(db, [each], limit=1)],
            instance=load_instances(db, [url]).get(url),
            visit=load_visits(db, [url]).get(url),
        )


def local_time(moment: float, settings: Settings) -> str:
    return f"{datetime.fromtimestamp(moment, settings.zone):%Y-%m-%d %H:%M:%S}"


def _cleaned(project: HasSettings, typed: str) -> str:
    """Sources may drop different parameters. Those that all of them drop are dropped here."""
    dropped = [
        set(source.settings.drop_params)
        for source in project.sources.values()
        if source.format.dataset == "http"
    ] or [set(SourceSettings.model_fields["drop_params"].default)]
    cleaned = clean_urls(pl.Series([typed.strip()]), sorted(set.intersection(*dropped)))
    url: str | None = cleaned["url"].item()
    if url is None:
        raise InputError(f"'{typed}' names no host. Give a URL such as example.com/news/1.html.")
    return url


def _rule_lines(rules: list[Change], settings: Settings) -> Iterator[str]:
    winner, *outranked = rules
    pattern, origin = winner.rule.pattern, f", from {winner.origin}" if winner.origin else ""
    yield _labels(winner.rule)
    yield f"The rule {pattern} labels it: {_WHY[stored_pattern(pattern).kind]}."
    yield (
        f"It was {winner.action} by {winner.changed_by} at "
        f"{local_time(winner.changed_at, settings)}{origin} (version {winner.version})."
    )
    for other in outranked:
        yield f"It outranks the rule {other.rule.pattern} ({other.rule.category})."


def _instance_lines(instance: Instance, *, outranked: bool) -> Iterator[str]:
    how = f"the {instance.method} ({instance.recogniser}), {instance.confidence:.0%} sure"
    if outranked:
        yield f"It outranks an instance ({instance.category}) from {how}."
        return
    yield _labels(instance)
    yield f"No rule matches. An instance labels it, from {how}."
    for name, values in instance.extra.items():
        yield f"{name}: {', '.join(values)}"


def _visit_lines(visit: Visit, settings: Settings, *, is_labelled: bool) -> Iterator[str]:
    yield (
        f"Crawled at {local_time(visit.crawled_at, settings)} ({visit.summary}), "
        f"and not due again before {local_time(visit.due_at, settings)}."
    )
    if visit.title:
        yield f"Its title is: {visit.title}"
    if visit.suggestion and not is_labelled:
        yield (
            f"The classifier guesses {visit.suggestion}, but is only {visit.confidence:.0%} sure "
            f"(recognise.min_confidence is {settings.recognise.min_confidence})."
        )


def _labels(entry: Rule | Instance) -> str:
    return ", ".join(f"{name}: {value}" for name in LABELS if (value := getattr(entry, name)))
