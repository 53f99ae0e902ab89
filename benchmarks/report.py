"""How long `logpond report` takes, start to exit, over many days that each have many URLs.

python benchmarks/report.py [--days 400] [--urls 5000]
"""

import argparse
import sys
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import logpond


def write_logs(folder: Path, days: int, urls: int) -> None:
    (folder / "logs").mkdir()
    (folder / "logpond.yml").write_text(
        "sources: {web: {format: combined, path: logs, host: a.cn}}"
    )
    for offset in range(days):
        day = date(2023, 1, 1) + timedelta(days=offset)
        lines = (
            f'10.0.0.1 - - [{day:%d/%b/%Y}:{n % 24:02d}:00:00 +0000] "GET /{n}" 200 {10**8 // n}\n'
            for n in range(1, urls + 1)
        )
        (folder / "logs" / f"{day}.log").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=400)
    parser.add_argument("--urls", type=int, default=5000, help="distinct URLs a day")
    size = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_logs(folder, size.days, size.urls)
        logpond(None, folder, "run")
        logpond(f"the report on {size.days} days of {size.urls:,} URLs", folder, "report")
        if f"of {size.urls:,} URLs" not in (folder / "report.html").read_text(encoding="utf-8"):
            sys.exit("The report does not hold every URL.")


if __name__ == "__main__":
    main()
