"""A whole template for a page, with no rule typed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from logpond.knowledge.domains import registered_domain
from logpond.knowledge.pointing.suggestion import suggest
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.template_file import TemplateFile
from logpond.knowledge.recognise.templates import Template, split_url
from logpond.knowledge.trial import NO_URL

# A template as its YAML has it. It need not be valid yet.
Draft = dict[str, Any]

_HOST = re.compile(r"[\w-]+(\.[\w-]+)*")


def propose(page: Page) -> Draft:
    found = suggest(page)
    fields = {
        f.name: f.xpath if f.kind == "text" else {"xpath": f.xpath, "as": f.kind}
        for f in found.fields
    }
    follow = {"detail": found.detail, "next_page": found.next_page}
    draft: Draft = {
        "items": found.items,
        "fields": fields,
        "follow": {key: xpath for key, xpath in follow.items() if xpath},
    }
    host = split_url(page.url).hostname or ""
    if page.url != NO_URL and _HOST.fullmatch(host):
        next_page = as_template(draft).extract(page).next_page if found.next_page else None
        urls = [page.url, *filter(None, [next_page])]
        draft = {
            "match": list(dict.fromkeys(_patterns(urls, is_list=bool(found.items)))),
            "start_urls": [page.url.replace("{", "%7B").replace("}", "%7D")],
            "labels": {"site": registered_domain(host)},
            **draft,
        }
    return {key: value for key, value in draft.items() if value}


def as_template(draft: Draft) -> Template:
    """To read a page with, although the draft may lack a start and a category."""
    usable = {"match": ["any.invalid"], "labels": {"category": "any"}} | draft
    return Template(Path("the template"), TemplateFile.parse(usable, "the template"))


def proposed_name(page: Page) -> str:
    url = split_url(page.url)
    site = registered_domain(url.hostname or "").partition(".")[0] if page.url != NO_URL else ""
    words = re.findall(r"[A-Za-z]{2,}", re.sub(r"\.\w+$", "", url.path))[:1]
    return re.sub(
        r"[^\w-]", "", "-".join([site, *words] if not site.isdecimal() else words)
    ).lower()


def _patterns(urls: list[str], *, is_list: bool) -> Iterator[str]:
    """A list's pages differ in their numbers, and single pages in their last segment too."""
    for url in map(split_url, urls):
        folder, _, name = re.sub(r"\d+|\s|\*", "*", url.path or "/").rstrip("/").rpartition("/")
        ending = "/" if url.path.endswith("/") or not url.path else ""
        last = name + ending if is_list or not folder else "*"
        yield re.sub(r"\*+", "*", f"{url.hostname}{folder}/{last}".replace("//", "/"))
