"""How long a year of calls takes to publish, and `logpond calls` to list one person's month.

python benchmarks/calls.py --calls 500
python benchmarks/calls.py --calls 10000000
"""

import argparse
import json
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from measuring import logpond

SETTINGS = "country: CN\nsources: {switch: {format: call_record, path: logs}}"
CALLS_PER_PERSON = 100
FIRST_NUMBER = 10_000_000_000


def make_calls(count: int, days: int) -> pl.DataFrame:
    random, people = np.random.default_rng(1), max(10, count // CALLS_PER_PERSON)
    numbers = {
        "caller": FIRST_NUMBER + random.integers(people, size=count),
        "callee": FIRST_NUMBER + random.integers(people, size=count),
        "start": np.sort(random.integers(days * 86400, size=count)),
        "seconds": random.integers(1800, size=count),
    }
    start = pl.lit(datetime(2023, 1, 1)) + pl.duration(seconds="start")
    return pl.DataFrame(numbers).with_columns(start=start.dt.strftime("%Y%m%d%H%M%S"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000_000)
    parser.add_argument("--days", type=int, default=365)
    options = parser.parse_args()
    calls = make_calls(options.calls, options.days)
    phone = calls["caller"][0]
    is_theirs = (pl.col("caller") == phone) | (pl.col("callee") == phone)
    wanted = calls.filter(is_theirs, pl.col("start").str.starts_with("202301"))["seconds"]
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "logpond.yml").write_text(SETTINGS)
        (folder / "logs").mkdir()
        calls.write_csv(folder / "logs" / "calls.tsv", separator="\t", include_header=False)
        logpond(f"publishing {options.calls:,} calls over {options.days} days", folder, "run")
        for _ in range(3):
            asked = ["calls", f"+86{phone}", "--month", "2023-01", "--format", "json"]
            listed = json.loads(logpond("one person's month", folder, *asked).output)
            if sorted(call["duration_s"] for call in listed) != sorted(wanted):
                sys.exit("The list is wrong.")


if __name__ == "__main__":
    main()
