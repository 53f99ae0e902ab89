"""Which logged URLs a crawl starts from."""

import re
from collections import Counter
from collections.abc import Collection, Generator
from itertools import islice

from logpond.knowledge.crawl.settings import CrawlSettings
from logpond.knowledge.lookup import load_rule_index
from logpond.knowledge.queries import ask
from logpond.project import Project

# Media would otherwise use up the budget, since it is what weighs most.
_NOT_A_PAGE = re.compile(
    r"[^/]*//[^/]*/[^?]*\.(css|js|json|ico|gif|jpe?g|png|svg|webp|avif|woff2?|ttf|mp[34]|m4[as]"
    r"|m3u8|ts|flv|webm|aac|pdf|zip|rar|gz|apk|ipa|exe|dmg|iso)(\?|$)",
    re.IGNORECASE,
)
_BUDGET_PER_EXAMPLE = 5
# Room for the style sheets and images among a host's most requested URLs.
_CANDIDATES_PER_EXAMPLE = 5


def seeds(
    project: Project, settings: CrawlSettings, resting: Collection[str]
) -> Generator[str, None, None]:
    """The URLs that pass the privacy rule and are due, in the order in which to fetch them.

    Pages to learn from come first, but take a fifth of the budget at most.
    """
    wanted = (url for url in _examples(project, settings) if url not in resting)
    yield from islice(wanted, settings.max_pages // _BUDGET_PER_EXAMPLE)

    rules = load_rule_index(project.catalog)
    with ask(project, "crawlable", settings.days, min_subscribers=settings.min_subscribers) as rows:
        for url in (row["url"] for row in rows):
            if url not in resting and _may_be_page(url) and not rules.find(url):
                yield url


def _examples(project: Project, settings: CrawlSettings) -> list[str]:
    """The most requested pages of each category that the rules gave on the latest day."""
    if not (most := settings.examples_per_category):
        return []
    limits = {"per_host": most * _CANDIDATES_PER_EXAMPLE}
    taken: Counter[str] = Counter()
    urls = []
    with ask(project, "examples", 1, min_subscribers=settings.min_subscribers, **limits) as rows:
        for row in rows:
            if taken[row["category"]] < most and _may_be_page(row["url"]):
                taken[row["category"]] += 1
                urls.append(row["url"])
    return urls


def _may_be_page(url: str) -> bool:
    return url.isprintable() and not _NOT_A_PAGE.match(url)
