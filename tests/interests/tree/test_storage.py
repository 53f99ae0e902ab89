import pytest

from logpond.base.errors import InputError
from logpond.interests.tree import Attribute, Node, Tree, from_json, to_json, to_rules

AGE = Node((3, 5), "age", 17.0, children=(Node((3, 1)), Node((0, 4))))
TREE = Tree(
    "interest",
    ("games", "news"),
    (Attribute("age", "number"), Attribute("place", "category")),
    Node((5.5, 5), "place", values=("St John's",), children=(AGE, Node((2.5, 0)))),
)


def test_a_stored_tree_comes_back_equal():
    assert from_json(to_json(TREE)) == TREE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}", "", "Invalid JSON"),
        ("logpond-tree", "other", "format"),
        ('"version":1', '"version":2', "format version 2"),
        ('"games",', "", "count"),
        ('"threshold":17.0,', "", "test of 'age'"),
        ('"attribute":"place"', '"attribute":"town"', "test of 'town'"),
    ],
)
def test_a_bad_file_is_refused_by_name(old, new, message):
    with pytest.raises(InputError, match=f"^model.json .*{message}"):
        from_json(to_json(TREE).replace(old, new), "model.json")


def test_rules_read_as_sentences():
    assert to_rules(TREE).splitlines() == [
        'if place = "St John\'s" and age <= 17 then interest = "games"  (rows: 4, right: 75%)',
        'if place = "St John\'s" and age > 17 then interest = "news"  (rows: 4, right: 100%)',
        'if place is any other value then interest = "games"  (rows: 2.5, right: 100%)',
    ]
