import math

import duckdb
import jinja2
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logpond.base.errors import InputError
from logpond.interests.tree import Attribute, Node, Tree, from_json, predict, to_json, to_sql

AWKWARD = ["it's", 'a "b"', "back\\", "{{ x }}", "{% if", "{#", "5%s", "a;b", "a\nb", "--", "${x}"]
WORDS = [*AWKWARD, "", " ", "a", "A", "a ", "新闻", "🙂", "\0"]
NUMBERS = [-1e300, -2.5, 0.0, 5e-324, 0.1, 0.1 + 0.2, 0.3, 1.0, 2.0**53, 1e22]
KINDS = {"select": "category", "cell id": "category", "size": "number", "年龄": "number"}
ATTRIBUTES = tuple(Attribute(*each) for each in KINDS.items())
SCHEMA = {name: pl.String if kind == "category" else pl.Float64 for name, kind in KINDS.items()}

words = st.sampled_from(WORDS)
word_cells = st.none() | words | st.just("unseen")
number_cells = st.none() | st.sampled_from([*NUMBERS, math.nan, math.inf, -math.inf])
rows = st.lists(
    st.tuples(word_cells, word_cells, number_cells, number_cells), min_size=15, max_size=30
)
# Small whole counts make ties between classes common.
counts = st.tuples(*[st.sampled_from([0.0, 1.0, 2.0, 1 / 3])] * 3)


@st.composite
def nodes(draw, depth):
    if depth == 0 or (depth < 3 and draw(st.booleans())):
        return Node(draw(counts.filter(any)))
    name = draw(st.sampled_from(list(KINDS)))
    if KINDS[name] == "number":
        test = {"threshold": draw(st.sampled_from(NUMBERS))}
        children = [draw(nodes(depth - 1)) for _ in range(2)]
    else:
        test = {"values": tuple(draw(st.lists(words, min_size=1, max_size=4, unique=True)))}
        children = [*(draw(nodes(depth - 1)) for _ in test["values"]), Node(draw(counts))]
    total = tuple(map(sum, zip(*(child.counts for child in children), strict=True)))
    return Node(total, name, children=tuple(children), **test)


@pytest.fixture(scope="module")
def run():
    with duckdb.connect() as connection:
        yield lambda sql, frame: connection.from_arrow(frame).select(sql).pl().to_series().to_list()


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(nodes(3), st.lists(words, min_size=3, max_size=3, unique=True), rows)
def test_sql_agrees_with_numpy_after_storage_and_jinja(run, root, classes, rows):
    tree = Tree("y", tuple(classes), ATTRIBUTES, root)
    frame = pl.DataFrame(rows, schema=SCHEMA, orient="row")
    sql = jinja2.Template(to_sql(from_json(to_json(tree)), "duckdb")).render()
    assert run(sql, frame) == predict(tree, frame).to_list()


def one_test(name, value):
    root = Node((2, 3), name, values=(value,), children=(Node((2, 0)), Node((0, 3))))
    return Tree("y", ("hit", "miss"), (Attribute(name, "category"),), root)


@pytest.mark.parametrize("engine", ["duckdb", "hive", "spark"])
@pytest.mark.parametrize("value", AWKWARD)
def test_nothing_that_a_layer_would_interpret_reaches_the_text(engine, value):
    sql = to_sql(one_test("x", value), engine)
    assert not set(sql) & set("\\{}%;$")
    assert f"unhex('{value.encode().hex()}')" in sql


def test_an_unsafe_column_name_needs_an_expression(run):
    tree = one_test("{{ x }}", "a")
    with pytest.raises(InputError, match="cannot be written safely"):
        to_sql(tree, "hive")
    sql = to_sql(tree, "duckdb", {"{{ x }}": "lower(x)"})
    assert run(sql, pl.DataFrame({"x": ["A", "B", None]})) == ["hit", "miss", "miss"]


def test_the_deepest_tree_stays_within_the_parser_limits(run):
    node = Node((0, 1))
    for threshold in range(64):
        node = Node((threshold + 1, 1), "x", float(threshold), children=(node, Node((1, 0))))
    tree = from_json(to_json(Tree("y", ("a", "b"), (Attribute("x", "number"),), node)))
    assert run(to_sql(tree, "duckdb"), pl.DataFrame({"x": [0, 1, None]})) == ["b", "a", "a"]
