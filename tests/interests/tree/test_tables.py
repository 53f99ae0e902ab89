import pytest

from logpond.base.errors import InputError
from logpond.interests.tree import read_table, typed_frame


def column(cells, **options):
    return typed_frame(["x", "y"], [[cell, "1"] for cell in cells], "y", **options)["x"].to_list()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", " -2.5 ", "1e3", "", "?", "NA"], [1, -2.5, 1000, None, None, None]),
        (["1,5", "1,234"], [1.5, 1.234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1 000"], [1234.5, 1000]),
        (["1.234", "2"], [1.234, 2]),
        (["NA", "ZA", "?"], ["NA", "ZA", None]),
        (["2", "4", "more"], ["2", "4", "more"]),
    ],
)
def test_cells_are_typed(cells, expected):
    assert column(cells) == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["7", "1,234"], "line 3, column 'x': '1,234' is ambiguous"),
        (["1.5", "2.5", "3,5"], "line 4, .* one way"),
        ([*map(str, range(20)), "2O"], "line 22, .* not a number"),
        (["1"], "Too few rows"),
    ],
)
def test_doubtful_cells_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells)


def test_options_settle_doubt():
    assert column(["7", "1,234"], decimal=",") == [7, 1.234]
    assert column(["7", "1,234"], decimal=".") == [7, 1234]
    assert column(["7", "01"], categories=["x"]) == ["7", "01"]


def test_a_spreadsheet_export_is_read(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("Survey\n\nSize;Mass;My Class\n1,5;1,234;1\n2;?;2\n")
    frame, target = read_table(path, "My Class")
    assert frame.rows() == [(1.5, 1.234, "1"), (2, None, "2")]
    assert target == frame.columns[-1]
    with pytest.raises(InputError, match="Did you mean 'my_class'"):
        read_table(path, "myclas")


def test_spellings_of_a_value_are_one_value_unless_the_column_is_named(caplog):
    rows = [["Café", "a", "x"], ["café", "A", "x"], ["cafe\u0301", "a", "X"], ["café", "a", "y"]]
    frame = typed_frame(["shop", "code", "class"], rows, "class", categories=["code"])
    assert frame.rows() == [("café", c, k) for c, k in ("ax", "Ax", "ax", "ay")]
    assert "reading 'Café' as 'café'" in caplog.text


def test_a_class_that_is_a_whole_number_has_one_spelling():
    rows = [["a", cell] for cell in ("1", "1", "1.0", "1,00", "1.000", "10", "1.5")]
    classes = typed_frame(["x", "class"], rows, "class")["class"].to_list()
    assert classes == ["1", "1", "1", "1", "1.000", "10", "1.5"]
