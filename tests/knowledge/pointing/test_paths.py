import re

import pytest

from logpond.knowledge.pointing.paths import field_name, field_path, items_path, next_page_path
from logpond.knowledge.recognise.page import Page
from tests.knowledge.pointing.pages import PAGERS, PAGES


def parse(html):
    return Page.parse("http://site.example/", html.encode()).document


def saying(document, text):
    return document.xpath("//*[text()=$text]", text=text)[0]


def read(context, path):
    return [element.text_content() for element in context.xpath(path)]


def column(html, items, *clicked):
    document = parse(html)
    rows = document.xpath(items)
    path = field_path([saying(document, text) for text in clicked], rows)
    return [read(row, path) for row in rows]


@pytest.mark.parametrize("clicks", [1, 2])
@pytest.mark.parametrize("made", PAGES, ids=lambda made: made.name)
def test_clicking_titles_gives_the_list_and_its_titles(made, clicks):
    document = Page.parse(made.url, made.html).document
    clicked = [saying(document, title) for title in made.titles[1 : 1 + clicks]]
    items = document.xpath(items_path(clicked))
    path = field_path(clicked, items)
    assert [read(item, path) for item in items] == [[title] for title in made.titles]


def test_a_click_outside_any_list_is_refused():
    document = parse("<h1>Floods</h1><p>It rained.</p>")
    with pytest.raises(ValueError, match="part of a list"):
        items_path([saying(document, "Floods")])


SHOP = (
    '<body><div id="shop"><h1>Tea</h1><table><tr><th>Origin</th><td>Assam</td></tr>'
    '<tr><th>Weight</th><td>1 kg</td></tr></table><div class="goods">'
    + "".join(
        f'<div id="p{n}8812" class="odd mt-2 css-1q2w3e product"><a href="/{n}">Tea {n}</a>'
        f'<span class="text-sm price">£{n}</span><span>Loose</span></div>'
        for n in range(3)
    )
    + "</div></div></body>"
)
REDESIGNS = {
    "wrapper": lambda html: re.sub("<span.*?</span>|<table>.*</table>", r"<div>\g<0></div>", html),
    "banner": lambda html: html.replace("<h1>", "<div><span>Sale</span></div><h1>"),
    "classes": lambda html: html.replace("odd mt-2 css-1q2w3e product", "product css-9z8y7x wide"),
    "advert": lambda html: html.replace(
        '<div id="p1', '<div><a href="/x">Buy</a></div><div id="p1'
    ),
    "badge": lambda html: html.replace("</a>", "</a><span>New</span>"),
    "row": lambda html: html.replace("<table>", "<table><tr><th>Leaf</th><td>Black</td></tr>"),
}


@pytest.mark.parametrize("redesign", REDESIGNS)
def test_paths_survive_a_small_change_of_layout(redesign):
    before, after = parse(SHOP), parse(REDESIGNS[redesign](SHOP))
    items = items_path([saying(before, "Tea 1")])
    price = field_path([saying(before, "£1")], before.xpath(items))
    assert [read(item, price) for item in after.xpath(items)] == [["£0"], ["£1"], ["£2"]]
    assert read(after, field_path([saying(before, "1 kg")])) == ["1 kg"]


def test_what_is_in_no_item_gets_an_absolute_path():
    document = parse(SHOP)
    assert field_path([saying(document, "Tea")], document.find_class("product")) == "//h1"


TAGGED = (
    '<li><a>T1</a><p class="tags"><a>a</a><a>b</a><a>c</a></p></li>'
    '<li><a>T2</a><p class="tags"><a>d</a></p></li>'
)


def test_a_second_tag_widens_one_tag_to_all():
    assert column(TAGGED, "//li", "a") == [["a"], ["d"]]
    assert column(TAGGED, "//li", "a", "b") == [["a", "b", "c"], ["d"]]


def test_widens_to_an_item_that_is_built_differently():
    html = "<li><h2>A</h2><p>x</p></li><li><div><h3>B</h3></div></li><li><h3>C</h3></li>"
    assert column(html, "//li", "A", "B") == [["A"], ["B"], ["C"]]


def test_unrelated_examples_select_nothing_more():
    document = parse(SHOP)
    path = field_path([saying(document, "Tea"), saying(document, "Assam")])
    assert read(document, path) == ["Tea", "Assam"]


def test_an_item_without_the_field_is_not_given_another():
    html = '<li><b class="sale">-5%</b><b class="price">1</b></li>'
    html += '<li><b class="price">2</b></li>' * 2
    assert column(html, "//li", "-5%") == [["-5%"], [], []]


def test_a_term_without_a_definition_is_not_given_the_next_ones():
    html = "<dl><dt>A</dt><dd>a</dd><dt>B</dt><dt>C</dt><dd>c</dd></dl>"
    assert column(html, "//dt", "a") == [["a"], [], ["c"]]


@pytest.mark.parametrize("group", ["<section>{}</section>", "{}"])
def test_reads_the_heading_of_an_items_group(group):
    html = "".join(group.format(f"<h2>{day}</h2><p>x</p><p>y</p>") for day in ("Monday", "Tuesday"))
    assert column(html, "//p", "Tuesday") == [["Monday"]] * 2 + [["Tuesday"]] * 2


@pytest.mark.parametrize("clicked", ["2", "3"])
@pytest.mark.parametrize("paging", ["bootstrap", "numbers", "bold", "aria", "chinese", "arrows"])
def test_clicking_a_number_gives_the_link_after_the_current_page(paging, clicked):
    pages = [parse(PAGERS[paging](at)) for at in (1, 2, 3, 4)]
    path = next_page_path(saying(pages[0], clicked))
    found = [[link.get("href") for link in page.xpath(path)] for page in pages]
    assert found == [["/list?p=2"], ["/list?p=3"], ["/list?p=4"], []]


@pytest.mark.parametrize(
    ("html", "taken", "name"),
    [
        ("<h2><a>x</a></h2>", [], "title"),
        ("<h2>x</h2>", ["title"], "title_2"),
        ('<b itemprop="ratingValue">x</b>', [], "rating_value"),
        ("<table><tr><th>Unit weight</th></tr><tr><td>x</td></tr></table>", [], "unit_weight"),
        ("<dl><dt>作者：</dt><dd>x</dd></dl>", [], "author"),
        ('<b class="author-bio">x</b>', [], "author_bio"),
        ('<b class="category">x</b>', [], "section"),
        ('<b itemprop="site">x</b>', [], "source"),
        ('<b class="topic">x</b>', [], "field_2"),
        ('<b class="mt-2 标签栏">x</b>', ["field_2"], "field_3"),
    ],
)
def test_names_a_field(html, taken, name):
    assert field_name(saying(parse(html), "x"), "text", taken) == name
