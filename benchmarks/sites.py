"""What the site marts cost: `python benchmarks/sites.py [--lines N]`.

It times `logpond run` over one day of `combined` lines, as `role: network` and as `role: site`. It
fails if the site takes over 1.5 times as long, or 3 GB.
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from measuring import Measured, logpond
from traffic import Traffic, write_log

AGENTS = 50_000
MOST_TIMES_AS_LONG = 1.5
MOST_BYTES = 3e9

_WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
# Every tenth agent is a robot's.
_AGENT_LAYOUTS = [
    *[f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_WEBKIT} Chrome/126.0.{{}}.0 Safari/537.36"] * 4,
    *[f"Mozilla/5.0 (Linux; Android 14; SM-{{}}) {_WEBKIT} Chrome/126.0 Mobile Safari/537.36"] * 3,
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) Version/17.5 Mobile/{} Safari/604.1",
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.{}",
    "Mozilla/5.0 (compatible; Googlebot/2.{}; +http://www.google.com/bot.html)",
]
_REFERRERS = ["-", "https://www.google.com/", "https://t.co/x", *["https://site.example/"] * 7]


def lines(count: int, page_share: float) -> Iterator[pl.Series]:
    """200,000 addresses, each with one of the agents, ask for 300,000 pages and their images."""
    agents = pl.Series(_AGENT_LAYOUTS[n % 10].format(n) for n in range(AGENTS))
    random, path = np.random.default_rng(3), pl.col("path")
    at = pl.from_epoch(pl.col("hundredths") // 100).dt.strftime("%d/%b/%Y:%H:%M:%S +0000")
    layout = '{} - - [{}] "GET {} HTTP/1.1" {} {} "{}" "{}"'
    for piece in Traffic(count).requests():
        draw = pl.Series(random.random(len(piece)))
        target = (
            pl.when(draw < page_share / 50)
            .then(pl.format("{}&utm_campaign={}", path, "section"))
            .when(draw < page_share)
            .then(path)
            .otherwise(path.str.replace(".html", ".png", literal=True))
        )
        referrer = pl.Series(_REFERRERS).gather(piece["flow"] % len(_REFERRERS))
        agent = agents.gather(piece["phone"].cast(pl.Int64) % AGENTS)
        line = pl.format(layout, "ip", at, target, "status", "down", referrer, agent)
        yield piece.select(line).to_series()


def run(log: Path, role: str) -> Measured:
    with TemporaryDirectory(dir=log.parent) as folder:
        source = f"{{format: combined, path: '{log}', host: site.example, role: {role}}}"
        Path(folder, "logpond.yml").write_text(f"sources: {{web: {source}}}")
        return logpond(f"role: {role}", Path(folder), "run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=10_000_000)
    # In a real blog's log, about 30% of the requests are for no asset, download or feed.
    parser.add_argument("--pages", type=float, default=0.3, help="The share that is for pages.")
    parser.add_argument("--cpu", action="store_true", help="Count CPU time, on a busy machine.")
    options = parser.parse_args()

    with TemporaryDirectory(prefix="logpond-bench-") as folder:
        write_log(log := Path(folder, "access.log"), lines(options.lines, options.pages))
        network, site = run(log, "network"), run(log, "site")
    ratio = (
        site.cpu_seconds / network.cpu_seconds if options.cpu else site.seconds / network.seconds
    )
    print(f"With the site marts it takes {ratio:.2f} times as long.")
    if ratio > MOST_TIMES_AS_LONG or site.peak_bytes >= MOST_BYTES:
        sys.exit(f"The goal is {MOST_TIMES_AS_LONG} times at most, in under 3 GB.")


if __name__ == "__main__":
    main()
