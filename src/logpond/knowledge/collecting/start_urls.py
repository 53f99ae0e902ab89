"""The URLs that a template's collection starts from."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from logpond.base.errors import InputError, SettingsError
from logpond.base.sheets import read_list
from logpond.knowledge.recognise.collection_spec import MOST_START_URLS, UrlFile, numbered
from logpond.knowledge.recognise.templates import Template

_URL_ALONE = re.compile(r"(https?://|[\w-]+(\.[\w-]+)+(:\d+)?(?=/|$))[^\s\"]*", re.IGNORECASE)
_URL_IN_A_ROW = re.compile(r'"(https?://[^\s"]+)"|(https?://[^\s",;|]+)', re.IGNORECASE)
_LARGEST_FILE = 32 * 1024**2


def start_urls(template: Template, folder: Path) -> list[str]:
    """`folder` is that of all templates. No file outside it is read."""
    every = (
        url
        for given in template.spec.start_urls
        for url in (
            _of_file(template, given, folder) if isinstance(given, UrlFile) else numbered(given)
        )
    )
    if len(urls := list(islice(every, MOST_START_URLS + 1))) > MOST_START_URLS:
        raise SettingsError(
            f"{template.path}: start_urls: there are over {MOST_START_URLS:,}. Split them up."
        )
    return list(dict.fromkeys(urls))


def urls_in(text: str) -> Iterator[str]:
    """One URL a line, or a table with a column of them. Titles and headers hold none."""
    for line in (line.strip() for line in text.splitlines()):
        # Separators after it are a spreadsheet's empty cells.
        if _URL_ALONE.fullmatch(alone := line.rstrip(",;|\t ")) and not _has_more_cells(alone):
            yield alone if "://" in alone else f"https://{alone}"
        elif not line.startswith("#") and (found := _URL_IN_A_ROW.search(line)):
            yield found[1] or found[2]


def _has_more_cells(line: str) -> bool:
    """A query may well hold a comma, and a path seldom does."""
    return bool(re.search("[,;|]", line.partition("?")[0]))


def _of_file(template: Template, given: UrlFile, folder: Path) -> list[str]:
    path = (template.path.parent / given.file).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise SettingsError(f"{template.path}: start_urls: put {given.file} in {folder}.")
    if not (urls := list(urls_in(read_list(path, "utf-8-sig", _LARGEST_FILE)))):
        raise InputError(f"{path} holds no URL. Give one a line, such as https://example.com/a.")
    return urls
