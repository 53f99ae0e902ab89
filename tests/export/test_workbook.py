"""The rows that Logpond writes itself read back as those that XlsxWriter would write."""

import math
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import openpyxl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from logpond.base.errors import InputError
from logpond.export.workbook import refuse_past_limits, write_workbook

TIME = "yyyy-mm-dd hh:mm:ss"
PIECES = ["_x000D_", "_x", "0041_", "&amp;", "]]>", "</t>", "{}", "$0", *"\0\r\n\t \x1f\uffff<=😀"]


def written(path, *arrays):
    write_workbook(path, "t", ["a"], [pa.record_batch([each], names=["a"]) for each in arrays])
    return cells(path)[1:]


def cells(path):
    column = openpyxl.load_workbook(path).active["A"]
    return [(cell.value, cell.data_type, cell.number_format) for cell in column]


@settings(max_examples=20)
@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text()).map("".join), min_size=1))
@example(["", *PIECES, "".join(PIECES)])
def test_any_text_is_escaped_as_xlsxwriter_escapes_it(tmp_path_factory, texts):
    folder = tmp_path_factory.mktemp("texts")
    with xlsxwriter.Workbook(folder / "theirs.xlsx", {"constant_memory": True}) as book:
        sheet, style = book.add_worksheet(), book.add_format({"num_format": "@"})
        for row, text in enumerate(texts):
            sheet.write_string(row, 0, text, style)
    assert written(folder / "ours.xlsx", pa.array(texts)) == cells(folder / "theirs.xlsx")


@pytest.mark.parametrize(
    ("values", "kind", "number_format"),
    [
        ([True, False], "b", "General"),
        ([0, 1 - 10**15, 10**15 - 1], "n", "0"),
        ([0.1, -1e-7, 1e300], "n", "General"),
        ([datetime(1900, 2, 28), datetime(1900, 3, 1), datetime(9999, 1, 1, 1, 2, 3)], "d", TIME),
    ],
)
def test_values_keep_their_type_and_a_null_has_no_cell(tmp_path, values, kind, number_format):
    empty, *rest = written(tmp_path / "a.xlsx", pa.array([None, *values]))
    assert empty == (None, "n", "General")
    assert rest == [(value, kind, number_format) for value in values]


def test_a_date_is_its_midnight(tmp_path):
    found = written(tmp_path / "a.xlsx", pa.array([date(2024, 3, 1)]))
    assert found == [(datetime(2024, 3, 1), "d", TIME)]


@pytest.mark.parametrize(
    "values",
    [[10**15, -(2**63)], [math.nan, -math.inf], [["<a>"]], [b"\0"], [timedelta(hours=1)]],
)
def test_what_a_cell_cannot_hold_is_text(tmp_path, values):
    found = written(tmp_path / "a.xlsx", pa.array(values))
    assert found == [(str(value), "s", "@") for value in values]


def test_the_sheet_has_a_fixed_bold_header_and_states_its_size(tmp_path):
    path, names = tmp_path / "a.xlsx", [f"c{n}" for n in range(28)]
    batch = pa.record_batch([[n, n] for n in range(28)], names=names)
    write_workbook(path, "t" * 40, names, [batch, batch[:0], batch])
    sheet = openpyxl.load_workbook(path).active
    assert list(sheet.values) == [tuple(names), *[tuple(range(28))] * 4]
    assert (sheet.title, sheet.freeze_panes, sheet["AB1"].font.b) == ("t" * 31, "A2", True)
    with path.open("rb") as file:
        streamed = openpyxl.load_workbook(file, read_only=True).active
        assert streamed.calculate_dimension() == "A1:AB5"


def test_a_list_that_is_too_long_as_text_is_refused():
    batch = pa.record_batch([pa.array([list(range(9000))])], names=["a"])
    extract = SimpleNamespace(name="t", has_over=lambda rows: False, batches=lambda: [batch])
    with pytest.raises(InputError, match=r"t\.a is longer than the 32,767"):
        refuse_past_limits(extract)
