"""A whole template for a page, with no rule typed."""

import re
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
    links = [record.fields.get("link") for record in as_template(draft).extract(page).records]
    if found.items and all(links) and len(set(links)) == len(links):
        draft["key"] = ["link"]
    host = split_url(page.url).hostname or ""
    if page.url != NO_URL and _HOST.fullmatch(host):
        draft = {
            # A list's neighbours, such as /channel/2 or ?cat=2, are about something else.
            "match": [] if found.items else [_pages_like(page.url)],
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


def _pages_like(page_url: str) -> str:
    """Those in its folder, or in that folder for any other date."""
    url = split_url(page_url)
    folder, _, name = re.sub(r"[\s*]", "*", url.path).rstrip("/").rpartition("/")
    folder = re.sub(r"/(19|20)\d\d([/-]?\d\d?){0,2}(?=/|$)", "/*", folder)
    last = "*" if folder else re.sub(r"\d+", "*", name) + "/" * url.path[1:].endswith("/")
    return f"{url.hostname}{folder}/{last}"
