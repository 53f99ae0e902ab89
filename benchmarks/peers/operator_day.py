"""Run operator_day.sql: `python operator_day.py duckdb|spark LOG RULES OUTPUT_FOLDER`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

COLUMNS = [f"c{index}" for index in range(49)]


def tables() -> Iterator[tuple[str, str]]:
    for part in Path(__file__).with_suffix(".sql").read_text().split("-- table: ")[1:]:
        name, query = part.split("\n", 1)
        yield name, query


def on_duckdb(log: str, rules: str, folder: Path) -> None:
    import duckdb

    db = duckdb.connect(config={"preserve_insertion_order": False})
    db.execute("create macro timestamp_micros(micros) as make_timestamp(micros)")
    text = dict.fromkeys(COLUMNS, "varchar")
    db.read_csv(log, sep="\t", quotechar="", columns=text, auto_detect=False).create_view("fields")
    db.read_csv(rules, all_varchar=True).create_view("rules")
    for name, query in tables():
        (folder / name).mkdir()
        db.sql(query).write_parquet(file := str(folder / name / "part.parquet"))
        db.read_parquet(file).create_view(name)


def on_spark(log: str, rules: str, folder: Path) -> None:
    from pyspark.sql import SparkSession

    settings = {
        "spark.master": "local[*]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.local.dir": str(folder / "spill"),
        "spark.sql.warehouse.dir": str(folder),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": 4 * (os.cpu_count() or 1),
    }
    spark = SparkSession.builder.config(map=settings).getOrCreate()
    text = ", ".join(f"{name} string" for name in COLUMNS)
    spark.read.csv(log, schema=text, sep="\t", quote="").createTempView("fields")
    spark.read.csv(rules, header=True).createTempView("rules")
    for name, query in tables():
        spark.sql(query).write.parquet(str(folder / name))
        spark.read.parquet(str(folder / name)).createTempView(name)
    spark.stop()


if __name__ == "__main__":
    engine, log, rules, output = sys.argv[1:]
    Path(output).mkdir()
    {"duckdb": on_duckdb, "spark": on_spark}[engine](log, rules, Path(output))
