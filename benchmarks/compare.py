"""`logpond run` beside its peers, on the same input: what `make bench` runs.

python benchmarks/compare.py [operator] [combined] [blog] [files] [late] [scale] [--fraction 0.1]

It exits with 1 if two answers differ. A missed target is only printed: it depends on the machine.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb
import polars as pl
from measuring import Measured, logpond, measure
from traffic import DAY, Traffic, repeated_days, write_log, write_rules

sys.path.insert(0, str(Path(__file__).parents[1]))
from services.spark import spark_home

PEER = Path(__file__).parent / "peers" / "operator_day.py"
LINE_BYTES = 570
SAMPLES = Path(os.environ.get("LOGPOND_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))
# The peers build no interest profiles, and nothing that spans days.
PEERS_WORK = (
    "interests: {enabled: false}\nderived: {active_subscribers: false, cohort_retention: false}"
)

# For each of the peer's tables, a query that gives the same rows from Logpond's mart of that name.
ANSWERS = {
    "url_traffic": "select url, requests, subscribers, total_bytes, traffic_rank from {}",
    "subscriber_traffic": "select subscriber, requests, total_bytes from {}",
    "category_traffic": "select event_hour, category, requests, subscribers, total_bytes from {}",
    "http_enriched": "select site, category, topic, count(*), sum(down_bytes) from {} group by all",
}


class Result(NamedTuple):
    what: str
    value: float
    at_most: float = float("inf")
    at_least: float = 0

    def __str__(self) -> str:
        target = f"at least {self.at_least}" if self.at_least else f"at most {self.at_most}"
        verdict = "met" if self.at_least <= self.value <= self.at_most else "MISSED"
        return f"{self.value:6.2f}  {self.what} ({target}: {verdict})"


def operator(folder: Path, fraction: float) -> Iterator[Result]:
    submit = ["bash", spark_home() / "bin" / "spark-submit", "--driver-memory", "4g"]
    lines, log = int(10**7 * fraction), folder / "logs" / "gateway.log"
    write_log(log, Traffic(lines).operator_http())
    ours = _run(f"Logpond, {lines:,} lines of {log.stat().st_size // lines} bytes", folder, lines)
    (folder / "less").mkdir()
    (folder / "less" / "logs").symlink_to(log.parent)
    less = _run("the same, with only the peers' work", folder / "less", lines, PEERS_WORK)
    given = [log, folder / "rules.csv"]
    plain = measure("plain DuckDB", [sys.executable, PEER, "duckdb", *given, folder / "duckdb"])
    env = {"SPARK_HOME": str(spark_home()), "PYSPARK_PYTHON": sys.executable}
    env |= {"SPARK_LOCAL_IP": "127.0.0.1"}
    command = [*submit, PEER, "spark", *given, folder / "spark"]
    spark = measure("local Spark", command, os.environ | env)
    for peer in ("duckdb", "spark"):
        for table, query in ANSWERS.items():
            theirs = _rows(query, folder / peer / table / "*.parquet")
            _agree(f"{table} from {peer}", theirs, _published(folder, table))
    yield Result("times as long as DuckDB, for its work", less.seconds / plain.seconds, at_most=1.5)
    yield Result("times as long as DuckDB, by default", ours.seconds / plain.seconds, at_most=1.9)
    yield Result("times as fast as local Spark", spark.seconds / ours.seconds, at_least=2.3)


def combined(folder: Path, fraction: float) -> Iterator[Result]:
    lines, log = int(10**6 * fraction), folder / "access.log"
    write_log(log, Traffic(lines).combined())
    yield Result("times as fast as GoAccess", _beside_goaccess(log, lines), at_least=3)


def blog(folder: Path, fraction: float) -> Iterator[Result]:
    """GoAccess's best case, few URLs and visitors: a real log of 4 days, repeated over 28."""
    copies, log = int(100 * fraction), folder / "access.log"
    sample = (SAMPLES / "apache_combined.log").read_text().splitlines()
    write_log(log, repeated_days([line for line in sample if line.endswith('"')], copies, 28))
    lines = log.read_bytes().count(b"\n")
    yield Result("times as fast as GoAccess", _beside_goaccess(log, lines), at_least=1)


def _beside_goaccess(log: Path, lines: int) -> float:
    """GoAccess's time over Logpond's, each from the log to its finished report."""
    folder = log.with_name("pond")
    analyze = ["analyze", log, "--host", "www.example.com", "--keep", folder]
    ours = logpond(f"Logpond, {lines:,} combined lines", log.parent, *analyze)
    options = ["--no-global-config", "--no-progress", "--log-format=COMBINED", "--output=json"]
    peer = measure("GoAccess", ["goaccess", log, *options])
    report = json.loads(peer.output)
    totals = _rows("select sum(requests), sum(total_bytes) from {}", _mart(folder, "host_traffic"))
    general = report["general"]
    _agree("the totals from GoAccess", {(general["valid_requests"], general["bandwidth"])}, totals)
    return peer.seconds / ours.seconds


def files(folder: Path, fraction: float) -> Iterator[Result]:
    lines, count = int(200e6 * fraction) // LINE_BYTES, int(20_000 * fraction)
    text = pl.concat(Traffic(lines).operator_http())
    write_log(folder / "one" / "logs" / "gateway.log", [text])
    _write_flume_files(folder / "many" / "logs", text, count)
    one = _run(f"{lines:,} lines in one file", folder / "one", lines)
    many = _run(f"the same in {count:,} files", folder / "many", lines)
    for table in ANSWERS:
        _agree(table, _published(folder / "many", table), _published(folder / "one", table))
    yield Result("times as long in small files", many.seconds / one.seconds, at_most=1.5)


def late(folder: Path, fraction: float) -> Iterator[Result]:
    days, per_day, lines = 90, int(500_000 * fraction / 90) + 1, 10_000
    old, empty = folder / "old", folder / "empty"
    for day in (DAY - timedelta(days=back) for back in range(days)):
        text = pl.concat(Traffic(per_day, day).operator_http())
        _write_flume_files(old / "logs" / str(day), text, per_day)
    first = _run(f"{days} days in {days * per_day:,} files", old, days * per_day)
    yield Result("GB of memory at the peak", first.peak_bytes / 1e9, at_most=1.5)
    day = DAY - timedelta(days=days // 2)
    for project in (old, empty):
        write_log(project / "logs" / str(day) / "late.log", Traffic(lines, day).operator_http())
    alone = _run("a late file in an empty project", empty, lines)
    among = logpond("the same file after those", old, "run")
    _expect_requests(old, days * per_day + lines)
    yield Result("times as long with a history", among.seconds / alone.seconds, at_most=1.5)


def scale(folder: Path, fraction: float) -> Iterator[Result]:
    for urls, unique in (("300,000 URLs", 0.0), ("99% unique URLs", 0.99)):
        runs = []
        for lines in (int(2 * 10**6 * fraction), int(2 * 10**7 * fraction)):
            project, traffic = folder / str(lines), Traffic(lines, unique_urls=unique)
            write_log(project / "logs" / "gateway.log", traffic.operator_http())
            runs.append(_run(f"{lines:,} lines, {urls}", project, lines, "memory_limit: 1.5GiB"))
            shutil.rmtree(project)
        growth, peak = runs[1].seconds / runs[0].seconds, max(run.peak_bytes for run in runs)
        yield Result(f"times as long for ten times the lines, {urls}", growth, at_most=10)
        yield Result(f"GB of memory at the peak, {urls}", peak / 1e9, at_most=3)


def _start_project(folder: Path, source: str, settings: str = "") -> None:
    (folder / "logpond.yml").write_text(f"sources: {{traffic: {source}}}\n{settings}")
    write_rules(folder / "rules.csv")
    logpond(None, folder, "kb", "import", folder / "rules.csv")


def _run(title: str, folder: Path, lines: int, settings: str = "") -> Measured:
    """Publish the gateway's logs in a fresh project."""
    _start_project(folder, "{format: operator_http, path: logs}", settings)
    measured = logpond(title, folder, "run")
    _expect_requests(folder, lines)
    return measured


def _write_flume_files(folder: Path, lines: pl.Series, count: int) -> None:
    folder.mkdir(parents=True)
    for number in range(count):
        some = lines[number * len(lines) // count : (number + 1) * len(lines) // count]
        (folder / f"FlumeData.{1709251200000 + number}").write_text("\n".join([*some, ""]))


def _mart(project: Path, table: str) -> Path:
    return project / "warehouse" / "marts" / table / "dt=*" / "*.parquet"


def _rows(query: str, parquet: Path) -> set[tuple[object, ...]]:
    return set(duckdb.execute(query.format("read_parquet(?)"), [str(parquet)]).fetchall())


def _published(project: Path, table: str) -> set[tuple[object, ...]]:
    return _rows(ANSWERS[table], _mart(project, table))


def _expect_requests(project: Path, lines: int) -> None:
    published = _rows("select sum(requests) from {}", _mart(project, "url_traffic"))
    _agree("the number of requests", published, {(lines,)})


def _agree(what: str, found: set[tuple[object, ...]], expected: set[tuple[object, ...]]) -> None:
    if not found or found != expected:
        sys.exit(f"The answers differ in {what}: {list(found ^ expected)[:4]}")


COMPARISONS: dict[str, Callable[[Path, float], Iterator[Result]]] = {
    each.__name__: each for each in (operator, combined, blog, files, late, scale)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(COMPARISONS))
    parser.add_argument("--fraction", type=float, default=1, help="of each input's full size")
    options = parser.parse_args()
    if unknown := set(options.names) - COMPARISONS.keys():
        parser.error(f"there is no comparison called {min(unknown)}")
    if {"combined", "blog"} & {*options.names} and not shutil.which("goaccess"):
        parser.error("GoAccess is not installed: apt install goaccess")
    if "blog" in options.names and not (SAMPLES / "apache_combined.log").exists():
        parser.error("blog needs apache_combined.log in the folder that LOGPOND_SAMPLES names")
    if "operator" in options.names and not shutil.which("java"):
        parser.error("Spark needs Java: apt install openjdk-17-jdk-headless")
    for name in options.names:
        with TemporaryDirectory(prefix="logpond-bench-") as folder:
            for result in COMPARISONS[name](Path(folder), options.fraction):
                print(result, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
