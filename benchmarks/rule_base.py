"""What a large rule base costs: `python benchmarks/rule_base.py [--rules N] [--requests N]`.

It times `kb import`, and builds one day with no rules and with all of them, in turn. The rules
are a third each of domains, paths and pages, and they label most of the day's URLs.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

DAY = "2024-03-01"
IMPORT_SECONDS = 10
ADDED_SHARE = 0.2


class Cost(NamedTuple):
    seconds: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu:.1f} s of CPU)"


def logpond(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "logpond", "-C", str(folder), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def timed(folder: Path, *arguments: str) -> Cost:
    started, before = time.perf_counter(), os.times()
    logpond(folder, *arguments)
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]))


def write_rules(path: Path, count: int) -> None:
    shapes = ("site{0}.test", "www.site{0}.test/part{1}/*", "www.site{0}.test/part0/{1}.html")
    rows = (f"{shapes[n % 3].format(n // 3, n % 4)},category{n % 40}\n" for n in range(count))
    path.write_text("pattern,category\n" + "".join(rows))


def write_day(folder: Path, requests: int, sites: int) -> None:
    (folder / "logs").mkdir()
    (folder / "logpond.yml").write_text("sources: {web: {format: combined, path: logs}}")
    random = Random(0)
    with (folder / "logs" / "access.log").open("w") as file:
        for n in range(requests):
            # Each tenfold of the ranking gets the same share of requests, as on the web.
            site, page = int(sites ** random.random()), int(50 ** random.random())
            url = f"http://www.site{site}.test/part{page % 4}/{page}.html"
            file.write(
                f"10.0.{n % 200}.{n % 251} - - [01/Mar/2024:{n % 24:02d}:00:00 +0000] "
                f'"GET {url} HTTP/1.1" 200 {n % 9_000}\n'
            )


def measure(folder: Path, rules: int, requests: int, rounds: int) -> bool:
    write_day(folder, requests, sites=rules // 2)
    write_rules(folder / "all.csv", rules)
    write_rules(folder / "none.csv", 0)
    logpond(folder, "run")
    imports, without, with_rules = [], [], []
    for _ in range(rounds):
        logpond(folder, "kb", "import", str(folder / "none.csv"), "--replace")
        without.append(timed(folder, "run", "--date", DAY))
        imports.append(timed(folder, "kb", "import", str(folder / "all.csv")))
        with_rules.append(timed(folder, "run", "--date", DAY))
    query = "select request_share from marts.label_coverage where label_source = 'rule'"
    [labelled] = json.loads(logpond(folder, "sql", query, "--format", "json"))
    added = min(with_rules).seconds / min(without).seconds - 1
    print(f"Importing {rules:,} rules: {min(imports)}; the target is {IMPORT_SECONDS} s")
    print(f"Building {requests:,} requests with no rules: {min(without)}")
    print(f"With rules that label {labelled['request_share']:.0%} of them: {min(with_rules)}")
    print(f"The rules add {added:.0%}; the target is under {ADDED_SHARE:.0%}")
    return min(imports).seconds < IMPORT_SECONDS and added < ADDED_SHARE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        return 0 if measure(Path(folder), options.rules, options.requests, options.rounds) else 1


if __name__ == "__main__":
    raise SystemExit(main())
