"""What a large public list costs: `python benchmarks/site_lists.py [--domains N] [--requests N]`.

It times `kb import-list` on a list in UT1's layout, and builds one day without it and with it,
in turn. The list has every site of the day.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import logpond
from rule_base import DAY, write_day

CATEGORIES = 40
SITES = 50_000


def write_list(folder: Path, domains: int) -> None:
    for category in range(CATEGORIES):
        (folder / f"kind{category}").mkdir(parents=True)
        lines = (f"site{n}.test\n" for n in range(category, domains, CATEGORIES))
        (folder / f"kind{category}" / "domains").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--domains", type=int, default=1_000_000)
    parser.add_argument("--requests", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3, help="the quickest counts")
    options = parser.parse_args()
    with TemporaryDirectory() as temporary:
        folder, without, with_list = Path(temporary), [], []
        write_day(folder, options.requests, SITES)
        (folder / "logpond.yml").write_text(
            "sources: {web: {format: combined, path: logs, role: network}}"
        )
        write_list(listed := folder / "blacklists", options.domains)
        logpond(None, folder, "run")
        for _ in range(options.rounds):
            without.append(logpond("the day with no list", folder, "run", "--date", DAY).seconds)
            logpond(f"importing {options.domains:,}", folder, "kb", "import-list", "ut1", listed)
            with_list.append(logpond("the day with it", folder, "run", "--date", DAY).seconds)
            logpond(None, folder, "kb", "remove-list", "ut1")
        query = "select request_share from marts.label_coverage where label_source = 'list'"
        [labelled] = json.loads(logpond(None, folder, "sql", query, "--format", "json").output)
    share, added = labelled["request_share"], min(with_list) / min(without) - 1
    print(f"The list labels {share:.0%} of the requests, and adds {added:.0%} to the build.")


if __name__ == "__main__":
    main()
