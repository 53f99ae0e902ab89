"""Which logged URLs a crawl starts from."""

import re
from collections import Counter
from collections.abc import Collection, Generator
from itertools import islice

from logpond.config.knowledge import CrawlSettings
from logpond.knowledge.instance_base import labelled_by_items
from logpond.knowledge.lists.index import ListIndex
from logpond.knowledge.patterns import host_of
from logpond.knowledge.queries import ask
from logpond.knowledge.recognise.template_folder import templates_folder
from logpond.knowledge.recognise.templates import Template, Templates
from logpond.knowledge.rule_base import RuleIndex, load_rule_index
from logpond.knowledge.visits import urls_with_text
from logpond.warehouse.engine import HasWarehouse

# Media would otherwise use up the budget, since it is what weighs most.
_NOT_A_PAGE = re.compile(
    r"[^/]*//[^/]*/[^?]*\.(css|js|json|ico|gif|jpe?g|png|svg|webp|avif|woff2?|ttf|mp[34]|m4[as]"
    r"|m3u8|ts|flv|webm|aac|pdf|zip|rar|gz|apk|ipa|exe|dmg|iso)(\?|$)",
    re.IGNORECASE,
)
_BUDGET_PER_EXAMPLE = 5
_URLS_PER_LOOKUP = 2_000
# Room for the style sheets and images among a host's most requested URLs.
_CANDIDATES_PER_EXAMPLE = 5


def seeds(
    project: HasWarehouse, settings: CrawlSettings, resting: Collection[str]
) -> Generator[str, None, None]:
    """The URLs that pass the privacy rule and are due, in the order in which to fetch them.

    Pages to learn from come first, but take a fifth of the budget at most.
    """
    rules = load_rule_index(project.catalog)
    yield from _examples(project, settings, resting, rules)[
        : settings.max_pages // _BUDGET_PER_EXAMPLE
    ]
    templates = Templates.load(templates_folder(project))
    with project.catalog.read() as db:
        lists, linked = ListIndex(project, db), labelled_by_items(db)
    limits = {"min_subscribers": settings.min_subscribers, "domains": templates.hosts}
    with ask(project, "crawlable", settings.days, **limits) as rows:
        while some := [row["url"] for row in islice(rows, _URLS_PER_LOOKUP)]:
            listed = lists.labelled(map(host_of, some))
            for url in (url for url in some if _is_wanted(url, resting) and not rules.find(url)):
                if not _is_answered(templates.find(url), url in linked, host_of(url) in listed):
                    yield url


def _is_answered(template: Template | None, by_an_item: bool, by_a_list: bool) -> bool:
    """A list's label is worth a fetch only if a template would read the page itself.

    The classifier would otherwise overrule what is known of a site, a sensitive one too.
    """
    if by_an_item:
        return template is None or bool(template.spec.items)
    return by_a_list and template is None


def _examples(
    project: HasWarehouse, settings: CrawlSettings, resting: Collection[str], rules: RuleIndex
) -> list[str]:
    """The latest day's most requested pages of each category that still lacks examples."""
    if not (most := settings.examples_per_category):
        return []
    with project.catalog.read() as db:
        held = Counter(rule.category for url in urls_with_text(db) if (rule := rules.find(url)))
    limits = {"per_host": most * _CANDIDATES_PER_EXAMPLE}
    urls = []
    with ask(project, "examples", 1, min_subscribers=settings.min_subscribers, **limits) as rows:
        for url in (row["url"] for row in rows):
            rule = rules.find(url)
            if rule and held[rule.category] < most and _is_wanted(url, resting):
                held[rule.category] += 1
                urls.append(url)
    return urls


def _is_wanted(url: str, resting: Collection[str]) -> bool:
    return url not in resting and url.isprintable() and not _NOT_A_PAGE.match(url)
