import pytest

from logpond.base.errors import SettingsError
from logpond.interests.expression import And, Not, Or, Term, parse

A, B, C = map(Term, "abc")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a OR b And NOT c", Or((A, And((B, Not(C)))))),
        ("not a and b", And((Not(A), B))),
        ("not(a or b)and c", And((Not(Or((A, B))), C))),
        ("Short Films or android notes", Or((Term("short films"), Term("android notes")))),
        ("Topic: 足球 or category:a:b", Or((Term("足球", "topic"), Term("a:b", "category")))),
        ("\uff08topic\uff1a\u201c新闻 or\u201d\uff09", Term("新闻 or", "topic")),
        ("'a and b' or \"news (local)\"", Or((Term("a and b"), Term("news (local)")))),
        ("kids' tv or 'it''s' or 'topic:a'", Or((Term("kids' tv"), Term("it's"), Term("topic:a")))),
    ],
)
def test_an_expression_is_read(text, expected):
    assert parse(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a and", "at its end: a name is missing"),
        ("a and or b", "character 7 .*a name is missing"),
        ("topic: and b", "character 8 .*a name is missing"),
        ("a or ''", "character 6 .*a name is missing"),
        ("a not b", "character 3 .*'and' or 'or' is missing"),
        ("a topic:b", "character 3 .*'and' or 'or' is missing"),
        ("a and (b or c", "character 7 .*bracket is never closed"),
        ("a or b)", "character 7 .*never opened"),
        ('a or "b', "character 6 .*quote is never closed"),
        ("(" * 900 + "a" + ")" * 900, "up to 20 deep"),
        (" or ".join("a" * 51), "up to 50 names"),
        ("a" * 2001, "up to 2000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_says_where_and_what(text, message):
    with pytest.raises(SettingsError, match=message):
        parse(text)
