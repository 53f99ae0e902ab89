"""How long small jobs take, start to exit: the demo, one model, an idle run, 1 day and 300.

python benchmarks/start_up.py
"""

import json
import os
import shutil
import sys
from contextlib import chdir
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import logpond, measure

from logpond.base.bundled import DBT_PROJECT

DAYS = 300
LINES_PER_DAY = 50
MODEL = "url_traffic"


def write_small_days(folder: Path) -> None:
    (folder / "logs").mkdir(parents=True)
    (folder / "logpond.yml").write_text("sources: {web: {format: combined, path: logs}}")
    for offset in range(DAYS):
        day = date(2023, 1, 1) + timedelta(days=offset)
        lines = (
            f'10.0.0.{n % 9} - - [{day:%d/%b/%Y}:12:00:{n:02d} +0000] "GET /{n % 17} HTTP/1.1" '
            f"200 {n * offset}\n"
            for n in range(LINES_PER_DAY)
        )
        (folder / "logs" / f"{day}.log").write_text("".join(lines))


def one_small_day(folder: Path) -> None:
    """Each run but the first, which pays for parsing the models, has one more day to publish."""
    write_small_days(folder)
    waiting = sorted((folder / "logs").rename(folder / "waiting").iterdir())
    (folder / "logs").mkdir()
    seconds = []
    for file in waiting[:6]:
        file.rename(folder / "logs" / file.name)
        seconds.append(logpond(None, folder, "run").seconds)
    print(f"{median(seconds[1:]):7.1f} s for a run of one small day, after the first")


def one_model(demo: Path, copy: Path) -> None:
    """Plain dbt has the easier job: the shipped profile's tables are empty."""
    dbt, quiet = Path(sys.executable).with_name("dbt"), {**os.environ, "DO_NOT_TRACK": "1"}
    with chdir(shutil.copytree(DBT_PROJECT, copy)):
        measure(None, [dbt, "parse"], quiet)
        logpond("its first `logpond dbt run`", demo, "dbt", "run", "-s", MODEL)
        plain, ours = [], []
        for _ in range(5):
            plain.append(measure(None, [dbt, "run", "-s", MODEL], quiet).seconds)
            ours.append(logpond(None, demo, "dbt", "run", "-s", MODEL).seconds)
    print(f"{median(ours):7.1f} s for a later one, and {median(plain):.1f} s for plain dbt's")


def main() -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        logpond("the demo", folder, "demo")
        logpond("the demo again, with nothing to do", folder, "demo")
        logpond("a run of it, with nothing to do", folder / "demo", "run")
        one_model(folder / "demo", folder / "dbt_project")
        one_small_day(folder / "day")
        write_small_days(folder / "days")
        logpond(f"{DAYS} days of {LINES_PER_DAY} lines", folder / "days", "run")
        days = json.loads(logpond("their status", folder / "days", "status", "--json").output)[
            "days"
        ]
        if [day["rows_published"] for day in days] != [LINES_PER_DAY] * DAYS:
            sys.exit("Not every line was published.")


if __name__ == "__main__":
    main()
