"""How long small jobs take, start to exit: the demo, a run with nothing to do, and 300 days.

python benchmarks/start_up.py
"""

import json
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

DAYS = 300
LINES_PER_DAY = 50


def timed(title: str, folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "logpond", "-C", str(folder), *arguments]
    started = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    print(f"{time.perf_counter() - started:6.1f} s  {title}")
    return done.stdout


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
        timed("the demo", folder, "demo")
        timed("the demo again, with nothing to do", folder, "demo")
        timed("a run of it, with nothing to do", folder / "demo", "run")
        write_small_days(folder / "days")
        timed(f"{DAYS} days of {LINES_PER_DAY} lines", folder / "days", "run")
        days = json.loads(timed("their status", folder / "days", "status", "--json"))["days"]
        if [day["rows_published"] for day in days] != [LINES_PER_DAY] * DAYS:
            sys.exit("Not every line was published.")


if __name__ == "__main__":
    main()
