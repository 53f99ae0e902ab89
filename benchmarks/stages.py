"""Where the operator day's time goes: `python benchmarks/stages.py [--lines N]`.

Landing is a command of its own here, and dbt runs one model at a time, so that no two stages
share a second. `logpond run` overlaps them, and takes a little less than their sum.
"""

import argparse
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import logpond
from traffic import Traffic, write_log, write_rules

SETTINGS = "sources: {traffic: {format: operator_http, path: logs}}\ndbt: {threads: 1}"
MODEL_DONE = re.compile(r"OK created .* model \w+\.(\w+) .* in ([0-9.]+)s\]")
WORTH_NAMING_SECONDS = 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000_000)
    options = parser.parse_args()
    with TemporaryDirectory(prefix="logpond-bench-") as temporary:
        folder = Path(temporary)
        (folder / "logpond.yml").write_text(SETTINGS)
        write_log(folder / "logs" / "gateway.log", Traffic(options.lines).operator_http())
        write_rules(folder / "rules.csv")
        logpond(None, folder, "kb", "import", folder / "rules.csv")
        logpond("landing", folder, "land")
        built = logpond("building, checking and publishing, of which:", folder, "-v", "run")
    models = [(float(seconds), name) for name, seconds in MODEL_DONE.findall(built.messages)]
    named = sorted((each for each in models if each[0] >= WORTH_NAMING_SECONDS), reverse=True)
    rest = built.seconds - sum(seconds for seconds, _ in named)
    for seconds, name in (*named, (rest, "start-up, smaller models, checks and the swap")):
        print(f"{seconds:7.1f} s  {name}")


if __name__ == "__main__":
    main()
