import duckdb
import polars as pl
import pytest

from logpond.warehouse.day_files import day_files_query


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
