import json

import pytest

from logpond.knowledge.editor.proposal import as_template, propose
from logpond.knowledge.recognise.page import Page
from tests.knowledge.loop import invoke
from tests.knowledge.pointing.more_pages import PAGES


def read(url, html):
    page = Page.parse(url, html.encode())
    return as_template(propose(page)).extract(page)


@pytest.mark.parametrize("name", PAGES)
def test_the_proposed_template_reads_the_list_and_the_next_page(name):
    made = PAGES[name]
    found = read(made.url, made.html)
    assert len(found.records) == len(made.titles)
    for title, record in zip(made.titles, found.records, strict=True):
        assert (title,) in record.fields.values()
    assert found.next_page == made.next_page


def test_more_of_another_list_is_not_the_next_page():
    made = PAGES["lead story"]
    assert read(made.url, made.html.replace("/business/2", "/markets/2")).next_page is None


def test_the_command_prints_the_items_the_records_and_the_next_page(tmp_path):
    made, saved = PAGES["government notices"], tmp_path / "saved.html"
    saved.write_text(made.html, encoding="utf-8")
    answer = json.loads(invoke(tmp_path, "template", "suggest", saved, "--url", made.url, "--json"))
    items = Page.parse(made.url, saved.read_bytes()).document.xpath(answer["items"])
    assert [item.findtext("a") for item in items] == made.titles
    assert [record["title"] for record in answer["records"]] == made.titles
    assert answer["next_page"] == made.next_page
