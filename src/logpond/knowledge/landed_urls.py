"""Spelling a URL as `landed.http` would."""

from collections.abc import Sequence
from string import punctuation
from urllib.parse import quote

import polars as pl

from logpond.config.project import HasSettings
from logpond.config.sources import SourceSettings
from logpond.parsing.urls import clean_urls


def as_landed(project: HasSettings, urls: Sequence[str]) -> list[str | None]:
    """Sources may drop different parameters. Those that all of them drop are dropped here."""
    dropped = [
        set(source.settings.drop_params)
        for source in project.sources.values()
        if source.format.dataset == "http"
    ] or [set(SourceSettings.model_fields["drop_params"].default)]
    cleaned = clean_urls(pl.Series(urls, dtype=pl.String), sorted(set.intersection(*dropped)))
    return cleaned["url"].to_list()


def as_logged(project: HasSettings, link: str) -> list[str]:
    """The URLs under which a click on a link may have landed.

    A browser escapes what is not ASCII, and a log that has no scheme lands as http.
    """
    [url] = as_landed(project, [quote(link, safe=punctuation)])
    return [f"{scheme}://{url.partition('://')[2]}" for scheme in ("http", "https") if url]
