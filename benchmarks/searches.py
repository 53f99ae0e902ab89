"""How long it takes to count the searches in some log4j files, from landing to publishing.

python benchmarks/searches.py [--logs 20] [--megabytes 50]
"""

import argparse
import json
import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import logpond

SETTINGS = "sources: {app: {format: search_log4j, path: logs, logger: com.example.SearchLog}}"
THREAD = "[ACTIVE] ExecuteThread: '3' for queue: 'weblogic.kernel.Default (self-tuning)'"
FIELDS = ["OFFICE", "STATUS", "ORDERNO", "NAME", "PHONE", "FROM", "TO", "POSTCODE"]


def write_log(path: Path, day: date, size: int, search_share: float, uses: Counter[str]) -> None:
    random, stamp = Random(str(day)), f"{day:%d %b %Y}"
    choices = [random.sample(FIELDS, random.randrange(1, 5)) for _ in range(500)]
    step = max(1, 86_400_000 * 150 // size)
    with path.open("w") as log:
        written = ms = 0
        while written < size:
            ms = (ms + step) % 86_400_000
            second, millis = divmod(ms, 1000)
            at = f"{second // 3600:02d}:{second // 60 % 60:02d}:{second % 60:02d},{millis:03d}"
            if random.random() < search_share:
                uses.update(criteria := random.choice(choices))
                logger, message = "SearchLog", "-".join([f"FIND_{ms % 7}", *criteria])
            else:
                logger, message = "OrderStore", f"Loaded order {ms} in {ms % 90} ms"
            line = f"{ms} [{THREAD}] DEBUG com.example.{logger}  {stamp} {at} - {message}\n"
            written += log.write(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--logs", type=int, default=20)
    parser.add_argument("--megabytes", type=int, default=50)
    parser.add_argument("--search-share", type=float, default=0.5, help="of all lines")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder, uses = Path(temporary), Counter[str]()
        (folder / "logpond.yml").write_text(SETTINGS)
        (folder / "logs").mkdir()
        for number in range(options.logs):
            day, size = date(2024, 3, 1) + timedelta(days=number), options.megabytes * 10**6
            write_log(folder / "logs" / f"app.log.{number}", day, size, options.search_share, uses)
        logpond(f"{options.logs} logs of {options.megabytes} MB", folder, "run")
        query = "select criterion, sum(uses) as uses from marts.search_criteria group by criterion"
        counted = json.loads(logpond(None, folder, "sql", query, "--format", "json").output)
        if {row["criterion"]: row["uses"] for row in counted} != uses:
            sys.exit("The counts are wrong.")


if __name__ == "__main__":
    main()
