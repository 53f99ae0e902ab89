import re
from html import escape

import pytest

from logpond.knowledge.pointing.paths import field_name, field_path, items_path, next_page_path
from logpond.knowledge.pointing.suggestion import suggest
from logpond.knowledge.recognise.page import Page

ODD = [
    "a'b",
    'a"b',
    "a'b\"c",
    "x:y",
    "a]|//*[",
    "\x01\x0b",
    "\ufffe",
    "²",
    "a\xa0b",
    "{x}",
    "长" * 999,
]
ITEM = '<li><a href="/{0}">The title of story number {0}</a><p>Told on day {0}</p></li>'


def parse(html):
    return Page.parse("http://site.example/", html.encode())


def stories(count):
    return "<ul>" + "".join(map(ITEM.format, range(count))) + "</ul>"


@pytest.mark.parametrize("tag", ["div", "o:p", "x'y", "é"])
@pytest.mark.parametrize("odd", ODD, ids=range(len(ODD)))
def test_any_name_gives_a_path_that_works(odd, tag):
    said = escape(odd)
    names = " ".join(f'{n}="{said}"' for n in ("class", "id", "itemprop", "rel", "title"))
    page = parse(
        "".join(
            f'<x{tag} {names} data-{odd[:3].strip("]")}=1><a {names} href="/{n}">Long story {n}</a>'
            f"<dl><dt>{said}</dt><dd {names}>{n}</dd></dl></x{tag}>"
            for n in range(4)
        )
        + f'<p><a {names} href="/p/2">{said}</a></p>'
    )
    document = page.document
    *titles, forward = document.iter("a")
    items = document.xpath(suggest(page).items)
    assert items == document.xpath(items_path(titles[:1])) == [a.getparent() for a in titles]
    assert document.xpath(next_page_path(forward)) == [forward]
    for element in items[1].iter():
        assert document.xpath(field_path([element])) == [element]
        assert items[1].xpath(field_path([element], items)) == [element]
        assert re.fullmatch(r"[a-z][a-z0-9_]{0,62}", field_name(element, "text", ()))


@pytest.mark.parametrize(
    ("html", "count"),
    [("<div>" * 2000 + stories(5), 5), (stories(16_000), 16_000)],
    ids=["deep", "long"],
)
def test_reads_a_page_of_any_size(html, count):
    page = parse(html)
    assert len(page.document.xpath(suggest(page).items)) == count
    last = page.document.xpath("//a")[-1]
    assert page.document.xpath(field_path([last])) == [last]


@pytest.mark.parametrize("html", ["", "text", "<frameset></frameset>", "<a></a>" * 9])
def test_an_empty_page_has_no_list(html):
    assert suggest(parse(html)).items is None
