"""Time and peak memory of exporting one day of `marts.url_traffic`, to SQLite and to files.

python benchmarks/export.py [--rows N] [--url URL]

`--url` names another database to send to. Its table `benchmark_url_traffic` is written.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from measuring import logpond

from logpond.api.project import Project
from logpond.catalog.partitions import DataFile, StagedFile
from logpond.warehouse.change import change_warehouse
from logpond.warehouse.parquet import schema_of, write_frame

DAY = "2024-03-01"
TABLE = "marts.url_traffic"
SETTINGS = "exports: {bi: {url: '${TARGET_URL}', tables: [url_traffic], prefix: benchmark_}}"


def publish_day(folder: Path, rows: int) -> None:
    project, number = Project(folder), pl.int_range(rows)
    table = project.tables[TABLE]
    text = pl.format("http://news{}.example.com/2024/03/01/{}.html", number % 997, number)
    frame = pl.select(
        (text if kind == pl.String else number.cast(kind)).alias(name)
        for name, kind in schema_of(table).items()
    )
    with change_warehouse(project, [DAY]) as change:
        with project.storage.writing("_staging/day") as local:
            file = DataFile(name=write_frame(frame, local), layout=table.layout)
        path = f"_staging/day/{file.name}"
        change.append(StagedFile(table_name=TABLE, dt=DAY, path=path, file=file))
        with change.commit():
            pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--url", default="sqlite:///bi.db")
    options = parser.parse_args()
    os.environ["TARGET_URL"] = options.url
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "logpond.yml").write_text(SETTINGS)
        publish_day(folder, options.rows)
        logpond("to the database", folder, "exports", "--send")
        logpond("again, with nothing pending", folder, "exports", "--send")
        for name in ("day.parquet", "day.csv", "day.xlsx"):
            logpond(f"to {name}", folder, "export", TABLE, "-o", str(folder / name))


if __name__ == "__main__":
    main()
