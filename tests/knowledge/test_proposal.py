import pytest

from logpond.knowledge.editor.proposal import propose
from logpond.knowledge.recognise.page import Page
from tests.knowledge.films import FILMS, list_page


def test_a_list_claims_no_neighbour_and_is_keyed_by_its_links():
    draft = propose(Page.parse("http://a.example/channel/1", list_page(FILMS, "/channel/1/2")))
    assert ("match" in draft, draft["key"]) == (False, ["link"])


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("/film/heat-1995", "/film/*"),
        ("/channel/1/77.html", "/channel/1/*"),
        ("/news/2024/03/01/a-story/", "/news/*/*"),
        ("/item77.html", "/item*.html"),
        ("/about/", "/about/"),
        ("", "/"),
    ],
)
def test_a_single_page_stands_for_those_in_its_folder(path, pattern):
    draft = propose(Page.parse(f"http://a.example{path}", b"<h1>One page</h1>"))
    assert draft["match"] == [f"a.example{pattern}"]
