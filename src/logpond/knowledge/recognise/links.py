"""Holds templates to their limits on links."""

from collections import Counter
from collections.abc import Callable

from logpond.knowledge.recognise.extraction import Extraction


class LinkLimits:
    """Counts the links followed from each URL of the queue, through all the pages it leads to."""

    def __init__(self) -> None:
        self._followed: Counter[tuple[str, str]] = Counter()

    def follow(self, seed: str, extraction: Extraction, add: Callable[[str], bool]) -> None:
        """Offer a page's links to `add`. Those that it declines, as known ones, do not count."""
        limits = extraction.template.spec.follow
        next_pages = [extraction.next_page] if extraction.next_page else []
        for kind, links, limit in (
            ("detail", extraction.details, limits.max_details),
            ("next_page", next_pages, limits.max_next_pages),
        ):
            for link in links:
                if self._followed[seed, kind] >= limit:
                    break
                self._followed[seed, kind] += add(link)
