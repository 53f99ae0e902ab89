import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.knowledge.recognise.page import Page, PageText, page_text

LAYOUT = """<html><head>{meta}<title> {title} </title><script>var tracker;</script></head>
<body class="sidebar-left"><nav><a href="/">Home 首页</a></nav>
<div class="top-nav"><a href="/shop">Shopping 购物</a></div><div id="ad_1">Cheap loans 贷款</div>
<div class="menu-open"><h1>{title}</h1><div class="read no-ads"><p>{text}</p></div></div>
<aside>Most read 热门</aside><div class="footer">Copyright 版权所有</div></body></html>"""
CHINESE = "朱镕基观看了昨晚的足球比赛，主队在下半场连进两球。"  # 镕 is in GBK, but not in GB2312.
ENGLISH = "The home side scored twice in the second half, and won the cup."


def read(body, charset=None):
    return page_text(Page.parse("http://a.test/", body, charset))


@pytest.mark.parametrize("sentence", [CHINESE, ENGLISH])
@pytest.mark.parametrize("length", [1, 15])
def test_navigation_and_adverts_are_stripped_from_short_and_long_pages(sentence, length):
    page = LAYOUT.format(meta="", title="Cup 决赛", text=sentence * length)
    found = read(page.encode(), "utf-8")
    assert found.title == "Cup 决赛"
    assert sentence in found.main_text
    for word in ("首页", "购物", "贷款", "热门", "版权", "tracker"):
        assert word not in found.text


@pytest.mark.parametrize(
    ("encoding", "charset", "meta"),
    [
        ("gbk", "gbk", ""),
        ("gbk", "gb2312", '<meta charset="utf-8">'),
        ("gbk", None, '<meta charset="gbk">'),
        ("gbk", "wrong", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">'),
        ("utf-8", None, ""),
        ("utf-8-sig", "gbk", ""),
    ],
)
def test_encodings(encoding, charset, meta):
    page = LAYOUT.format(meta=meta, title=CHINESE, text=CHINESE)
    assert read(page.encode(encoding), charset).title == CHINESE


@pytest.mark.parametrize(
    "body",
    [
        b'<?xml version="1.0" encoding="utf-8"?><html><title>Cup</title></html>',
        b'<meta property="og:title" content="Cup"><h1>Other</h1>',
        b"<body><svg><title>Icon</title></svg><h1>Cup</h1>",
    ],
)
def test_titles(body):
    assert read(body).title == "Cup"


@pytest.mark.parametrize("body", [b"", b"  ", b"<!-- nothing -->", b"<div>" * 5000])
def test_a_page_may_have_no_text(body):
    assert read(body) == PageText("", "")


def test_only_the_opening_of_a_huge_page_is_read():
    found = read(f"<div><p>{ENGLISH}</p>{'<br>' * 6000}<p>Postscript</p></div>".encode())
    assert ENGLISH in found.main_text
    assert "Postscript" not in found.main_text


def test_the_document_is_left_whole_for_templates():
    page = Page.parse("http://a.test/", LAYOUT.format(meta="", title="a", text="b").encode())
    page_text(page)
    assert page.document.xpath("//nav/a")


@settings(deadline=None, max_examples=50)
@given(st.lists(st.binary(max_size=9) | st.sampled_from([b"<p>", b"<nav>", b"</nav>", b"&#1;"])))
def test_any_bytes_can_be_read(pieces):
    read(b"".join(pieces)).text.encode()


@pytest.mark.parametrize("tags", ["<div>" * 300, "<font>" * 2000, "<table><tr><td>" * 600])
def test_text_below_many_unclosed_tags_is_read(tags):
    found = read(f"<title>Cup</title>{tags}<p>{ENGLISH} <b>Again</b>.</p><p>{CHINESE}".encode())
    assert all(text in found.main_text for text in (ENGLISH, "Again", CHINESE))


def test_the_domain_helps_to_guess_the_encoding_of_a_short_page():
    page = Page.parse("http://a.cn/", "<title>新闻</title>".encode("gbk"))
    assert page_text(page).title == "新闻"
