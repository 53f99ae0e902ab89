"""Why a URL has the label that it has, or has none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from logpond.base.errors import InputError
from logpond.catalog.database import HasCatalog
from logpond.config.project import HasSettings
from logpond.config.settings import Settings
from logpond.knowledge.instance_base import Instance, load_instances
from logpond.knowledge.landed_urls import as_landed
from logpond.knowledge.lists.index import ListIndex, Listing
from logpond.knowledge.patterns import host_of, stored_pattern
from logpond.knowledge.rule_base import LABELS, Change, load_history, load_rule_index
from logpond.knowledge.visits import Visit, load_visits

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
    listings: Sequence[Listing] = ()
    """The entries of public lists that cover its host, the winner first."""

    @property
    def listing(self) -> Listing | None:
        return next((each for each in self.listings if each.category), None)

    @property
    def labels(self) -> dict[str, str | None]:
        if winner := self.rules[0].rule if self.rules else self.instance:
            return {name: getattr(winner, name) for name in LABELS}
        site = next((each.site for each in self.listings if each.site), None)
        category = self.listing.category if self.listing else None
        return dict.fromkeys(LABELS) | {"category": category, "site": site}

    def as_dict(self) -> dict[str, Any]:
        sources = {"rule": self.rules, "instance": self.instance, "list": self.listing}
        return {
            "url": self.url,
            "label_source": next((name for name, found in sources.items() if found), None),
            **self.labels,
            "rules": [each._asdict() | {"rule": each.rule._asdict()} for each in self.rules],
            "instance": self.instance and vars(self.instance),
            "lists": [each._asdict() for each in self.listings],
            "crawl": self.visit and vars(self.visit),
        }

    def lines(self, settings: Settings) -> Iterator[str]:
        yield self.url
        if labels := ", ".join(f"{name}: {value}" for name, value in self.labels.items() if value):
            yield labels
        if self.rules:
            yield from _rule_lines(self.rules, settings)
        if self.instance:
            yield from _instance_lines(self.instance, outranked=bool(self.rules))
        if not self.rules and not self.instance:
            yield "No rule or instance labels it."
        yield from self._list_lines(settings)
        if self.visit:
            yield from _visit_lines(self.visit, settings, is_labelled=bool(self.instance))
        elif not (self.rules or self.instance or self.listing):
            yield (
                f"It has not been crawled. Crawling is {'on' if settings.crawl.enabled else 'off'},"
                f" and takes only pages that {settings.crawl.min_subscribers} subscribers or more"
                " got by GET, with success, in one day."
            )

    def _list_lines(self, settings: Settings) -> Iterator[str]:
        winner = None if self.rules or self.instance else self.listing
        for each in dict.fromkeys(self.listings):
            entry = f"{each.domain} is in its '{each.listed_as}'"
            if each == winner:
                yield f"The list {each.list} labels it: {entry}."
            elif each.category:
                yield f"It outranks the list {each.list} ({each.category}): {entry}."
            elif each.site:
                yield f"The list {each.list} says that {each.domain} belongs to {each.site}."
            else:
                file = settings.recognise.list_categories
                yield f"The list {each.list} is not used: {entry}, which has no category in {file}."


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
            listings=ListIndex(project, db).listings(host_of(url)),
        )


def local_time(moment: float, settings: Settings) -> str:
    return f"{datetime.fromtimestamp(moment, settings.zone):%Y-%m-%d %H:%M:%S}"


def _cleaned(project: HasSettings, typed: str) -> str:
    [url] = as_landed(project, [typed.strip()])
    if url is None:
        raise InputError(f"'{typed}' names no host. Give a URL such as example.com/news/1.html.")
    return url


def _rule_lines(rules: list[Change], settings: Settings) -> Iterator[str]:
    winner, *outranked = rules
    pattern, origin = winner.rule.pattern, f", from {winner.origin}" if winner.origin else ""
    yield f"The rule {pattern} labels it: {_WHY[stored_pattern(pattern).kind]}."
    yield (
        f"It was {winner.action} by {winner.changed_by} at "
        f"{local_time(winner.changed_at, settings)}{origin} (version {winner.version})."
    )
    for other in outranked:
        yield f"It outranks the rule {other.rule.pattern} ({other.rule.category})."


def _instance_lines(instance: Instance, *, outranked: bool) -> Iterator[str]:
    how = f"the {instance.method} ({instance.recogniser}), {instance.confidence:.0%} sure"
    if instance.method == "item":
        how = f"an item that links to it on a list page (the template {instance.recogniser})"
    if outranked:
        yield f"It outranks an instance ({instance.category}) from {how}."
        return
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
