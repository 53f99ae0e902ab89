"""A quick way to read the usual line or URL gives what the thorough way gives."""

import polars as pl
from hypothesis import example, given
from hypothesis import strategies as st

from logpond.config.formats import builtin_formats
from logpond.parsing.cells import matched_groups
from logpond.parsing.clients import parties_of, read_prefix
from logpond.parsing.urls import clean_urls, respelled

COMBINED = builtin_formats()["combined"]
USUAL_LINE = '10.0.0.1 - - [01/Mar/2024:12:00:00 +0000] "GET /a HTTP/1.1" 200 5 "-" "curl 8"'
URL_PIECES = [*"/?#&@:=.A新 ", "http://", "https://", "ftp://", "a.cn", "a.cn/", "80", "utm_x"]


def pieces(choices):
    return st.lists(st.sampled_from(choices), max_size=8).map("".join)


@given(
    st.lists(st.none() | pieces(URL_PIECES) | pieces(URL_PIECES).map("a.cn/".__add__), max_size=30),
    st.sampled_from([[], ["utm_*"], ["all"]]),
)
@example(["a.cn/", "https://a.cn/b?c", "a.cn/b?", "http://a.cn/?utm_x=1", None], [])
def test_urls(urls, drop):
    logged = pl.Series(urls, dtype=pl.String)
    assert clean_urls(logged, drop).rows() == respelled(logged, drop).rows()


WORDS = ["1.2.3.4", "1.2.3.4:80", "1.2.3.400", "a.cn", "A.cn:443", "::1", "-", "ann", "a,b", ""]
WORDS += ["1.2.3.4, 5.6.7.8", "1.2.3.4:5,6"]


@given(
    st.lists(st.tuples(*[st.sampled_from(WORDS)] * 3), max_size=30),
    st.sampled_from([None, "a.cn", "1.2.3.4"]),
)
def test_prefixes(words, host):
    prefixes = [f"{first} {second} - {user}".strip() for first, second, user in words]
    prefixes += [f"{first} - {user}".strip() for first, _, user in words]
    found = parties_of(pl.Series(prefixes, dtype=pl.String), host)
    assert found.to_dicts() == [read_prefix(each, host)._asdict() for each in prefixes]


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 2), pieces([*' \t"\\[]-a1,']))))
def test_combined_lines(changes):
    changed = (USUAL_LINE[:at] + text[:3] + USUAL_LINE[at + cut :] for at, cut, text in changes)
    lines = pl.Series([USUAL_LINE, *changed])
    quick, thorough = (COMBINED.model_copy(update={"pattern": (p,)}) for p in COMBINED.pattern)
    assert matched_groups(lines, quick)[1][0]
    found, fits = matched_groups(lines, COMBINED)
    expected, expected_fits = matched_groups(lines, thorough)
    assert (found.to_dicts(), fits.to_list()) == (expected.to_dicts(), expected_fits.to_list())
