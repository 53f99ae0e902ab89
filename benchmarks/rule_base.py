"""What a large rule base costs: `python benchmarks/rule_base.py [--rules N] [--requests N]`.

It times `kb import`, and builds one day with no rules and with all of them, in turn. The rules
are a third each of domains, paths and pages, and they label most of the day's URLs.
"""

import argparse
import json
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from measuring import logpond

DAY = "2024-03-01"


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder, without, with_rules = Path(temporary), [], []
        write_day(folder, options.requests, sites=options.rules // 2)
        write_rules(folder / "all.csv", options.rules)
        write_rules(folder / "none.csv", 0)
        logpond(None, folder, "run")
        for _ in range(options.rounds):
            logpond(None, folder, "kb", "import", folder / "none.csv", "--replace")
            without.append(logpond("the day with no rules", folder, "run", "--date", DAY).seconds)
            logpond(f"importing {options.rules:,}", folder, "kb", "import", folder / "all.csv")
            with_rules.append(logpond("the day with them", folder, "run", "--date", DAY).seconds)
        query = "select request_share from marts.label_coverage where label_source = 'rule'"
        [labelled] = json.loads(logpond(None, folder, "sql", query, "--format", "json").output)
    share, added = labelled["request_share"], min(with_rules) / min(without) - 1
    print(f"The rules label {share:.0%} of the requests, and add {added:.0%} to the build.")


if __name__ == "__main__":
    main()
