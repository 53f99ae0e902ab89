import duckdb
import polars as pl
import pytest

from logpond.pipeline.run import land
from logpond.warehouse.day_files import day_files_query
from tests.support import deliver, flow_line, flow_project, rows


def test_a_folder_above_the_project_does_not_replace_a_column(tmp_path):
    project = flow_project(tmp_path / "region=north", {"region": "henan"})
    deliver(project, "logs/a", [flow_line()])
    land(project)
    assert rows(project, "select dt, region from landed.http") == [("2024-03-01", "henan")]


@pytest.mark.parametrize("above", ["plain", "region=north/dt=never"])
def test_folders_above_the_warehouse_are_not_columns_and_days_are_pruned(tmp_path, above):
    warehouse = tmp_path / above
    files = [warehouse / f"dt=2024-03-0{day}" / "version" / "a.parquet" for day in (1, 2, 3)]
    for file in files:
        pl.DataFrame({"region": ["henan"]}).write_parquet(file, mkdir=True)
    files[2].write_text("A query that opens this one fails.")
    query = day_files_query("$files", warehouse)
    found = duckdb.execute(
        f"from ({query}) where dt = '2024-03-02'", {"files": list(map(str, files))}
    )
    assert found.fetchall() == [("henan", "2024-03-02")]
