"""Time and peak memory of exporting one day of `marts.url_traffic`, to SQLite and to files.

python benchmarks/export.py [--rows N] [--url URL]

`--url` names another database to send to. Its table `benchmark_url_traffic` is written.
"""

import argparse
import os
import subprocess
import sys
import time
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

DAY = "2024-03-01"
TABLE = "marts.url_traffic"
SETTINGS = "exports: {bi: {url: '${TARGET_URL}', tables: [url_traffic], prefix: benchmark_}}"


def publish_day(folder: Path, rows: int) -> None:
    import polars as pl

    from logpond.catalog.partitions import DataFile, StagedFile
    from logpond.project import Project
    from logpond.warehouse.change import change_warehouse
    from logpond.warehouse.parquet import schema_of, write_frame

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


def timed(title: str, folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "logpond", "-C", str(folder), *arguments]
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    print(
        f"{time.perf_counter() - started:6.1f} s {usage.ru_utime + usage.ru_stime:6.1f} s of CPU "
        f"{usage.ru_maxrss // 1024:5d} MB  {title}{' (failed)' if status else ''}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--url", default="sqlite:///bi.db")
    options = parser.parse_args()
    os.environ["TARGET_URL"] = options.url
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "logpond.yml").write_text(SETTINGS)
        # In a process of its own: a child's peak memory starts from its parent's.
        publisher = get_context("spawn").Process(target=publish_day, args=(folder, options.rows))
        publisher.start()
        publisher.join()
        timed("to the database", folder, "exports", "--send")
        timed("again, with nothing owed", folder, "exports", "--send")
        for name in ("day.parquet", "day.csv", "day.xlsx"):
            timed(f"to {name}", folder, "export", TABLE, "-o", str(folder / name))


if __name__ == "__main__":
    main()
