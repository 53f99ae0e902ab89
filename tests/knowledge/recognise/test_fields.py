from pathlib import Path

import pytest

from logpond.base.errors import SettingsError
from logpond.knowledge.recognise.conditions import Condition
from logpond.knowledge.recognise.page import Page
from logpond.knowledge.recognise.template_file import TemplateFile
from logpond.knowledge.recognise.templates import Template

PAGE = Page.parse(
    "http://a.example/films/1",
    b'<title>One film</title><base href="/x/"><a href="2?a=1" data-ID="7">'
    b"<b>Ann</b> &amp; <i>Bo</i>"
    b'</a>tail<p><img src="data:," data-src="p.jpg"></p><img id=wide srcset="s.jpg 1x, l.jpg 2x">'
    b'<a id=js href="javascript:go()">By: Cy (UK)</a>'
    b"<article><p>One.</p><p>Two.<br>Three wo<s>r</s>ds<script>go()</script></p></article>",
)
BASE = {"match": "a.example", "labels": {"category": "video"}}


def template(**keys):
    return Template(Path("t.yml"), TemplateFile.parse(BASE | keys, "t.yml"))


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"xpath": "//a[1]", "as": "html"}, ["<b>Ann</b> &amp; <i>Bo</i>"]),
        ({"xpath": "//b", "as": "outer_html"}, ["<b>Ann</b>"]),
        ({"xpath": "//b", "as": "link"}, ["http://a.example/x/2?a=1"]),
        ({"xpath": "//*[@id='js']", "as": "link"}, []),
        ({"xpath": "//p", "as": "image"}, ["http://a.example/x/p.jpg"]),
        ({"xpath": "//*[@id='wide']", "as": "image"}, ["http://a.example/x/s.jpg"]),
        ({"xpath": "//a", "as": "attribute", "attribute": "data-ID"}, ["7"]),
        ("//article", ["One. Two. Three words"]),
        ("//script", ["go()"]),
        ({"as": "url"}, ["http://a.example/films/1"]),
        ({"as": "title", "trim_end": "film"}, ["One"]),
        ({"xpath": ["//i", "//u", "//b"], "join": " and "}, ["Bo and Ann"]),
        ({"xpath": "//*[@id='js']", "trim_start": ":", "trim_end": "("}, ["Cy"]),
    ],
)
def test_each_kind_of_field(field, expected):
    assert list(template(fields={"导演": field}).extract(PAGE).extra.get("导演", ())) == expected


@pytest.mark.parametrize(
    ("test", "values", "expected"),
    [
        ({"below": 1000}, ["¥999.50 (was 1,200)"], True),
        ({"below": 1000}, ["$1,200"], False),
        ({"above": -5}, ["-3 °C"], True),
        ({"above": 0}, ["COVID-19"], True),
        ({"below": 1}, ["sold out"], False),
        ({"below": "2024-03-01"}, ["2024年2月29日 12:00"], True),
        ({"above": "2024-03-01"}, ["2024/3/1"], False),
        ({"contains": "HD"}, ["a", "Ｆｕｌｌ ｈｄ"], True),
        ({"not_equals": "a"}, ["a", "b"], False),
        ({"not_contains": "a"}, [], True),
        ({"empty": False}, [], False),
    ],
)
def test_conditions(test, values, expected):
    assert Condition.parse({"field": "f"} | test, "t.yml").holds({"f": values}) is expected


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"fields": {"a": {"xpath": "//["}}}, r"fields\.a\.xpath.*not XPath"),
        ({"fields": {"a": {"as": "link"}}}, "fields.a: give it an 'xpath'"),
        ({"fields": {"price": "//b"}, "key": "prize"}, "key: 'prize' is no field. Did you mean"),
        ({"fields": {"a": "//b"}, "filters": {"field": "a", "below": "cheap"}}, "not a number"),
        ({"start_urls": "a.example/1"}, "Start it with https://"),
        ({"start_urls": "http://a.example/{1..999999999}"}, "Narrow the range"),
        ({"start_urls": "http://a.example/{1-9}"}, r"page=\{1\.\.20\}"),
        ({"start_urls": "http://a.example/", "schedule": "daily"}, "not a schedule"),
        ({"schedule": "@daily"}, "needs 'start_urls'"),
        ({"fields": {"a": "//b"}, "stop": {"when": {"field": "a", "contains": ""}}}, "stop.when"),
        ({"pages": "5-2"}, "comes before"),
        ({"steps": [{"scroll": "bottom"}]}, "render: true"),
        ({"detail_fields": {"a": "//b"}}, "need 'items'"),
    ],
)
def test_a_wrong_key_is_named(keys, said):
    with pytest.raises(SettingsError, match=said):
        template(**keys)


def test_an_upgrade_does_not_make_the_first_releases_templates_fetch_their_pages_again():
    assert template(fields={"topic": "//b"}).fingerprint == "7b7ead4c244915e8d5c2bb3138299976"
    assert (
        template(fields={"topic": "//b"}, items="//a").fingerprint
        != "7b7ead4c244915e8d5c2bb3138299976"
    )


def test_a_page_without_a_body_tag_has_its_content_in_the_body():
    page = Page.parse("http://a.example/", b"<title>T</title><nav>a</nav><main>b</main><p>c")
    assert template(fields={"all": "//body"}).extract(page).extra["all"] == ("ab c",)
