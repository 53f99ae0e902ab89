import csv
import math
from datetime import datetime

import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from logpond.base.errors import LogpondError
from logpond.export import extracts, workbook
from logpond.export.extracts import file_batches
from logpond.export.files import SUFFIXES, export_file
from logpond.warehouse.parquet import schema_of
from tests.export.published import (
    COLUMNS,
    DAY,
    MOMENT,
    NEXT_DAY,
    THIRD_DAY,
    phones,
    publish,
    visits_project,
)
from tests.support import logpond

ROW = ("013700000001", "新闻😀", 1, 2**40, 0.25, True, datetime(2024, 3, 1, 12, 30, 5))
FORMULAS = ["=1+1", "+8613700000001", "-2+3", "@SUM(A1)", "\t=1"]
OTHER_TEXTS = ["{=1+1}", "http://a.cn/", "<r><t>a</t></r>", "<r>a & b</r>", "1e5", "#N/A"]


@pytest.fixture
def project(tmp_path):
    return visits_project(tmp_path / "project")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def read(path):
    if path.suffix == ".xlsx":
        return list(openpyxl.load_workbook(path).active.values)
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
        return [tuple(frame.columns), *frame.rows()]
    with path.open(newline="", encoding="utf-8") as file:
        return list(map(tuple, csv.reader(file)))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_chosen_days_are_written_with_their_types(project, out, suffix):
    for dt in (DAY, NEXT_DAY, THIRD_DAY):
        publish(project, dt, [dict(zip(COLUMNS, ROW, strict=True))])
    path, header = out / f"visits{suffix}", ("dt", *COLUMNS)
    row = tuple(map(str, ROW)) if suffix == ".csv" else ROW
    assert export_file(project, "marts.visits", [DAY, NEXT_DAY], path) == 2
    assert read(path) == [header, (DAY, *row), (NEXT_DAY, *row)]
    assert export_file(project, "Visits", None, path) == 3
    assert export_file(project, "visits", ["2020-01-01"], path) == 0
    assert read(path) == [header]
    assert list(out.iterdir()) == [path]


def test_logged_text_is_only_text_in_a_workbook(project, out):
    publish(project, DAY, phones(*FORMULAS, *OTHER_TEXTS))
    export_file(project, "visits", None, out / "a.xlsx")
    cells = openpyxl.load_workbook(out / "a.xlsx").active["B"][1:]
    assert [cell.value for cell in cells] == FORMULAS + OTHER_TEXTS
    assert {(c.data_type, c.number_format, c.hyperlink) for c in cells} == {("s", "@", None)}


def test_logged_text_is_no_formula_in_csv(project, out):
    publish(project, DAY, phones(*FORMULAS, "a\r=1+1", "a\0b"))
    export_file(project, "visits", None, out / "a.csv")
    expected = [*(f"'{text}" for text in FORMULAS), "a\r=1+1", "a\0b"]
    assert [row[1] for row in read(out / "a.csv")[1:]] == expected


def test_numbers_that_a_spreadsheet_cannot_hold_become_text(project, out):
    publish(project, DAY, [{"bytes": 10**15 + 1, "share": math.inf}])
    export_file(project, "visits", None, out / "a.xlsx")
    assert read(out / "a.xlsx")[1][4:6] == ("1000000000000001", "inf")


def test_too_many_rows_are_refused_before_any_is_read(project, out, monkeypatch):
    half = schema_of(project.tables["marts.visits"]).to_frame().clear(2**19)
    publish(project, DAY, half, half)
    monkeypatch.delattr(extracts, "partition_batches")
    with pytest.raises(LogpondError, match="1,048,575 rows"):
        export_file(project, "visits", None, out / "a.xlsx")
    assert list(out.iterdir()) == []


def test_a_cell_is_never_cut_short(project, out):
    publish(project, DAY, [{"url": "长" * 32_767}])
    publish(project, NEXT_DAY, [{"url": "😀" * 16_384}])
    with pytest.raises(LogpondError, match=r"visits\.url is longer than the 32,767"):
        export_file(project, "visits", None, out / "a.xlsx")
    export_file(project, "visits", [DAY], out / "a.xlsx")
    assert read(out / "a.xlsx")[1][2] == "长" * 32_767


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_leaves_the_earlier_file_as_it_was(project, out, suffix):
    for dt in (DAY, NEXT_DAY):
        publish(project, dt, phones("1"))
    next(project.root.rglob(f"dt={NEXT_DAY}/*/*.parquet")).write_text("torn")
    path = out / f"a{suffix}"
    path.write_text("earlier")
    with pytest.raises(LogpondError, match=f"logpond run --date {NEXT_DAY}"):
        export_file(project, "visits", None, path)
    assert [file.read_text() for file in out.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    ("table", "name", "cause"),
    [
        ("vists", "a.csv", "Did you mean 'visits'"),
        ("visits", "a.xls", "shows no format"),
        ("visits", "missing/a.csv", "folder exists"),
    ],
)
def test_wrong_arguments_are_explained(project, out, table, name, cause):
    with pytest.raises(LogpondError, match=cause) as refused:
        export_file(project, table, None, out / name)
    assert refused.value.exit_status == 2


def test_a_monthly_view_gives_the_whole_months_that_the_range_touches(project, out, monkeypatch):
    for dt in ("2024-02-29", DAY, "2024-03-31"):
        rows = [{"url": url, "requests": 2, "total_bytes": 5} for url in ("a", "b", "c")]
        publish(project, dt, rows, table="marts.url_traffic")
    monkeypatch.setattr(extracts, "ROWS_PER_BATCH", 2)
    export_file(project, "url_traffic_monthly", [DAY, NEXT_DAY], out / "a.parquet")
    frame = pl.read_parquet(out / "a.parquet")
    assert sorted(frame.select("url", "requests").rows()) == [("a", 4), ("b", 4), ("c", 4)]
    assert frame.schema["up_bytes"] == pl.Int64

    monkeypatch.setattr(workbook, "MOST_ROWS", 3)
    assert export_file(project, "url_traffic_monthly", [DAY], out / "a.xlsx") == 3
    with pytest.raises(LogpondError, match="fit in a worksheet"):
        export_file(project, "url_traffic_monthly", None, out / "a.xlsx")


def test_timestamps_are_read_as_hive_and_spark_write_them(out):
    schema = pa.schema({"at": pa.timestamp("us")})
    for kind, int96 in ((pa.timestamp("ns"), True), (pa.timestamp("us", "UTC"), False)):
        table = pa.table({"at": pa.array([MOMENT], kind)})
        pq.write_table(table, out / "f", use_deprecated_int96_timestamps=int96, store_schema=False)
        assert [b.to_pylist() for b in file_batches(out / "f", schema)] == [[{"at": MOMENT}]]


def test_the_command_writes_a_range(project, out):
    for dt in (DAY, THIRD_DAY):
        publish(project, dt, [{"subscriber": "13700000001"}], table="marts.subscriber_traffic")
    options = ("--from", DAY, "--to", NEXT_DAY, "-o", out / "a.xlsx")
    assert "Wrote 1 row" in logpond(project.root, "export", "subscriber_traffic", *options).stderr
    assert [row[:2] for row in read(out / "a.xlsx")] == [("dt", "subscriber"), (DAY, "13700000001")]
