from urllib.parse import urljoin

import pytest

from logpond.knowledge.pointing.suggestion import suggest
from logpond.knowledge.recognise.page import Page
from tests.knowledge.pointing.pages import PAGERS, PAGES, build, frame, links, phrase


def text(item, path):
    return " ".join(item.xpath(f"normalize-space({path})").split())


def next_url(page, path):
    found = page.document.xpath(path) if path else []
    addresses = [node if isinstance(node, str) else node.get("href") for node in found]
    return urljoin(page.url, addresses[0]) if addresses else None


@pytest.mark.parametrize("made", PAGES, ids=lambda made: made.name)
def test_finds_the_list_its_links_and_the_next_page(made):
    page = Page.parse(made.url, made.html)
    found = suggest(page)
    items = page.document.xpath(found.items)
    assert found.fields[0].name == "title"
    assert [text(item, found.fields[0].xpath) for item in items] == made.titles
    details = [link.get("href") for item in items for link in item.xpath(found.detail)]
    assert [urljoin(made.url, href) for href in details] == made.links
    assert next_url(page, found.next_page) == made.next_page


@pytest.mark.parametrize("paging", [name for name in PAGERS if name != "none"])
def test_the_first_pages_next_link_leads_through_all_the_pages(paging):
    made = [
        build("news", "<ul>{}</ul>", "<li>{a}<p>{s}</p></li>", 9 - at, "divs", paging, at)
        for at in (1, 2, 3, 4)
    ]
    pages = [Page.parse(each.url, each.html) for each in made]
    path = suggest(pages[0]).next_page
    assert [next_url(page, path) for page in pages] == [each.next_page for each in made]
    assert suggest(pages[-1]).next_page is None


def test_proposes_each_piece_of_a_card_once():
    made = next(made for made in PAGES if made.name == "grid in rows")
    found = suggest(Page.parse(made.url, made.html))
    assert [(field.name, field.kind) for field in found.fields] == [
        ("title", "text"),
        ("link", "link"),
        ("image", "image"),
        ("price", "text"),
    ]


@pytest.mark.parametrize("chrome", ["semantic", "divs", "bare", "table"])
def test_an_article_is_not_a_list(chrome):
    paragraphs = "".join(f"<p>{phrase(n, 40)} <a href='/w/{n}'>see</a>.</p>" for n in range(6))
    article = (
        "<h1>Floods</h1><span class='author'>Ann</span><time>2024-03-01</time>"
        f"<div class='story'>{paragraphs}</div><ul>{links(5, words=6, to='also')}</ul>"
    )
    body = frame(chrome, False).replace("<h1>Latest</h1>", "").replace("@@", article)
    page = Page.parse("http://site.example/a", body.encode())
    found = suggest(page)
    assert found.items is None
    read = {field.name: text(page.document, field.xpath) for field in found.fields}
    assert read.pop("text").startswith(phrase(0, 40))
    assert read == {"title": "Floods", "author": "Ann", "date": "2024-03-01"}


@pytest.mark.parametrize(
    "content",
    [
        f"<ul class='names'>{links(15, to='name')}</ul><a href='?page=2'>Next</a>",
        "<div>" + "".join(f"<a href='/{n}'><img src='/{n}.jpg'></a>" for n in range(15)) + "</div>",
    ],
    ids=["single words before a pager", "pictures"],
)
def test_a_list_with_little_text_is_preferred_to_an_unmarked_footer(content):
    page = Page.parse("http://site.example/", frame("bare", False).replace("@@", content).encode())
    assert len(page.document.xpath(suggest(page).items)) == 15
