import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logpond.base.errors import InputError
from logpond.base.sheets import read_sheet, write_sheet


def read(folder, data):
    (folder / "sheet.csv").write_bytes(data.encode() if isinstance(data, str) else data)
    return [row.cells for row in read_sheet(folder / "sheet.csv", ["phone", "full_name"]).rows]


@pytest.mark.parametrize(
    "text",
    [
        'phone,full_name\n1,"Li, 明"\n',
        "\ufeffsep=;\r\nPhone ; Full Name;\r\n;;\r\n1;Li, 明;\r\n",
        "Contacts, 2024\n\nFULL-NAME\tPHONE\nLi, 明\t1",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [{"phone": "1", "full_name": "Li, 明"}]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1,Li\n", "no header row names 'phone' and 'full_name'"),
        ("phone,full_name\n1,Li, Ming\n", "line 2: there are more cells"),
        ('phone,full_name\n1,"Li\n2,Wu\n', "line 2: .*quotes"),
        ("phone,full_name,Phone\n", "two columns are called 'phone'"),
        ("phone,full_name\n1,明\n".encode("gbk"), "line 2: the text is not utf-8"),
    ],
)
def test_an_ambiguous_sheet_is_refused_with_its_line(tmp_path, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, data)


@given(st.text("'=+-@a1,\"", min_size=1, max_size=5))
def test_text_is_written_so_that_it_is_no_formula_and_reads_back(tmp_path, value):
    out = io.StringIO()
    write_sheet(out, ["phone", "full_name"], [[value, "x"]])
    _, (cell, _) = csv.reader(out.getvalue().splitlines())
    assert not cell.startswith(("=", "+", "@", "-a"))
    assert read(tmp_path, out.getvalue()) == [{"phone": value, "full_name": "x"}]


def test_a_carriage_return_in_a_cell_starts_no_row():
    out = io.StringIO(newline="")
    write_sheet(out, ["url"], [["a\r=1+1"]])
    assert list(csv.reader(io.StringIO(out.getvalue(), newline=""))) == [["url"], ["a\r=1+1"]]
