"""How long small jobs take, start to exit: the demo, a run with nothing to do, and 300 days.

python benchmarks/start_up.py
"""

import json
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import logpond

DAYS = 300
LINES_PER_DAY = 50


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


def main() -> None:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        logpond("the demo", folder, "demo")
        logpond("the demo again, with nothing to do", folder, "demo")
        logpond("a run of it, with nothing to do", folder / "demo", "run")
        write_small_days(folder / "days")
        logpond(f"{DAYS} days of {LINES_PER_DAY} lines", folder / "days", "run")
        days = json.loads(logpond("their status", folder / "days", "status", "--json").output)[
            "days"
        ]
        if [day["rows_published"] for day in days] != [LINES_PER_DAY] * DAYS:
            sys.exit("Not every line was published.")


if __name__ == "__main__":
    main()
